/* What the cost model needs to know about the machine: which instructions are free, which are calls in disguise, and
 * how a switch is lowered. */
#pragma once

#include "ir/layout.h"
#include "passes/inline/x86_features.h"

/* Without a triple LLVM assumes next to nothing. Other machines get AArch64's rules, but not its extensions. */
typedef enum { MACHINE_NONE, MACHINE_X86, MACHINE_AARCH64, MACHINE_OTHER } Machine;

/* The machine as one function's attributes configure it. */
typedef struct {
    Machine machine;
    IrLayout *layout;
    Bytes cpu, features;
    X86Features x86;
    uint32_t word_bits, vector_bits;
    bool soft_float, has_jump_tables, is_position_independent;
} Target;

/* Set `layout` and zero the rest; free `arena` at the end. */
typedef struct {
    IrLayout *layout;
    Arena arena;
    IntMap by_attrs;
    const X86Tables *x86;
} Targets;

const Target *target_of(Targets *targets, const IrFunction *function);

bool target_cast_is_free(const Target *target, const IrInst *cast);

/* `operands` stand in for its own. */
bool target_gep_is_free(const Target *target, const IrInst *gep, IrValue *const *operands);

/* For extractelement, insertelement and shufflevector. */
bool target_vector_move_is_free(const Target *target, const IrInst *inst);

/* Whether floating-point work that gives this type may need a library call. */
bool target_float_is_expensive(const Target *target, const IrType *type);

/* False for intrinsics, and for the library functions that become an instruction or two. */
bool target_lowers_to_call(const IrFunction *callee);

typedef struct {
    uint32_t clusters;   /* to be told apart by comparisons */
    uint32_t table_size; /* 0 without a jump table */
} SwitchLowering;

SwitchLowering target_lower_switch(const Target *target, const IrInst *inst, bool for_size);
