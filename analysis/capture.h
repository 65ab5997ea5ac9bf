/* Where a function lets a pointer escape, so that code which was not given it could access its memory. */
#pragma once

#include "ir/module.h"

/* Lives in the arena that it was made in, and needs the function to stay as it is. */
typedef struct {
    bool anywhere;       /* too many uses to follow */
    bool in_every_block; /* some escape reaches too many blocks to follow; the entry is still exempt */
    ARRAY(const IrInst *) escapes;
    IntMap reached_blocks; /* those that start after an escape */
} Escapes;

Escapes escapes_find(const IrValue *pointer, Arena *arena);

/* Whether the pointer may have escaped before an instruction runs, counting earlier runs of loops. `passed` says that
 * an escape stands before it in its own block. */
bool escapes_precede(const Escapes *escapes, const IrInst *inst, bool passed);

bool escapes_at(const Escapes *escapes, const IrInst *inst);
