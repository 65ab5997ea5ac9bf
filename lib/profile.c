/* Opening, merging and saving. */
#include "objects.h"
#include "pgo/instr/audience.h"
#include "pgo/instr/merge_files.h"
#include "pgo/instr/read.h"
#include "pgo/old_output.h"
#include "support/memory.h"

void pgokit_profile_close(PgokitProfile *profile)
{
    if (!profile)
        return;
    input_close(&profile->file);
    arena_free(&profile->arena);
    free(profile);
}

/* Takes `file` over. */
static PgokitProfile *from_indexed(PgokitContext *context, Input file, const char *name)
{
    PgokitProfile *profile = checked_calloc(1, sizeof *profile);
    profile->name = arena_bytes(&profile->arena, bytes_of(name)).data;
    profile->file = file;
    if (indexed_open(&profile->index, file.contents, &profile->arena, &context->err))
        return profile;
    error_prefix(&context->err, "%s", name);
    pgokit_profile_close(profile);
    return NULL;
}

PgokitProfile *profile_from_sum(PgokitContext *context, InstrProfile *sum, const char *name)
{
    /* The sum's own format keeps what its inputs told of their release. */
    uint32_t own_release = instr_profile_own_release(sum, false);
    WriteOptions options = {.release = release_traits(own_release), .threads = context->threads};
    while (sum->binary_ids.count && options.release.indexed_version < INDEXED_SINCE_BINARY_IDS)
        options.release = release_traits(options.release.number + 1);
    ProfileOrigin origin = sum->origin;
    Buffer written = {0};
    Output *output = output_to_buffer(&written);
    Input file;
    bool ok = instr_profile_write(sum, &options, &context->diagnostics, output, &context->err);
    output_discard(output);
    instr_profile_free(sum);
    ok = ok && input_copy(&file, buffer_view(&written), &context->err);
    buffer_free(&written);
    PgokitProfile *profile = ok ? from_indexed(context, file, name) : NULL;
    if (profile) {
        profile->written_for = options.release.number;
        profile->own_release = own_release;
        profile->origin = origin_renamed(&origin, profile->name);
    }
    return profile;
}

/* Takes `file` over. The sum has its records in the shape that writing needs. */
static bool read_as_sum(PgokitContext *context, Input file, const char *name, InstrProfile *sum)
{
    InstrProfile profile;
    ReadOptions reading = {.threads = context->threads, .huge_counters = HUGE_COUNTERS_REFUSED};
    if (!instr_profile_read(&profile, file, name, &reading, &context->err))
        return false;
    MergeOptions keep_everything = {
        .keep_vtable_names = true, .max_traces = UINT64_MAX, .max_trace_length = UINT64_MAX};
    Merger *merger = merger_create(&keep_everything, &context->diagnostics);
    bool ok = merger_add(merger, &profile, name, 1, &context->err);
    *sum = merger_finish(merger);
    if (!ok)
        instr_profile_free(sum);
    return ok;
}

static PgokitProfile *from_file(PgokitContext *context, Input file, const char *name)
{
    InstrFormat format = instr_format_of(file.contents);
    if (format == INSTR_FORMAT_INDEXED || format == INSTR_FORMAT_EMPTY)
        return from_indexed(context, file, name);
    InstrProfile sum;
    return read_as_sum(context, file, name, &sum) ? profile_from_sum(context, &sum, name) : NULL;
}

PgokitProfile *pgokit_profile_open(PgokitContext *context, const char *path)
{
    Input file;
    return input_open(&file, path, &context->err) ? from_file(context, file, input_display_name(path)) : NULL;
}

PgokitProfile *pgokit_profile_open_memory(PgokitContext *context, const void *data, size_t size)
{
    Input file;
    return input_copy(&file, bytes_make(data, size), &context->err) ? from_file(context, file, "<profile>") : NULL;
}

static bool collect_files(const char *const *paths, const uint64_t *weights, size_t count, Arena *arena,
                          WeightedFileArray *files, Error *err)
{
    for (size_t i = 0; i < count; i++) {
        if (weights && weights[i] == 0)
            return error_set(err, "%s: a weight must be at least 1", paths[i]);
        if (!weighted_files_add(files, paths[i], weights ? weights[i] : 1, arena, err))
            return false;
    }
    return files->count > 0 || error_set(err, "there are no files to merge");
}

PgokitProfile *pgokit_profile_merge(PgokitContext *context, const char *const *paths, const uint64_t *weights,
                                    size_t count)
{
    MergeFilesOptions options = {.merge = merge_default_options(), .threads = context->threads};
    Arena arena = {0};
    WeightedFileArray files = {0};
    InstrProfile sum;
    MergeTally tally;
    bool ok = collect_files(paths, weights, count, &arena, &files, &context->err) &&
              merge_files(files.items, files.count, &options, &context->diagnostics, &sum, &tally, &context->err);
    PgokitProfile *profile = ok ? profile_from_sum(context, &sum, "<merged profile>") : NULL;
    if (profile) {
        profile->inputs = files;
        arena_adopt(&profile->arena, &arena);
    }
    arena_free(&arena);
    return profile;
}

bool profile_read_whole(PgokitContext *context, const PgokitProfile *profile, InstrProfile *sum)
{
    Input file;
    if (!input_check(&profile->file, &context->err) || !input_copy(&file, profile->file.contents, &context->err) ||
        !read_as_sum(context, file, profile->name, sum))
        return false;
    if (profile->written_for)
        sum->origin = profile->origin;
    return true;
}

/* Only now is it known which input was the last result, so it is too late to leave that out. */
static bool check_runs_count_once(const PgokitProfile *profile, const char *path, Error *err)
{
    Arena arena = {0};
    size_t count = profile->inputs.count;
    WeightedFileArray files = {ARENA_COPY(&arena, WeightedFile, profile->inputs.items, count), count, count};
    bool ok = count == 0 || old_output_settle(&files, path, NULL, err);
    arena_free(&arena);
    return ok && (files.count == count || error_set(err,
                                                    "%s: the merge took both this file and the runs that it holds; "
                                                    "delete it first, or save outside the directory of the runs",
                                                    path));
}

bool pgokit_profile_save(PgokitContext *context, const PgokitProfile *profile, PgokitFormat format, const char *path)
{
    if (!check_runs_count_once(profile, path, &context->err))
        return false;
    if (format != PGOKIT_TEXT && profile->written_for == profile->own_release && profile->written_for &&
        (!context->release || context->release == profile->own_release))
        return output_write_file(path, profile->file.contents, &context->err);
    WriteOptions options = {.as_text = format == PGOKIT_TEXT, .threads = context->threads};
    InstrProfile sum;
    if (!profile_read_whole(context, profile, &sum))
        return false;
    bool ok = instr_choose_audience(&sum, context->release, false, &options, &context->diagnostics, &context->err) &&
              instr_profile_save(&sum, &options, &context->diagnostics, path, &context->err);
    instr_profile_free(&sum);
    return ok;
}
