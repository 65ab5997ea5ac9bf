/* What gen and use add to the body sweep: renaming comdats, and numbering the atom groups of copied blocks. */
#pragma once

#include "passes/instr/comdat.h"
#include "passes/sweep.h"

/* The work on one function. */
typedef struct {
    BodyVisit body;
    const InstrOptions *options;
    FreshAtoms *atoms;            /* outlives the job */
    const ComdatRenamer *renamer; /* if not NULL, no other thread is running */
} InstrJob;

typedef struct {
    bool (*run)(void *state, const InstrJob *job, Error *err);
    void *state;
    IrBodyDepth depth;
    bool (*goes_first)(void *state, const IrFunction *function, Arena *scratch); /* see BodySweep */
} InstrWork;

bool instr_run_jobs(IrModule *module, const InstrOptions *options, const InstrWork *work, const PassContext *context,
                    Error *err);

/* Opens the job's function, shows what the options ask for, and renames it if they ask for that. */
InstrFunction *instr_job_open(const InstrJob *job, const PlanOptions *options, const Placements *placements,
                              const BranchProbOptions *prob_options);
