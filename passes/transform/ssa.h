/* One variable with a few definitions, read anywhere: phis are added where definitions meet, on demand. They are the
 * phis that LLVM's SSAUpdater adds, made in the same order, since that decides their names. */
#pragma once

#include "ir/function.h"

/* Set the first two, and leave the rest zero. */
typedef struct {
    const IrType *type;
    Bytes name;    /* for the phis */
    IntMap at_end; /* by block: the value, where it is known */
    Arena arena;
} SsaVariable;

void ssa_define(SsaVariable *variable, IrBlock *block, IrValue *value);

/* The value before any definition in the block. */
IrValue *ssa_value_at_start(SsaVariable *variable, IrBlock *block);

void ssa_free(SsaVariable *variable);
