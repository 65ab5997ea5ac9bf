#include "lto/backend/imports.h"

#include "lto/import.h"
#include "lto/link/linkage.h"
#include "support/sort.h"

/* What one module imports from one other. */
typedef struct {
    BackendModule *module;
    const ModuleSummary *home;
    const IrModule *source;
    IrGlobalArray wanted;
    IntMap definitions; /* by wanted global */
} Batch;

static bool is_listed_earlier(IrGlobal *const *a, IrGlobal *const *b)
{
    const IrValue *first = &(*a)->value, *second = &(*b)->value;
    return first->kind != second->kind ? first->kind < second->kind : first->id < second->id;
}

typedef IrGlobal *GlobalPointer;
DEFINE_STABLE_SORT(sort_as_listed, GlobalPointer, is_listed_earlier)

static bool gather(Batch *batch, ImportSources *sources, const Definition *const *definitions, size_t count, Error *err)
{
    Arena *arena = batch->module->arena;
    batch->wanted = (IrGlobalArray){ARENA_ARRAY(arena, IrGlobal *, count), count, count};
    batch->source = import_sources_acquire(sources, definitions, count, batch->wanted.items, err);
    if (!batch->source)
        return false;
    for (size_t i = 0; i < count; i++)
        pointer_map_set(arena, &batch->definitions, batch->wanted.items[i], definitions[i]);
    sort_as_listed(batch->wanted.items, count);
    return true;
}

/* Whatever local an import mentions, its own module promotes under the same name. */
static void describe(void *context, const IrGlobal *global, bool with_definition, ImportedGlobal *out)
{
    const Batch *batch = context;
    const BackendModule *module = batch->module;
    if (ir_linkage_is_local(global->linkage)) {
        out->name = linkage_promoted_name(batch->home, global->name, module->arena);
        out->visibility = VISIBILITY_HIDDEN;
    }
    out->dso_local = backend_is_dso_local(module, backend_entity_of(module, batch->home, global), out->dso_local, true);
    if (!with_definition)
        return;
    const Definition *definition = pointer_map_get(&batch->definitions, global);
    out->linkage = LINKAGE_AVAILABLE_EXTERNALLY;
    out->zero_initializer = definition && index_variable_is(module->index, definition, VARIABLE_WRITE_ONLY);
}

static void attach_text(IrGlobal *global, MdAttachmentKind kind, Bytes text)
{
    MdField field = md_string_field(text);
    ir_global_attach(global, kind, md_tuple(global->module, &field, 1));
}

static void mark_origin(const Batch *batch, IrGlobal *function)
{
    if (!batch->module->index->release.origin_names_object) {
        attach_text(function, ATTACH_THINLTO_SRC_MODULE, batch->source->source_filename);
        return;
    }
    attach_text(function, ATTACH_THINLTO_SRC_MODULE, batch->home->path);
    attach_text(function, ATTACH_THINLTO_SRC_FILE, batch->source->source_filename);
}

static void note_import(const Batch *batch, const IrGlobal *original, IrGlobal *copy, BackendImportOptions options,
                        const Diagnostics *diagnostics)
{
    BackendModule *module = batch->module;
    if (options.print)
        diagnostics_printf(diagnostics, SEVERITY_DUMP, "%.*s: Import %.*s from %.*s\n",
                           BYTES_ARG(module->ir->source_filename), BYTES_ARG(copy->name),
                           BYTES_ARG(batch->source->source_filename));
    if (options.mark_origins && copy->value.kind == VALUE_FUNCTION)
        mark_origin(batch, copy);
    if (index_variable_is(module->index, pointer_map_get(&batch->definitions, original),
                          VARIABLE_READ_ONLY | VARIABLE_WRITE_ONLY))
        ARRAY_PUSH(module->arena, &module->private_copies, copy);
}

static bool import_batch(Batch *batch, Importer *importer, BackendImportOptions options, const Diagnostics *diagnostics,
                         Error *err)
{
    IrGlobal **copies = ARENA_ZEROED(batch->module->arena, IrGlobal *, batch->wanted.count);
    if (!import_globals(importer, batch->source, batch->wanted.items, batch->wanted.count,
                        (ImportNaming){describe, batch}, copies, err))
        return false;
    for (size_t i = 0; i < batch->wanted.count; i++)
        if (copies[i])
            note_import(batch, batch->wanted.items[i], copies[i], options, diagnostics);
    return true;
}

bool backend_import(BackendModule *module, ImportSources *sources, BackendImportOptions options,
                    const Diagnostics *diagnostics, Error *err)
{
    const Definition *const *imports = module->linked->imports.items;
    size_t count = module->linked->imports.count;
    Importer *importer = import_begin(module->ir);
    bool ok = true;
    for (size_t first = 0, end = 0; ok && first < count; first = end) {
        uint32_t home = imports[first]->module;
        while (end < count && imports[end]->module == home)
            end++;
        Batch batch = {.module = module, .home = &module->index->modules[home].summary};
        ok = gather(&batch, sources, imports + first, end - first, err) &&
             import_batch(&batch, importer, options, diagnostics, err);
        if (batch.source)
            import_sources_release(sources, home);
    }
    import_end(importer);
    finalize_private_copies(module);
    return ok;
}
