#include "ir/effects.h"

static const IrEffects any_effects = {ACCESS_ANY, ACCESS_ANY, ACCESS_ANY};

static IrEffects intersect(IrEffects a, IrEffects b)
{
    return (IrEffects){a.arguments & b.arguments, a.inaccessible & b.inaccessible, a.other & b.other};
}

static IrEffects everywhere(IrAccess access)
{
    return (IrEffects){access, access, access};
}

static IrEffects effects_of_memory(uint64_t memory)
{
    IrEffects effects = {memory_access(memory, MEMORY_ARGUMENTS), memory_access(memory, MEMORY_INACCESSIBLE)};
    for (unsigned location = MEMORY_ERRNO; location < MEMORY_LOCATION_COUNT; location++)
        effects.other |= memory_access(memory, location);
    return effects;
}

static IrEffects stated_effects(const AttrSet *attrs)
{
    if (attr_has(attrs, ATTR_MEMORY))
        return effects_of_memory(attr_find(attrs, ATTR_MEMORY)->number);
    IrEffects effects = everywhere(attr_has(attrs, ATTR_READNONE)    ? ACCESS_NONE
                                   : attr_has(attrs, ATTR_READONLY)  ? ACCESS_READ
                                   : attr_has(attrs, ATTR_WRITEONLY) ? ACCESS_WRITE
                                                                     : ACCESS_ANY);
    bool arguments_only = attr_has(attrs, ATTR_ARGMEMONLY);
    bool inaccessible_only = attr_has(attrs, ATTR_INACCESSIBLEMEMONLY);
    if (arguments_only)
        effects.inaccessible = ACCESS_NONE;
    if (inaccessible_only)
        effects.arguments = ACCESS_NONE;
    if (arguments_only || inaccessible_only || attr_has(attrs, ATTR_INACCESSIBLEMEM_OR_ARGMEMONLY))
        effects.other = ACCESS_NONE;
    return effects;
}

/* For the intrinsics that always return, what holds even if their declaration says nothing. */
static bool implied_effects(IrIntrinsic intrinsic, IrEffects *effects)
{
    *effects = (IrEffects){.arguments = ir_intrinsic_is(intrinsic, ONLY_ARGUMENT_MEMORY) ? ACCESS_ANY
                                        : ir_intrinsic_is(intrinsic, SETS_MEMORY)        ? ACCESS_WRITE
                                                                                         : ACCESS_NONE,
                           .inaccessible = ir_intrinsic_is(intrinsic, ONLY_HIDDEN_MEMORY) ? ACCESS_ANY : ACCESS_NONE};
    return ir_intrinsic_is(intrinsic, NO_MEMORY | ONLY_ARGUMENT_MEMORY | SETS_MEMORY | ONLY_HIDDEN_MEMORY);
}

IrEffects ir_function_effects(const IrFunction *function)
{
    IrEffects implied;
    return implied_effects(function->intrinsic, &implied) ? implied : stated_effects(function->attrs.function);
}

static IrAccess bundle_access(const IrBundle *bundle)
{
    if (bytes_equal(bundle->tag, BYTES("ptrauth")) || bytes_equal(bundle->tag, BYTES("kcfi")) ||
        bytes_equal(bundle->tag, BYTES("convergencectrl")))
        return ACCESS_NONE;
    return bytes_equal(bundle->tag, BYTES("deopt")) || bytes_equal(bundle->tag, BYTES("funclet")) ? ACCESS_READ
                                                                                                  : ACCESS_ANY;
}

IrEffects ir_call_effects(const IrInst *call)
{
    const IrFunction *callee = ir_as_function(ir_callee(call));
    IrEffects effects = callee ? ir_function_effects(callee) : any_effects;
    if (callee && callee->intrinsic != INTRINSIC_ASSUME) {
        for (uint32_t i = 0; i < call->call->bundle_count; i++) {
            IrAccess access = bundle_access(&call->call->bundles[i]);
            effects = (IrEffects){effects.arguments | access, effects.inaccessible | access, effects.other | access};
        }
    }
    return intersect(effects, stated_effects(call->call->attrs.function));
}

static IrCaptures stated_captures(const AttrSet *attrs)
{
    if (attr_has(attrs, ATTR_NOCAPTURE))
        return (IrCaptures){0, 0};
    if (!attr_has(attrs, ATTR_CAPTURES))
        return (IrCaptures){CAPTURE_ALL, CAPTURE_ALL};
    uint64_t number = attr_find(attrs, ATTR_CAPTURES)->number;
    return (IrCaptures){number & CAPTURE_ALL, (uint8_t)(number >> CAPTURE_BITS)};
}

IrCaptures ir_argument_captures(const IrInst *call, uint32_t index)
{
    const IrFunction *callee = ir_as_function(ir_callee(call));
    IrEffects implied;
    bool only_accesses = callee && implied_effects(callee->intrinsic, &implied) && implied.arguments;
    if (only_accesses || ir_call_argument_attr(call, index, ATTR_BYVAL))
        return (IrCaptures){0, 0};
    IrCaptures captures = stated_captures(attr_list_parameter(&call->call->attrs, index));
    if (callee) {
        IrCaptures declared = stated_captures(attr_list_parameter(&callee->attrs, index));
        captures = (IrCaptures){captures.result & declared.result, captures.elsewhere & declared.elsewhere};
    }
    return captures;
}

static IrAccess access_of(const IrInst *inst)
{
    switch (ir_opcode(inst)) {
    case OP_LOAD:
        return ir_is_unordered(inst) ? ACCESS_READ : ACCESS_ANY;
    case OP_STORE:
        return ir_is_unordered(inst) ? ACCESS_WRITE : ACCESS_ANY;
    case OP_FENCE:
    case OP_VA_ARG:
    case OP_CMPXCHG:
    case OP_ATOMICRMW:
    case OP_CATCHPAD:
    case OP_CATCHRET:
        return ACCESS_ANY;
    default:
        return ir_is_call(inst) ? ir_effects_access(ir_call_effects(inst)) : ACCESS_NONE;
    }
}

bool ir_may_read(const IrInst *inst)
{
    return access_of(inst) & ACCESS_READ;
}

bool ir_may_write(const IrInst *inst)
{
    return access_of(inst) & ACCESS_WRITE;
}

bool ir_may_throw(const IrInst *inst)
{
    switch (ir_opcode(inst)) {
    case OP_CALL:
        return !ir_call_has_attr(inst, ATTR_NOUNWIND);
    case OP_CLEANUPRET:
    case OP_CATCHSWITCH:
        return !(inst->flags & IR_HAS_UNWIND_TARGET);
    default:
        return ir_opcode(inst) == OP_RESUME;
    }
}

bool ir_will_return(const IrInst *inst)
{
    if (ir_opcode(inst) == OP_STORE)
        return !(inst->flags & IR_VOLATILE);
    IrEffects implied;
    return !ir_is_call(inst) || ir_call_has_attr(inst, ATTR_WILLRETURN) ||
           implied_effects(ir_called_intrinsic(inst), &implied);
}
