/* How gen and use go over a module: each body is loaded, worked on and retired by one worker, and what concerns the
 * module or the user is committed afterwards, in function order. */
#pragma once

#include "passes/instr/comdat.h"
#include "passes/remarks.h"
#include "support/diagnostic_queue.h"

/* One function's turn. */
typedef struct {
    IrFunction *function;
    size_t index; /* in the module's list */
    const InstrOptions *options;
    Arena *arena; /* reset afterwards */
    Diagnostics diagnostics;
    Remarks *remarks;
    FreshAtoms *atoms;            /* outlives the turn */
    const ComdatRenamer *renamer; /* if not NULL, no other thread is running */
} Turn;

typedef void TurnTaker(void *state, const Turn *turn);

typedef struct {
    DiagnosticQueue diagnostics;
    Remarks *remarks;
    FreshAtoms atoms;
    bool is_done;
} TurnRecord;

typedef struct {
    IrModule *module;
    const InstrOptions *options;
    const PassContext *context;
    TurnTaker *take;
    void *state;
    size_t function_count;
    TurnRecord *records;
    Arena *arenas; /* by worker */
    uint32_t workers;
    const ComdatRenamer *renamer;
} InstrSweep;

InstrSweep instr_sweep_begin(IrModule *module, const InstrOptions *options, const PassContext *context, TurnTaker *take,
                             void *state);

/* Gives one function its turn before the others. */
bool instr_sweep_early(InstrSweep *sweep, size_t index, Error *err);

bool instr_sweep_run(InstrSweep *sweep, Error *err);

/* Frees the sweep. Messages are shown, or else dropped; remarks are always passed on. */
void instr_sweep_end(InstrSweep *sweep, bool show_messages);

/* Opens the turn's function, shows what the options ask for, and renames it if they ask for that. */
InstrFunction *turn_open(const Turn *turn, const PlanOptions *options, const Placements *placements,
                         const BranchProbOptions *prob_options);

/* A warning that starts with the module's name. */
void turn_warn(const Turn *turn, const char *format, ...) PRINTF_LIKE(2);
