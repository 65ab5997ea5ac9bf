#include "pgo/old_output.h"

#include "pgo/instr/read.h"
#include "pgo/sample/read.h"
#include "support/folders.h"
#include "support/memory.h"
#include "support/run_files.h"

#include <fcntl.h>
#include <sys/sysmacros.h>

typedef __uint128_t Total;

/* How an input stands to the old output. */
typedef enum {
    AGE_IS_OUTPUT,
    AGE_EARLIER, /* it was there, as it is now, when the output was written */
    AGE_GROWN,   /* it was there, and later runs have added their counts to it */
    AGE_LATER,
    AGE_COUNT,
} Age;

enum { RENAME_NANOSECONDS = 50 * 1000 * 1000 };

static __int128_t nanoseconds(struct statx_timestamp time)
{
    return (__int128_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

static bool look_at(const char *path, struct statx *status)
{
    return strcmp(path, "-") != 0 && statx(AT_FDCWD, path, 0, STATX_BASIC_STATS | STATX_BTIME, status) == 0 &&
           S_ISREG(status->stx_mode);
}

/* With %m in its name, which becomes "SIGNATURE_N", each run adds to a raw file. Any other file is written anew. */
static bool accumulates_runs(const char *path)
{
    enum { FEWEST_DIGITS = 9 }; /* more than a process id or a date has */
    size_t digits = 0;
    for (const char *at = basename(path); *at; at++) {
        if (digits >= FEWEST_DIGITS && at[0] == '_' && char_is_digit(at[1]))
            return true;
        digits = char_is_digit(*at) ? digits + 1 : 0;
    }
    return false;
}

static Age age_of(const char *path, const struct statx *output)
{
    struct statx file;
    if (!look_at(path, &file))
        return AGE_LATER;
    __int128_t written = nanoseconds(output->stx_mtime), settled = nanoseconds(output->stx_ctime);
    if (nanoseconds(file.stx_mtime) > written) {
        bool was_there = !(file.stx_mask & STATX_BTIME) || nanoseconds(file.stx_btime) <= settled;
        return was_there && accumulates_runs(path) ? AGE_GROWN : AGE_LATER;
    }
    /* mv, tar and rsync bring a file in with its old date, and only its change time tells. That says nothing once the
     * whole directory has been copied or given to another owner, which shows on the output too. */
    bool arrived_later = settled - written < RENAME_NANOSECONDS && nanoseconds(file.stx_ctime) > settled;
    return arrived_later ? AGE_LATER : AGE_EARLIER;
}

/* Of all counts in a profile of either kind. Renaming and converting keep it. 0 if the file cannot be read. */
static Total total_count(const char *path)
{
    Total total = 0;
    Error ignored;
    Input input;
    if (!input_peek(&input, path))
        return 0;
    if (sample_is_profile(input.contents)) {
        SampleNames names = {0};
        SampleProfile samples;
        sample_profile_init(&samples, &names);
        if (sample_read(&samples, input.contents, path, &(SampleReadOptions){0}, &ignored))
            ARRAY_EACH (function, &samples.functions)
                total += (*function)->total;
        sample_profile_free(&samples);
        sample_names_free(&names);
        input_close(&input);
        return total;
    }
    InstrProfile profile;
    instr_profile_read(&profile, input, path, &(ReadOptions){.huge_counters = HUGE_COUNTERS_DROPPED}, &ignored);
    ARRAY_EACH (record, &profile.records)
        for (uint32_t i = 0; i < record->counter_count && !record_has_pseudo_count(record); i++)
            total += record->counters[i];
    instr_profile_free(&profile);
    return total;
}

static void remove_age(WeightedFileArray *files, const Age *ages, Age removed)
{
    size_t kept = 0;
    bool has_output = removed == AGE_IS_OUTPUT;
    for (size_t i = 0; i < files->count; i++) {
        if (ages[i] == removed || (ages[i] == AGE_IS_OUTPUT && has_output))
            continue;
        has_output |= ages[i] == AGE_IS_OUTPUT;
        files->items[kept] = files->items[i];
        /* Its runs got their weights when they were merged. */
        files->items[kept++].weight = ages[i] == AGE_IS_OUTPUT ? 1 : files->items[i].weight;
    }
    files->count = kept;
}

static Total total_of_earlier(const WeightedFileArray *files, const Age *ages)
{
    Total total = 0;
    for (size_t i = 0; i < files->count; i++)
        if (ages[i] == AGE_EARLIER || ages[i] == AGE_GROWN)
            total += total_count(files->items[i].path) * files->items[i].weight;
    return total;
}

/* Whether every file beside `path` that has its ending is an input, as after a shell pattern. */
static bool names_all_like(const WeightedFileArray *files, const char *path)
{
    Arena arena = {0};
    IntMap inodes = {0};
    ARRAY_EACH (file, files)
        int_set_add(&arena, &inodes, file->inode);
    const char *name = basename(path), *ending = strrchr(name, '.');
    const char *folder = arena_printf(&arena, "%.*s./", (int)(name - path), path).data;
    BytesArray names;
    bool is_all = folder_list(folder, ending ? ending : "", &arena, &names);
    struct stat status;
    ARRAY_EACH (other, &names)
        is_all = is_all &&
                 (other->data[0] == '.' || stat(arena_printf(&arena, "%s%s", folder, other->data).data, &status) != 0 ||
                  int_map_find(&inodes, status.st_ino));
    arena_free(&arena);
    return is_all;
}

static void leave_output_out(WeightedFileArray *files, const Age *ages, const char *output,
                             const Diagnostics *diagnostics)
{
    diagnostics_printf(diagnostics, SEVERITY_NOTE, "%s: the old output is left out, as its inputs are still there",
                       output);
    remove_age(files, ages, AGE_IS_OUTPUT);
}

/* A shell pattern names the old output too. So does a script that adds one run after another, which must go on; but it
 * names only a new run, and leaves those that it has added where they are or deletes them. */
static void settle_named_output(WeightedFileArray *files, const Age *ages, bool knows_births, const char *output,
                                const Diagnostics *diagnostics)
{
    Total still_there = total_of_earlier(files, ages), held = still_there ? total_count(output) : 0;
    const char *example = NULL;
    bool has_grown = false;
    for (size_t i = 0; i < files->count; i++) {
        example = ages[i] == AGE_EARLIER || ages[i] == AGE_GROWN ? files->items[i].path : example;
        has_grown |= ages[i] == AGE_GROWN && knows_births; /* else it may be a new file of that name */
    }
    if (!held || !(held == still_there || (has_grown && held < still_there)))
        return;
    if (names_all_like(files, example))
        leave_output_out(files, ages, output, diagnostics);
    else
        diagnostics_printf(diagnostics, SEVERITY_WARNING,
                           "%s: the old output is named as an input, and holds no more than the older inputs; if it "
                           "was made from those, their runs count twice",
                           output);
}

static bool count_each_run_once(WeightedFileArray *files, const Age *ages, const char *output,
                                const Diagnostics *diagnostics, Error *err)
{
    size_t counts[AGE_COUNT] = {0};
    const char *grown = NULL;
    for (size_t i = 0; i < files->count; i++) {
        counts[ages[i]]++;
        grown = ages[i] == AGE_GROWN ? files->items[i].path : grown;
    }
    Total still_there = total_of_earlier(files, ages);
    if (still_there && total_count(output) <= still_there) {
        leave_output_out(files, ages, output, diagnostics);
        return true;
    }
    if (grown)
        return error_set(err,
                         "%s: the old output is in an input directory and holds more than its inputs there, but %s has "
                         "grown since, so some runs would count twice; delete raw files once they are merged",
                         output, grown);
    diagnostics_printf(diagnostics, SEVERITY_NOTE,
                       "%s: the old output counts, in place of the %zu inputs that are older", output,
                       counts[AGE_EARLIER]);
    remove_age(files, ages, AGE_EARLIER);
    return true;
}

bool old_output_settle(WeightedFileArray *files, const char *output, const Diagnostics *diagnostics, Error *err)
{
    struct statx times;
    if (!look_at(output, &times))
        return true;
    Age *ages = checked_calloc(files->count, sizeof *ages);
    bool is_input = false, is_swept_in = false;
    for (size_t i = 0; i < files->count; i++) {
        const WeightedFile *file = &files->items[i];
        bool is_output =
            file->device == makedev(times.stx_dev_major, times.stx_dev_minor) && file->inode == times.stx_ino;
        ages[i] = is_output ? AGE_IS_OUTPUT : AGE_LATER;
        is_input |= is_output;
        is_swept_in |= is_output && file->is_from_directory;
        if (is_output)
            run_files_allow_update(output, file->path);
    }
    for (size_t i = 0; is_input && i < files->count; i++)
        ages[i] = ages[i] == AGE_IS_OUTPUT ? AGE_IS_OUTPUT : age_of(files->items[i].path, &times);
    if (is_input && !is_swept_in)
        settle_named_output(files, ages, times.stx_mask & STATX_BTIME, output, diagnostics);
    bool ok = !is_swept_in || count_each_run_once(files, ages, output, diagnostics, err);
    free(ages);
    return ok;
}
