#include "pgo/instr/merge_files.h"

#include "pgo/instr/read.h"
#include "pgo/instr/shapes.h"
#include "support/diagnostic_queue.h"
#include "support/memory.h"
#include "support/ordered.h"
#include "support/parallel.h"

#include <pthread.h>

typedef struct {
    InstrProfile profile;
    KnownPrograms known;
    DiagnosticQueue warnings;
    bool ok;
    Error err;
} Slot;

/* The inputs that are merged with each other before any rekeying. */
typedef struct {
    unsigned placements; /* a bit for each CounterPlacement */
    uint64_t shapes;
    const char *first_input;
    Merger *merger;
} Group;

typedef struct {
    const WeightedFile *files;
    size_t count;
    const MergeFilesOptions *options;
    const Diagnostics *diagnostics;
    uint32_t threads_per_file;
    Slot *slots;
    MergeTally *tally;
    Error *err;
    pthread_mutex_t lock;
    IntMap programs; /* those whose every record is in the sum; guarded by the lock */
    ARRAY(Group) groups;
    Merger *total; /* without rekeying, the inputs go straight into it */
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
    Diagnostics deferred = diagnostic_queue_sink(&slot->warnings);
    ReadOptions options = {.threads = job->threads_per_file,
                           .huge_counters =
                               job->options->skip_unreadable ? HUGE_COUNTERS_DROPPED : HUGE_COUNTERS_REFUSED,
                           .skip_shapes = job->options->drop_shapes,
                           .counters_rarely_change = job->count == 1 && job->files->weight == 1,
                           .diagnostics = &deferred,
                           .known = job->count > 1 ? &slot->known : NULL,
                           .binaries = job->options->binaries};
    slot->ok = instr_profile_load(&slot->profile, job->files[index].path, &options, &slot->err);
}

/* A run that crashed leaves an empty raw file. An empty text file is a profile of no functions. */
static bool is_lost_run(const InstrProfile *profile, const char *path)
{
    return profile->format == INSTR_FORMAT_EMPTY && !bytes_ends_with(bytes_of(path), BYTES(".proftext"));
}

static Merger *merger_for(Job *job, const InstrProfile *profile, const char *name)
{
    if (!job->options->rekey)
        return job->total;
    unsigned placements = 0;
    for (CounterPlacement placement = 0; placement < PLACED_KIND_COUNT; placement++)
        placements |= (unsigned)(profile->origin.placed[placement] != NULL) << placement;
    uint64_t shapes = shapes_identity(profile);
    ARRAY_EACH (group, &job->groups)
        if (group->placements == placements && group->shapes == shapes)
            return group->merger;
    ARRAY_PUSH(NULL, &job->groups,
               (Group){placements, shapes, name, merger_create(&job->options->merge, job->diagnostics)});
    return ARRAY_LAST(&job->groups).merger;
}

static bool add_file(void *context, size_t index, size_t slot_number)
{
    Job *job = context;
    Slot *slot = &job->slots[slot_number];
    const WeightedFile *file = &job->files[index];
    const char *name = input_display_name(file->path);
    diagnostics_progress(job->diagnostics, "merging", index + 1, job->count);
    diagnostic_queue_flush(&slot->warnings, job->diagnostics);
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
    merger_take_memory(job->total, &slot->profile, file->weight);
    if (!merger_add(merger_for(job, &slot->profile, name), &slot->profile, name, file->weight, job->err))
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

/* Frees the groups, also if the merge has failed so far. */
static bool add_groups(Job *job, bool ok)
{
    ARRAY_EACH (group, &job->groups) {
        InstrProfile sum = merger_finish(group->merger);
        ok = ok && job->options->rekey(job->options->rekey_context, &sum, job->err);
        memset((void *)sum.origin.placed, 0, sizeof sum.origin.placed);
        ok = ok && merger_add(job->total, &sum, group->first_input, 1, job->err);
        instr_profile_free(&sum);
    }
    free(job->groups.items);
    return ok;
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
               tally,
               err,
               PTHREAD_MUTEX_INITIALIZER};
    job.total = merger_create(&options->merge, diagnostics);
    bool ok = ordered_run(count, workers, &(OrderedWork){read_file, add_file, &job}) && check_tally(&job);
    for (size_t i = 0; i < slot_count; i++) {
        instr_profile_free(&job.slots[i].profile);
        free(job.slots[i].known.met.items);
        diagnostic_queue_flush(&job.slots[i].warnings, NULL);
    }
    free(job.slots);
    free(job.programs.entries);
    ok = add_groups(&job, ok);
    *out = merger_finish(job.total);
    if (!ok)
        instr_profile_free(out);
    return ok;
}
