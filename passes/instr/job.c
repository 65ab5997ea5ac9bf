#include "passes/instr/job.h"

#include "passes/instr/inspect.h"
#include "support/memory.h"

typedef struct {
    const InstrOptions *options;
    const InstrWork *work;
    FreshAtoms *atoms; /* by function */
    const ComdatRenamer *renamer;
} Jobs;

static bool run_job(void *state, const BodyVisit *visit, Error *err)
{
    const Jobs *jobs = state;
    InstrJob job = {*visit, jobs->options, &jobs->atoms[visit->index], jobs->renamer};
    return jobs->work->run(jobs->work->state, &job, err);
}

static bool goes_first(void *state, const IrFunction *function, Arena *scratch)
{
    const InstrWork *work = ((const Jobs *)state)->work;
    return work->goes_first && work->goes_first(work->state, function, scratch);
}

/* Renaming changes the module's symbols, so it needs all bodies, one at a time, and none may be retired. */
static bool run_renaming(IrModule *module, Jobs jobs, const PassContext *context, Error *err)
{
    if (!sweep_bodies(module, &(BodySweep){0}, NULL, err))
        return false;
    ComdatRenamer renamer;
    comdat_renamer_init(&renamer, module);
    jobs.renamer = &renamer;
    bool ok = sweep_bodies(module, &(BodySweep){run_job, &jobs, .in_order = true}, context, err);
    comdat_renamer_free(&renamer);
    return ok;
}

bool instr_run_jobs(IrModule *module, const InstrOptions *options, const InstrWork *work, const PassContext *context,
                    Error *err)
{
    size_t count = module->functions.count;
    Jobs jobs = {options, work, checked_calloc(count + 1, sizeof(FreshAtoms))};
    BodySweep sweep = {run_job, &jobs, work->depth, THEN_RETIRE, .goes_first = goes_first};
    bool ok =
        options->rename_comdats ? run_renaming(module, jobs, context, err) : sweep_bodies(module, &sweep, context, err);
    uint64_t next_group = 0;
    for (FreshAtoms *atoms = jobs.atoms; atoms < jobs.atoms + count; atoms++) {
        fresh_atoms_define(atoms, module, &next_group);
        free(atoms->locations.items);
    }
    free(jobs.atoms);
    return ok;
}

InstrFunction *instr_job_open(const InstrJob *job, const PlanOptions *options, const Placements *placements,
                              const BranchProbOptions *prob_options)
{
    inspect_first_flow(job, &placements->releases[0]);
    InstrFunction *function =
        instr_function_open(job->body.function, options, placements, prob_options, job->body.arena);
    if (!function)
        return NULL;
    *job->atoms = (FreshAtoms){.group_count = function->atoms.group_count, .largest_own = function->atoms.largest_own};
    ARRAY_EACH (atom, &function->atoms.locations)
        ARRAY_PUSH(NULL, &job->atoms->locations, *atom);
    inspect_hash(job, function);
    if (job->renamer)
        comdat_rename(job->renamer, function);
    return function;
}
