/* Calls that cannot be inlined. */
#include "passes/transform/inline/site.h"

static bool can_pass_through(Bytes tag)
{
    return bytes_equal(tag, BYTES("deopt")) || bytes_equal(tag, BYTES("funclet")) || bytes_equal(tag, BYTES("kcfi")) ||
           bytes_equal(tag, BYTES("convergencectrl"));
}

static bool is_named(const IrValue *value, Bytes name)
{
    const IrGlobal *global = ir_as_global(value);
    return global && bytes_equal(global->name, name);
}

static bool has_convergence_entry(const IrFunction *function)
{
    IR_EACH_INST (inst, function->first)
        if (ir_is_call(inst) && is_named(ir_callee(inst), BYTES("llvm.experimental.convergence.entry")))
            return true;
    return false;
}

static const char *funclet_obstacle(const IrInst *pad, const IrValue *personality, const IrFunction *callee)
{
    bool in_cxx_cleanup = is_named(personality, BYTES("__CxxFrameHandler3")) && ir_opcode(pad) == OP_CLEANUPPAD;
    bool structured = is_named(personality, BYTES("__C_specific_handler")) ||
                      is_named(personality, BYTES("_except_handler3")) ||
                      is_named(personality, BYTES("_except_handler4"));
    IR_EACH_BLOCK (block, callee) {
        const IrInst *first = ir_first_non_phi(block);
        if (in_cxx_cleanup && ir_opcode(first) == OP_CATCHSWITCH)
            return "catch in cleanup funclet";
        if (structured && ir_is_eh_pad(first))
            return "SEH in cleanup funclet";
    }
    return NULL;
}

const char *inline_call_obstacle(const IrInst *call)
{
    const IrFunction *callee = ir_called_function(call), *caller = call->block->function;
    if (ir_opcode(call) == OP_CALLBR)
        return "We don't inline callbr yet.";
    if (!callee || !ir_has_body(callee) || callee->global.value_type != call->subject)
        return "external or indirect";
    for (uint32_t i = 0; i < call->call->bundle_count; i++)
        if (!can_pass_through(call->call->bundles[i].tag))
            return "unsupported operand bundle";
    if (ir_call_has_attr(call, ATTR_CONVERGENT) && !ir_call_bundle(call, BYTES("convergencectrl")) &&
        has_convergence_entry(callee))
        return "convergent call needs convergencectrl operand";
    if (callee->gc.size && caller->gc.size && !bytes_equal(callee->gc, caller->gc))
        return "incompatible GC";
    if (callee->block_addresses)
        return "uses block address";
    if (!caller->personality)
        return NULL;
    const IrValue *personality = ir_strip_pointer_casts(caller->personality);
    if (callee->personality && ir_strip_pointer_casts(callee->personality) != personality)
        return "incompatible personality";
    return funclet_of_call(call) ? funclet_obstacle(funclet_of_call(call), personality, callee) : NULL;
}
