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

static IrAccess access_named(Bytes word)
{
    if (bytes_equal(word, BYTES("none")))
        return ACCESS_NONE;
    if (bytes_equal(word, BYTES("read")))
        return ACCESS_READ;
    return bytes_equal(word, BYTES("write")) ? ACCESS_WRITE : ACCESS_ANY;
}

/* "read, argmem: readwrite": a default, then its exceptions. */
static IrEffects read_memory_attribute(Bytes text)
{
    IrEffects effects = everywhere(ACCESS_NONE);
    while (text.size) {
        Bytes rest = bytes_split(&text, ',');
        Bytes place = bytes_trim(bytes_split(&rest, ':'));
        IrAccess access = access_named(rest.size ? bytes_trim(rest) : place);
        if (!rest.size)
            effects = everywhere(access);
        else if (bytes_equal(place, BYTES("argmem")))
            effects.arguments = access;
        else if (bytes_equal(place, BYTES("inaccessiblemem")))
            effects.inaccessible = access;
        else
            effects.other |= access;
    }
    return effects;
}

static IrEffects stated_effects(const AttrSet *attrs)
{
    if (attr_has(attrs, ATTR_MEMORY))
        return read_memory_attribute(attr_find(attrs, ATTR_MEMORY)->text);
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
    switch (intrinsic) {
    case INTRINSIC_ABS:
    case INTRINSIC_BITREVERSE:
    case INTRINSIC_BSWAP:
    case INTRINSIC_CEIL:
    case INTRINSIC_COPYSIGN:
    case INTRINSIC_CTLZ:
    case INTRINSIC_CTPOP:
    case INTRINSIC_CTTZ:
    case INTRINSIC_DBG_ADDR:
    case INTRINSIC_DBG_ASSIGN:
    case INTRINSIC_DBG_DECLARE:
    case INTRINSIC_DBG_LABEL:
    case INTRINSIC_DBG_VALUE:
    case INTRINSIC_DONOTHING:
    case INTRINSIC_EH_TYPEID_FOR:
    case INTRINSIC_EXPECT:
    case INTRINSIC_EXPECT_WITH_PROBABILITY:
    case INTRINSIC_FABS:
    case INTRINSIC_FLOOR:
    case INTRINSIC_FMA:
    case INTRINSIC_FMULADD:
    case INTRINSIC_FSHL:
    case INTRINSIC_FSHR:
    case INTRINSIC_IS_CONSTANT:
    case INTRINSIC_OBJECTSIZE:
    case INTRINSIC_PTRMASK:
    case INTRINSIC_SADD_SAT:
    case INTRINSIC_SADD_WITH_OVERFLOW:
    case INTRINSIC_SCMP:
    case INTRINSIC_SMAX:
    case INTRINSIC_SMIN:
    case INTRINSIC_SMUL_WITH_OVERFLOW:
    case INTRINSIC_SQRT:
    case INTRINSIC_SSUB_SAT:
    case INTRINSIC_SSUB_WITH_OVERFLOW:
    case INTRINSIC_STRIP_INVARIANT_GROUP:
    case INTRINSIC_THREADLOCAL_ADDRESS:
    case INTRINSIC_UADD_SAT:
    case INTRINSIC_UADD_WITH_OVERFLOW:
    case INTRINSIC_UCMP:
    case INTRINSIC_UMAX:
    case INTRINSIC_UMIN:
    case INTRINSIC_UMUL_WITH_OVERFLOW:
    case INTRINSIC_USUB_SAT:
    case INTRINSIC_USUB_WITH_OVERFLOW:
        *effects = everywhere(ACCESS_NONE);
        return true;
    case INTRINSIC_LIFETIME_END:
    case INTRINSIC_LIFETIME_START:
    case INTRINSIC_INVARIANT_END:
    case INTRINSIC_INVARIANT_START:
    case INTRINSIC_MEMCPY:
    case INTRINSIC_MEMCPY_INLINE:
    case INTRINSIC_MEMMOVE:
        *effects = (IrEffects){.arguments = ACCESS_ANY};
        return true;
    case INTRINSIC_MEMSET:
    case INTRINSIC_MEMSET_INLINE:
        *effects = (IrEffects){.arguments = ACCESS_WRITE};
        return true;
    case INTRINSIC_ASSUME:
    case INTRINSIC_EXPERIMENTAL_NOALIAS_SCOPE_DECL:
    case INTRINSIC_LAUNDER_INVARIANT_GROUP:
    case INTRINSIC_PSEUDOPROBE:
    case INTRINSIC_SIDEEFFECT:
        *effects = (IrEffects){.inaccessible = ACCESS_ANY};
        return true;
    default:
        return false;
    }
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

static IrCapture capture_named(Bytes word)
{
    if (bytes_equal(word, BYTES("none")))
        return 0;
    if (bytes_equal(word, BYTES("address_is_null")))
        return CAPTURE_NULLNESS;
    if (bytes_equal(word, BYTES("address")))
        return CAPTURE_ADDRESS;
    return bytes_equal(word, BYTES("read_provenance")) ? CAPTURE_READ_PROVENANCE : CAPTURE_PROVENANCE;
}

/* "address, ret: address, provenance": what follows "ret:" is for the result alone. */
static IrCaptures stated_captures(const AttrSet *attrs)
{
    if (attr_has(attrs, ATTR_NOCAPTURE))
        return (IrCaptures){0, 0};
    if (!attr_has(attrs, ATTR_CAPTURES))
        return (IrCaptures){CAPTURE_ALL, CAPTURE_ALL};
    IrCaptures captures = {0, 0};
    bool for_result = false;
    for (Bytes text = attr_find(attrs, ATTR_CAPTURES)->text; text.size;) {
        Bytes word = bytes_trim(bytes_split(&text, ','));
        for_result |= bytes_consume(&word, BYTES("ret:"));
        *(for_result ? &captures.result : &captures.elsewhere) |= capture_named(bytes_trim(word));
    }
    if (!for_result)
        captures.result = captures.elsewhere;
    return captures;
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
