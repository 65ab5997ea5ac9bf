#include "lto/run.h"

#include "ir/bitcode/outline.h"
#include "lto/link/failures.h"
#include "lto/link/resolution.h"
#include "support/memory.h"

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
    options->ninja.program = backend->output;
    options->ninja.level = options->link.level;
    options->distributed |= options->ninja.path != NULL;
    options->files.indexes |= options->distributed;
    return true;
}

static bool save_resolution(const LinkIndex *index, const char *output, OutputSet *outputs, Error *err)
{
    Buffer text = {0};
    resolution_write(index, &text);
    char *path = checked_asprintf("%s.resolution.txt", output);
    bool ok = output_set_write(outputs, path, buffer_view(&text), err);
    free(path);
    buffer_free(&text);
    return ok;
}

/* In `--ninja *.o`, the flag takes an object as its value. */
static bool holds_bitcode(const char *path)
{
    Input input;
    if (!input_peek(&input, path))
        return false;
    bool is_bitcode = bitcode_has_magic(input.contents);
    input_close(&input);
    return is_bitcode;
}

static bool save_ninja(const LinkIndex *index, DistributedFiles files, const NinjaOptions *options, OutputSet *outputs,
                       Error *err)
{
    if (holds_bitcode(options->path))
        return error_set(err, "%s: --ninja would overwrite this bitcode file", options->path);
    Buffer text = {0};
    bool ok = ninja_write(index, files, options, &text, err) &&
              output_set_write(outputs, options->path, buffer_view(&text), err);
    buffer_free(&text);
    return ok;
}

static bool write_outputs(const LinkIndex *index, const LtoOptions *options, OutputSet *outputs,
                          const Diagnostics *diagnostics, Error *err)
{
    DistributedFiles files = options->files;
    files.imports |= options->distributed && index->release.indexes_imply_imports_files;
    if (options->ninja.path && !save_ninja(index, files, &options->ninja, outputs, err))
        return false;
    if ((options->backend.saved_stages & SAVE_RESOLUTION) &&
        !save_resolution(index, options->backend.output, outputs, err))
        return false;
    if ((files.indexes || files.imports) && !distributed_files_write(index, files, outputs, err))
        return false;
    return options->distributed || backends_run(index, &options->backend, outputs, diagnostics, err);
}

bool lto_run(const StringArray *inputs, const LtoOptions *given, const Diagnostics *diagnostics, Error *err)
{
    LtoOptions options = *given;
    if (!derive_options(&options, err))
        return false;
    LinkIndex *index = thin_link(inputs->items, inputs->count, &options.link, diagnostics, err);
    if (!index)
        return false;
    if (options.print_failures)
        import_failures_print(index, diagnostics);
    OutputSet outputs = output_set_empty();
    /* Ninja then runs only the back ends whose index has changed. */
    outputs.keep_time_stamps = options.ninja.path != NULL;
    bool ok = write_outputs(index, &options, &outputs, diagnostics, err) && output_set_commit(&outputs, err);
    output_set_discard(&outputs);
    thin_link_destroy(index);
    return ok;
}
