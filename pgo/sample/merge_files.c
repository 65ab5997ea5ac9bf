#include "pgo/sample/merge_files.h"

#include "pgo/sample/merge.h"
#include "pgo/sample/rename.h"
#include "pgo/sample/summarize.h"

static const SampleName *new_name(const void *renames, SampleNames *names, const SampleName *name)
{
    return sample_name_is_hashed(name) ? name : sample_names_intern(names, renames_apply(renames, name->text));
}

static bool add_file(SampleMerge *merge, SampleProfile *input, const WeightedFile *file,
                     const SampleMergeOptions *options, const Diagnostics *diagnostics, Error *err)
{
    if (!sample_read_file(input, file->path, &options->read, err)) {
        sample_profile_clear(input);
        if (options->skip_unreadable)
            diagnostics_emit(diagnostics, SEVERITY_WARNING, bytes_of(err->message));
        return options->skip_unreadable;
    }
    if (options->renames && input->traits.hashed_names)
        diagnostics_printf(diagnostics, SEVERITY_WARNING, "%s: MD5 names cannot be renamed", file->path);
    else if (options->renames)
        sample_rename(input, new_name, options->renames);
    if (options->drop_symbols)
        input->symbol_list = (Bytes){0};
    return sample_merge_add(merge, input, file->weight, file->path, diagnostics, err);
}

static bool trim_contexts(SampleProfile *sum, const SampleMergeOptions *options, Error *err)
{
    SampleTrimming trimming = options->trimming;
    if (!sum->traits.context_sensitive || !(trimming.trim || trimming.merge))
        return true;
    Thresholds thresholds;
    if (!sample_thresholds(sum, &options->summary, &sum->arena, &thresholds, err))
        return false;
    trimming.cold_threshold = thresholds.cold;
    sample_trim_cold_contexts(sum, &trimming);
    return true;
}

/* A pattern also stands for the function whose MD5 is that of its text. */
static bool is_hash_of(const Pattern *pattern, const FunctionSamples *samples)
{
    return pattern->text && !samples->frame_count && sample_name_is_hashed(samples->name) &&
           samples->name->guid == hash_md5(bytes_of(pattern->text));
}

static void filter_functions(SampleProfile *sum, const NameFilter *filter, const Diagnostics *diagnostics)
{
    SampleFunctions functions = sample_profile_take_functions(sum);
    Buffer name = {0};
    ARRAY_EACH (function, &functions) {
        name.size = 0;
        samples_print_context(*function, &name);
        if (!is_hash_of(&filter->drop, *function) &&
            (is_hash_of(&filter->keep, *function) || name_filter_keeps(filter, buffer_view(&name))))
            sample_profile_adopt(sum, *function);
    }
    buffer_free(&name);
    diagnostics_printf(diagnostics, SEVERITY_DUMP, "%zu of %zu functions in the original profile are filtered.\n",
                       functions.count - sum->functions.count, functions.count);
}

static bool reshape(SampleProfile *sum, const SampleMergeOptions *options, const Diagnostics *diagnostics, Error *err)
{
    sum->traits.partial |= options->partial;
    if (!trim_contexts(sum, options, err))
        return false;
    if (options->layout == SAMPLE_LAYOUT_FLAT)
        sample_flatten(sum);
    else if (options->layout == SAMPLE_LAYOUT_NEST)
        sample_nest(sum, options->duplicate_into_base);
    if (options->filter && name_filter_is_set(options->filter))
        filter_functions(sum, options->filter, diagnostics);
    return true;
}

bool sample_merge_files(const WeightedFileArray *files, const SampleMergeOptions *options,
                        const Diagnostics *diagnostics, SampleProfile *sum, Error *err)
{
    SampleMerge merge = {.sum = sum};
    SampleProfile input;
    sample_profile_init(&input, sum->names);
    bool ok = !options->symbol_file || sample_merge_add_symbol_file(&merge, options->symbol_file, err);
    for (size_t i = 0; ok && i < files->count; i++)
        ok = add_file(&merge, &input, &files->items[i], options, diagnostics, err);
    sample_profile_free(&input);
    sample_merge_finish(&merge);
    if (ok && !merge.input_count)
        return error_set(err, "no profile can be merged");
    return ok && reshape(sum, options, diagnostics, err);
}
