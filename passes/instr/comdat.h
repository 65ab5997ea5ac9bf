/* -do-comdat-renaming: a function that the linker may replace gets its hash appended to its name, so that copies with
 * different control flow keep their counters apart. */
#pragma once

#include "analysis/global_uses.h"
#include "passes/instr/function.h"

typedef struct {
    GlobalUses other_uses;  /* than being called */
    U32Array member_counts; /* by comdat; empty if no global is in one */
} ComdatRenamer;

/* All bodies must be loaded, and none may be retired afterwards. */
void comdat_renamer_init(ComdatRenamer *renamer, IrModule *module);
void comdat_renamer_free(ComdatRenamer *renamer);

/* Renames the function, its comdat and its profile name, if that is safe. Only one thread may be running. */
void comdat_rename(const ComdatRenamer *renamer, InstrFunction *function);
