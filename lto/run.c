#include "lto/run.h"

#include "lto/distributed/ninja.h"
#include "lto/distributed/work_folder.h"
#include "lto/link/failures.h"
#include "lto/link/memory_hints.h"
#include "lto/link/resolution.h"
#include "lto/linker/driver_arguments.h"

enum { AGGRESSIVE_INLINE_THRESHOLD = 250 };
enum { SAVE_RESOLUTION = 1 << STAGE_COUNT, SAVE_ALL = 2 * SAVE_RESOLUTION - 1 };

static bool select_temp(Bytes name, uint32_t *saved, Error *err)
{
    for (BackendStage stage = 0; stage <= STAGE_COUNT; stage++) {
        if (bytes_equal(name, bytes_of(stage < STAGE_COUNT ? backend_stage_name(stage) : "resolution"))) {
            *saved |= 1U << stage;
            return true;
        }
    }
    return error_set(err,
                     "-select-save-temps takes resolution, preopt, promote, internalize, import and opt, not '%.*s'",
                     BYTES_ARG(name));
}

static bool derive_options(LtoOptions *options, Error *err)
{
    BackendOptions *backend = &options->backend;
    backend->saved_stages = options->save_temps ? SAVE_ALL : 0;
    ARRAY_EACH (list, &options->selected_temps)
        for (Bytes rest = bytes_of(*list); rest.size;)
            if (!select_temp(bytes_split(&rest, ','), &backend->saved_stages, err))
                return false;
    backend->hotness = options->link.load.hotness;
    backend->import.mark_origins |= backend->inliner.import_stats != IMPORT_STATS_NONE;
    if (options->link.level == 3) {
        backend->inliner.cost.default_threshold = AGGRESSIVE_INLINE_THRESHOLD;
        backend->inliner.cost.has_locally_hot_call_threshold = true;
    }
    backend->optimize = options->link.level > 0;
    options->link.import.keep_decisions = options->print_failures;
    IndexLayout *layout = &options->layout;
    options->distributed |= options->ninja.path || layout->object_list;
    layout->files.indexes |= options->distributed;
    options->link.load.keeps_contents = !options->distributed;
    if (options->ninja.path && !ninja_may_replace(options->ninja.path, err))
        return false;
    return !options->ninja.path || !layout->suffix_replace ||
           error_set(err, "--ninja needs the real objects, so it does not go with -thinlto-object-suffix-replace");
}

/* Without the arguments of the final link, there is no telling who else uses a symbol. */
static LinkerArguments arguments_of(const StringArray *inputs, const LtoOptions *options, Arena *arena)
{
    LinkerArguments arguments = {0};
    arguments.users = options->whole_program && !options->link.export_all ? USERS_ARE_NAMED : USERS_ARE_UNKNOWN;
    ARRAY_EACH (input, inputs)
        ARRAY_PUSH(arena, &arguments.inputs, (LinkerInput){*input, .may_be_ir = true});
    return arguments;
}

/* NULL if the final link cannot be followed. Sets `doubt` to why not, or to why symbols stay visible all the same. */
static LinkIndex *link_with_final_link(const StringArray *inputs, const LtoOptions *options, Arena *arena,
                                       const Diagnostics *diagnostics, Error *doubt)
{
    LinkerArguments arguments = arguments_of(inputs, options, arena);
    if (driver_arguments_add(&arguments, &options->ninja.link_arguments, arena, doubt) && !options->link.export_all)
        arguments.users = USERS_ARE_INPUTS;
    LinkIndex *index = thin_link_inputs(&arguments, &options->link, diagnostics, doubt);
    if (!index || !index->module_count || driver_arguments_fit_target(index->modules[0].summary.triple))
        return index;
    thin_link_destroy(index);
    error_set(doubt, "this machine's C library is not that of the target");
    return NULL;
}

static LinkIndex *link_inputs(const StringArray *inputs, const LtoOptions *options, Arena *arena,
                              const Diagnostics *diagnostics, Error *err)
{
    bool knows_final_link = options->ninja.link_arguments.count || (options->ninja.path && options->whole_program);
    Error doubt = {""};
    LinkIndex *index = knows_final_link && !options->link.resolutions.count
                           ? link_with_final_link(inputs, options, arena, diagnostics, &doubt)
                           : NULL;
    LinkerArguments arguments = arguments_of(inputs, options, arena);
    if (!index && !(index = thin_link_inputs(&arguments, &options->link, diagnostics, err)))
        return NULL;
    if (*doubt.message && arguments.users == USERS_ARE_UNKNOWN)
        diagnostics_printf(diagnostics, SEVERITY_NOTE, "every symbol stays visible: %s", doubt.message);
    memory_hints_settle(index, options->link.supports_hot_cold_new, diagnostics);
    if (index->module_count)
        return index;
    thin_link_destroy(index);
    error_set(err, "no bitcode or text IR takes part in the link; compile with -flto=thin");
    return NULL;
}

static bool defines_main(const LinkIndex *index)
{
    ARRAY_EACH (entry, &index->files.linked)
        ARRAY_EACH (symbol, &entry->file->symbols)
            if (!symbol->is_undefined && bytes_equal(symbol->name, BYTES("main")))
                return true;
    return false;
}

static bool save_ninja(LinkIndex *index, const LtoOptions *options, OutputSet *outputs, Error *err)
{
    const NinjaOptions *ninja = &options->ninja;
    Arena *arena = index->arenas;
    BackEnds back_ends = {0};
    ARRAY_PUSH(arena, &back_ends.command,
               ninja->compiler ? ninja->compiler : arena_printf(arena, "clang-%u", index->release.number).data);
    ARRAY_PUSH(arena, &back_ends.command, arena_printf(arena, "-O%u", options->link.level).data);
    ARRAY_EACH (word, &ninja->compile_arguments)
        ARRAY_PUSH(arena, &back_ends.command, *word);
    /* Without a `main`, only the user's arguments can say what the final link makes. */
    NinjaProgram program = {index, options->backend.output, .link_arguments = ninja->link_arguments,
                            .command = ninja->command,
                            .links_by_default = ninja->link_arguments.count || defines_main(index)};
    const char *folder = work_folder_of(program.program, arena);
    return back_ends_plan(&back_ends, index, folder, NULL, arena, outputs, err) &&
           native_link_plan(&program.inputs, index, &back_ends, folder, true, arena, outputs, err) &&
           ninja_save(ninja->path, &back_ends, &program, outputs, err);
}

static bool write_outputs(LinkIndex *index, const LtoOptions *options, OutputSet *outputs,
                          const Diagnostics *diagnostics, Error *err)
{
    const char *output = options->backend.output;
    IndexLayout layout = options->layout;
    layout.files.imports |= options->distributed && index->release.indexes_imply_imports_files;
    if ((options->backend.saved_stages & SAVE_RESOLUTION) && !resolution_save(index, output, outputs, err))
        return false;
    if (!options->distributed && !backends_run(index, &options->backend, outputs, diagnostics, err))
        return false;
    if (!layout.files.indexes && !layout.files.imports)
        return true;
    return work_folder_stage_modules(index, work_folder_of(output, index->arenas), options->ninja.path != NULL, outputs,
                                     err) &&
           distributed_files_write_beside(index, &layout, outputs, err) &&
           (!options->ninja.path || save_ninja(index, options, outputs, err));
}

bool lto_run(const StringArray *inputs, const LtoOptions *given, const Diagnostics *diagnostics, Error *err)
{
    LtoOptions options = *given;
    Arena arena = {0};
    LinkIndex *index = derive_options(&options, err) ? link_inputs(inputs, &options, &arena, diagnostics, err) : NULL;
    if (index && options.print_failures)
        import_failures_print(index, diagnostics);
    OutputSet outputs = output_set_empty();
    /* Ninja then runs only the back ends whose index has changed. */
    outputs.keep_time_stamps = options.ninja.path != NULL;
    bool ok = index && write_outputs(index, &options, &outputs, diagnostics, err) && output_set_commit(&outputs, err);
    output_set_discard(&outputs);
    thin_link_destroy(index);
    arena_free(&arena);
    return ok;
}
