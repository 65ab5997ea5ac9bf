/* How many live uses each global has, counted as LLVM does: a constant that is built from a global is one use, however
 * often that constant is used. Whoever edits the module keeps the counts right. One thread at a time. */
#pragma once

#include "ir/module.h"

/* A zeroed one is empty. */
typedef struct {
    U32Array counts;  /* by the global's id */
    IntMap constants; /* how often each compound constant is used */
} GlobalUses;

/* A global, or a constant that has parts. */
static inline bool may_hold_global(const IrValue *value)
{
    return ir_as_global(value) || value->kind >= VALUE_AGGREGATE;
}

/* Counts the initialisers, the aliases and the function headers. */
void global_uses_count_headers(GlobalUses *uses, const IrModule *module);
/* Counts those, and every loaded body. */
void global_uses_count_module(GlobalUses *uses, const IrModule *module);
void global_uses_free(GlobalUses *uses);

/* `delta` is positive for what is new and negative for what is about to go. */
void global_uses_note_value(GlobalUses *uses, const IrValue *value, int delta);
void global_uses_note_inst(GlobalUses *uses, const IrInst *inst, int delta);
void global_uses_note_body(GlobalUses *uses, const IrFunction *function, int delta);
/* The personality, prefix and prologue. */
void global_uses_note_header(GlobalUses *uses, const IrFunction *function, int delta);

/* For counting where addresses are taken. The first leaves out a direct call's callee. The second, at the end, takes
 * back the uses of functions that only the addresses of their blocks make. */
void global_uses_note_addresses(GlobalUses *uses, const IrInst *inst);
void global_uses_forget_block_addresses(GlobalUses *uses, const IrModule *module);

static inline uint32_t global_use_count(const GlobalUses *uses, const IrGlobal *global)
{
    return global->value.id < uses->counts.count ? uses->counts.items[global->value.id] : 0;
}
