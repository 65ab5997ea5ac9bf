#include "pgo/instr/merge_files.h"

#include "pgo/instr/read.h"
#include "support/memory.h"
#include "support/ordered.h"
#include "support/parallel.h"

#include <pthread.h>

typedef struct {
    InstrProfile profile;
    KnownPrograms known;
    bool ok;
    Error err;
} Slot;

typedef struct {
    const WeightedFile *files;
    size_t count;
    const MergeFilesOptions *options;
    const Diagnostics *diagnostics;
    uint32_t threads_per_file;
    Slot *slots;
    Merger *merger;
    MergeTally *tally;
    Error *err;
    pthread_mutex_t lock;
    IntMap programs; /* those whose every record is in the sum; guarded by the lock */
} Job;

static bool is_known_program(void *context, uint64_t program)
{
    Job *job = context;
    pthread_mutex_lock(&job->lock);
    bool found = int_map_find(&job->programs, program) != NULL;
    pthread_mutex_unlock(&job->lock);
    return found;
}

static void remember_programs(Job *job, const U64Array *programs)
{
    pthread_mutex_lock(&job->lock);
    ARRAY_EACH (program, programs)
        int_set_add(NULL, &job->programs, *program);
    pthread_mutex_unlock(&job->lock);
}

static void read_file(void *context, size_t index, size_t slot_number)
{
    Job *job = context;
    Slot *slot = &job->slots[slot_number];
    slot->known.contains = is_known_program;
    slot->known.context = job;
    slot->known.met.count = 0;
    ReadOptions options = {.threads = job->threads_per_file,
                           .refuse_huge_counters = true,
                           .known = &slot->known,
                           .binaries = job->options->binaries};
    slot->ok = instr_profile_load(&slot->profile, job->files[index].path, &options, &slot->err);
}

/* A run that crashed leaves an empty raw file. An empty text file is a profile of no functions. */
static bool is_lost_run(const InstrProfile *profile, const char *path)
{
    return profile->format == INSTR_FORMAT_EMPTY && !bytes_ends_with(bytes_of(path), BYTES(".proftext"));
}

static bool add_file(void *context, size_t index, size_t slot_number)
{
    Job *job = context;
    Slot *slot = &job->slots[slot_number];
    const WeightedFile *file = &job->files[index];
    const char *name = input_display_name(file->path);
    diagnostics_progress(job->diagnostics, "merging", index + 1, job->count);
    if (!slot->ok) {
        job->tally->unreadable++;
        /* Even a merge that must fail goes on, so that one run names all the bad files. */
        if (job->tally->unreadable == 1 && !job->options->skip_unreadable)
            *job->err = slot->err;
        else
            diagnostics_emit(job->diagnostics, SEVERITY_WARNING, bytes_of(slot->err.message));
        return true;
    }
    if (is_lost_run(&slot->profile, file->path)) {
        job->tally->empty++;
        diagnostics_printf(job->diagnostics, SEVERITY_WARNING, "%s: the file is empty", name);
        instr_profile_free(&slot->profile);
        return true;
    }
    if (!merger_add(job->merger, &slot->profile, name, file->weight, job->err))
        return false;
    job->tally->merged++;
    remember_programs(job, &slot->known.met);
    return true;
}

static bool check_tally(const Job *job)
{
    const MergeTally *tally = job->tally;
    if (tally->unreadable && !job->options->skip_unreadable) {
        Error first = *job->err;
        return job->count > 1 && error_set(job->err, "%s\nno profile can be merged: %zu of %zu inputs cannot be read",
                                           first.message, tally->unreadable, job->count);
    }
    if (tally->merged == 0 && tally->unreadable == 0)
        return error_set(job->err, "no profile can be merged: every input is empty");
    return tally->merged > 0 ||
           error_set(job->err, "no profile can be merged: skipped %zu of %zu inputs", job->count, job->count);
}

bool merge_files(const WeightedFile *files, size_t count, const MergeFilesOptions *options,
                 const Diagnostics *diagnostics, InstrProfile *out, MergeTally *tally, Error *err)
{
    uint32_t threads = parallel_workers(options->threads, SIZE_MAX), workers = parallel_workers(threads, count);
    size_t slot_count = ordered_slot_count(workers);
    *tally = (MergeTally){0};
    Job job = {files,
               count,
               options,
               diagnostics,
               threads / workers,
               checked_calloc(slot_count, sizeof(Slot)),
               merger_create(&options->merge, diagnostics),
               tally,
               err,
               PTHREAD_MUTEX_INITIALIZER};
    bool ok = ordered_run(count, workers, &(OrderedWork){read_file, add_file, &job}) && check_tally(&job);
    for (size_t i = 0; i < slot_count; i++) {
        instr_profile_free(&job.slots[i].profile);
        free(job.slots[i].known.met.items);
    }
    free(job.slots);
    free(job.programs.entries);
    *out = merger_finish(job.merger);
    if (!ok)
        instr_profile_free(out);
    return ok;
}
