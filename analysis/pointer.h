/* Where pointers come from. Offsets are in bytes, and wrap at the width of the address space's indices. */
#pragma once

#include "ir/constant.h"
#include "ir/layout.h"

/* Adds a GEP's offset, instruction or constant, to `offset`. False if an index is not a constant integer.
 * `operands` stand in for its own, unless NULL. */
bool pointer_gep_offset(IrLayout *layout, const IrInst *gep, IrValue *const *operands, int64_t *offset);

/* Looks through casts, aliases, `returned` arguments and GEPs with constant indices, adding to `offset`. */
IrValue *pointer_strip_offsets(IrLayout *layout, const IrValue *pointer, bool inbounds_only, int64_t *offset);

/* The object that the pointer is based on, as far as ten steps lead. */
IrValue *pointer_underlying_object(const IrValue *pointer);

/* The argument that a call's result points into, or NULL. */
IrValue *pointer_returned_argument(const IrInst *call);

/* The variable's initializer, if no other definition can take its place; else NULL. */
IrValue *pointer_definitive_initializer(const IrGlobal *global);

/* The size of the object that starts at `object`: an alloca, a variable, a byval argument or an allocation. If a lower
 * bound will do, also that of a variable which is defined elsewhere. */
bool pointer_object_size(IrLayout *layout, const IrValue *object, bool at_least, uint64_t *size);

/* The value of a call of llvm.objectsize that asks for no computation at run time. Never NULL. */
IrValue *pointer_lower_objectsize(IrLayout *layout, const IrInst *call);

/* The alignment that the pointer's own definition promises, at least 1. */
uint64_t pointer_alignment(IrLayout *layout, const IrValue *pointer);
