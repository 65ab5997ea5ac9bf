/* Making common instructions at a point. Nothing is folded. */
#pragma once

#include "ir/edit.h"
#include "ir/layout.h"

typedef struct {
    IrPoint point;
    MdNode *location; /* given to each new instruction */
} IrBuilder;

/* Before `inst`, with its location. */
static inline IrBuilder ir_builder_before(IrInst *inst)
{
    IrBuilder builder = {ir_before(inst), inst->location};
    return builder;
}

IrInst *ir_build(IrBuilder *builder, IrOpcode opcode, const IrType *type, IrValue *const *operands, uint32_t count,
                 Bytes name);
IrInst *ir_build_br(IrBuilder *builder, IrBlock *target);
IrInst *ir_build_cond_br(IrBuilder *builder, IrValue *condition, IrBlock *if_true, IrBlock *if_false);
IrInst *ir_build_icmp(IrBuilder *builder, IrPredicate predicate, IrValue *left, IrValue *right, Bytes name);
IrValue *ir_build_binary(IrBuilder *builder, IrOpcode opcode, IrValue *left, IrValue *right);

/* Aligned as the type is. */
IrInst *ir_build_load(IrBuilder *builder, IrLayout *layout, const IrType *type, IrValue *address, Bytes name);
IrInst *ir_build_store(IrBuilder *builder, IrLayout *layout, IrValue *value, IrValue *address);
/* On an integer, aligned to its size. */
IrInst *ir_build_atomic(IrBuilder *builder, IrRmwOperation operation, IrValue *address, IrValue *value,
                        IrOrdering ordering);

typedef struct {
    Bytes tag; /* must outlive the body */
    IrValue *const *operands;
    uint32_t count;
} IrBundleSpec;

IrInst *ir_build_call(IrBuilder *builder, IrFunction *callee, IrValue *const *arguments, uint32_t count,
                      const IrBundleSpec *bundles, uint32_t bundle_count);
