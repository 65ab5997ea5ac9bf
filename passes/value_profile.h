/* Value profiles on instructions: `!prof !{!"VP", i32 kind, i64 total, value, count, ...}`. */
#pragma once

#include "ir/module.h"
#include "pgo/instr/record.h"

/* As a target's count, this says that the target was promoted already and must not be promoted again. */
#define COUNT_ALREADY_PROMOTED UINT64_MAX

typedef struct {
    ValueCount *values;
    uint32_t count; /* 0 if there is no well-formed profile of that kind */
    uint64_t total; /* includes the values that were cut off */
} ValueProfile;

/* The first `limit` values, in `arena`. Those marked COUNT_ALREADY_PROMOTED are passed over unless `with_promoted`. */
ValueProfile value_profile_get(const IrInst *inst, ValueKind kind, uint32_t limit, bool with_promoted, Arena *arena);

/* Attaches the first `limit` values, in their order. Does nothing if there are no values. */
void value_profile_set(IrInst *inst, ValueKind kind, ValueProfile profile, uint32_t limit);

/* Multiplies a call's count, or a value profile's counts, by `numerator / denominator`. Weights that only say which
 * way a branch or invoke goes stay as they are. */
void prof_scale(IrInst *inst, uint64_t numerator, uint64_t denominator);

/* The instruction that gives a virtual call its vtable, and has a value profile of its own; or NULL. */
IrInst *value_profile_vtable(const IrInst *call);
