#include "lto/thin_link.h"

#include "lto/link/failures.h"
#include "lto/link/linkage.h"
#include "lto/link/liveness.h"
#include "lto/link/resolution.h"
#include "lto/linker/resolve.h"
#include "support/memory.h"
#include "support/parallel.h"

enum { VALUES_PER_WORKER = 2000 };

ThinLinkOptions thin_link_default_options(void)
{
    return (ThinLinkOptions){
        .load = summary_default_load_options(),
        .import = {.instruction_limit = 100,
                   .evolution_factor = 0.7,
                   .hot_evolution_factor = 1,
                   .hot_multiplier = 10,
                   .critical_multiplier = 100,
                   .constants_with_references = true},
        .level = 2,
        .compute_dead = true,
        .propagate_accesses = true,
        .internalize = true,
    };
}

/* The name of something that one of two modules defines and the other mentions, or none. */
static Bytes connecting_symbol(const LinkIndex *index, uint32_t a, uint32_t b)
{
    const uint32_t ends[] = {a, b};
    for (size_t side = 0; side < 2; side++) {
        const LinkModule *user = &index->modules[ends[side]];
        ARRAY_EACH (symbol, &user->summary.symbols)
            if (symbol->value != NO_VALUE &&
                entity_copy_in(&index->entities.items[user->entity_of[symbol->value]], ends[!side]))
                return symbol->name;
    }
    return bytes_make(NULL, 0);
}

/* One release reads the indexes and the imported IR, so the modules must agree on it. */
static bool choose_release(LinkIndex *index, Error *err)
{
    uint32_t first = 0;
    for (uint32_t i = 1; i < index->module_count; i++) {
        const ModuleSummary *chosen = &index->modules[first].summary, *other = &index->modules[i].summary;
        if (!other->release_is_known || (chosen->release_is_known && chosen->release.number == other->release.number))
            continue;
        if (!chosen->release_is_known) {
            first = i;
            continue;
        }
        error_set(err, "%s is in the dialect of LLVM %u, but %s in that of LLVM %u", chosen->path.data,
                  chosen->release.number, other->path.data, other->release.number);
        Bytes symbol = connecting_symbol(index, first, i);
        return symbol.size ? error_prefix(err, "cannot link '%.*s'", BYTES_ARG(symbol)) : false;
    }
    index->release = index->modules[first].summary.release;
    return true;
}

static void list_modules(LinkIndex *index)
{
    index->modules = ARENA_ARRAY(index->arenas, LinkModule, index->files.linked.count);
    ARRAY_EACH (entry, &index->files.linked)
        if (entry->file->kind == FILE_MODULE && !entry->is_outside)
            index->modules[index->module_count++] = (LinkModule){*entry->file->summary, entry->file};
}

/* The resolutions are those of a link that has already chosen its members. */
static bool take_resolutions(LinkIndex *index, const ThinLinkOptions *options, Error *err)
{
    if (options->exported_symbols.count || options->export_all)
        return error_set(err, "-exported-symbol and -export-dynamic do not go with -r, whose flag x does their job");
    ARRAY_EACH (entry, &index->files.entries) {
        if (entry->is_lazy)
            continue;
        entry->file->is_linked = entry->file->follows_modules = true;
        ARRAY_PUSH(index->arenas, &index->files.linked, *entry);
        names_add_symbols(&index->names, &entry->file->symbols);
    }
    list_modules(index);
    return resolution_parse(index, &options->resolutions, err);
}

static bool resolve_symbols(LinkIndex *index, const LinkerArguments *arguments, const ThinLinkOptions *options,
                            Error *err)
{
    if (options->resolutions.count)
        return take_resolutions(index, options, err);
    if (!linker_resolve(&index->files, arguments, &options->exported_symbols, &index->names, index->arenas, err))
        return false;
    list_modules(index);
    return true;
}

static void warn_of_devirtualization(const LinkIndex *index, const Diagnostics *diagnostics)
{
    for (uint32_t i = 0; i < index->module_count; i++) {
        if (index->modules[i].summary.devirtualizes) {
            diagnostics_printf(diagnostics, SEVERITY_WARNING,
                               "%s: whole-program devirtualization is not implemented; virtual calls stay virtual",
                               index->modules[i].summary.path.data);
            return;
        }
    }
}

/* The steps of a small link take less time than starting a thread. */
static uint32_t workers_for_steps(const LinkIndex *index)
{
    size_t values = 0;
    for (uint32_t i = 0; i < index->module_count; i++)
        values += index->modules[i].summary.values.count;
    return parallel_workers(index->workers, values / VALUES_PER_WORKER);
}

static bool link_modules(LinkIndex *index, const ThinLinkOptions *options, Error *err)
{
    index->step_workers = workers_for_steps(index);
    if (!index_join(index, err) || !choose_release(index, err) || !resolution_apply(index, err))
        return false;
    names_free(&index->names);
    if (options->compute_dead && !liveness_compute(index, err))
        return false;
    if (options->level > 0 && options->propagate_accesses)
        liveness_propagate_accesses(index);
    if (options->level > 0)
        import_plan(index, &options->import);
    linkage_settle(index, options->internalize);
    return true;
}

LinkIndex *thin_link_inputs(const LinkerArguments *arguments, const ThinLinkOptions *options,
                            const Diagnostics *diagnostics, Error *err)
{
    LinkIndex *index = checked_calloc(1, sizeof(LinkIndex));
    index->workers = parallel_workers(options->threads, SIZE_MAX);
    index->arenas = checked_calloc(index->workers, sizeof(Arena));
    LinkerReading reading = {options->load, index->workers, index->arenas, diagnostics};
    if (!linker_files_read(&index->files, arguments, &reading, err) ||
        !resolve_symbols(index, arguments, options, err) ||
        (index->module_count && !link_modules(index, options, err))) {
        thin_link_destroy(index);
        return NULL;
    }
    warn_of_devirtualization(index, diagnostics);
    return index;
}

LinkIndex *thin_link(const char *const *paths, size_t count, const ThinLinkOptions *options,
                     const Diagnostics *diagnostics, Error *err)
{
    Arena scratch = {0};
    LinkerArguments arguments = {.users = options->export_all ? USERS_ARE_UNKNOWN : USERS_ARE_NAMED};
    for (size_t i = 0; i < count; i++)
        ARRAY_PUSH(&scratch, &arguments.inputs, (LinkerInput){paths[i], .may_be_ir = true});
    LinkIndex *index = thin_link_inputs(&arguments, options, diagnostics, err);
    arena_free(&scratch);
    if (!index || index->module_count == count)
        return index;
    thin_link_destroy(index);
    error_set(err, "each input must be one module, in bitcode or text");
    return NULL;
}

void thin_link_destroy(LinkIndex *index)
{
    if (!index)
        return;
    linker_files_close(&index->files);
    names_free(&index->names);
    for (uint32_t i = 0; i < index->workers; i++)
        arena_free(&index->arenas[i]);
    free(index->arenas);
    free(index);
}

/* The link looks at the size first, but no limit helps a function that has another obstacle. */
static ImportFailure lasting_failure(const Entity *entity, ImportFailure failure)
{
    ImportFailure lasting = failure;
    for (const Definition *copy = entity->copies; copy && failure == IMPORT_FAILED_TOO_LARGE; copy = copy->next_copy) {
        if (copy->base && copy->base->not_eligible)
            lasting = IMPORT_FAILED_NOT_ELIGIBLE;
        else if (copy->base && (copy->base->flags & FUNCTION_NO_INLINE))
            lasting = IMPORT_FAILED_NO_INLINE;
        else
            return failure;
    }
    return lasting;
}

ImportVerdict thin_link_explain(const LinkIndex *index, uint32_t module, uint64_t callee_guid)
{
    ImportVerdict verdict = {.fate = CALLEE_NOT_CALLED, .size = -1, .source = NO_MODULE};
    const Entity *entity = index_find(index, callee_guid);
    if (!entity)
        return verdict;
    verdict.size = entity_size(entity);
    verdict.source = entity->copies ? entity->copies->module : NO_MODULE;
    if (entity_copy_in(entity, module)) {
        verdict.fate = CALLEE_IS_OWN;
        verdict.source = module;
    }
    ARRAY_EACH (decision, &index->modules[module].decisions) {
        if (&index->entities.items[decision->entity] != entity)
            continue;
        verdict.fate = decision->imported ? CALLEE_IMPORTED : CALLEE_REFUSED;
        verdict.failure = lasting_failure(entity, decision->failure);
        verdict.threshold = decision->threshold;
        verdict.attempts = decision->attempts;
        verdict.hotness = decision->hotness;
        if (decision->imported)
            verdict.source = decision->imported->module;
    }
    return verdict;
}
