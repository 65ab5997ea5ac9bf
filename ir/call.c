#include "ir/call.h"

bool ir_call_has_attr(const IrInst *call, AttrKind kind)
{
    const IrFunction *callee = ir_as_function(ir_callee(call));
    return attr_has(call->call->attrs.function, kind) || (callee && ir_function_has_attr(callee, kind));
}

const Attr *ir_call_string_attr(const IrInst *call, Bytes key)
{
    const IrFunction *callee = ir_as_function(ir_callee(call));
    const Attr *own = attr_find_string(call->call->attrs.function, key);
    return own || !callee ? own : attr_find_string(callee->attrs.function, key);
}

const Attr *ir_call_result_attr(const IrInst *call, AttrKind kind)
{
    const IrFunction *callee = ir_called_function(call);
    const Attr *own = attr_find(call->call->attrs.result, kind);
    return own || !callee ? own : attr_find(callee->attrs.result, kind);
}

const Attr *ir_call_argument_attr(const IrInst *call, uint32_t index, AttrKind kind)
{
    const IrFunction *callee = ir_called_function(call);
    const Attr *own = attr_find(attr_list_parameter(&call->call->attrs, index), kind);
    return own || !callee ? own : attr_find(attr_list_parameter(&callee->attrs, index), kind);
}

const IrBundle *ir_call_bundle(const IrInst *call, Bytes tag)
{
    for (uint32_t i = 0; i < call->call->bundle_count; i++)
        if (bytes_equal(call->call->bundles[i].tag, tag))
            return &call->call->bundles[i];
    return NULL;
}

bool ir_block_is_only_unreachable(const IrBlock *block)
{
    const IrInst *inst = ir_first_non_phi(block);
    while (ir_is_debug_or_probe(inst))
        inst = inst->next;
    return ir_opcode(inst) == OP_UNREACHABLE;
}
