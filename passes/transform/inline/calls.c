/* What the copied calls inherit from the inlined one: bundles, variable arguments, tail kinds and nounwind. */
#include "passes/transform/inline/site.h"

#include "passes/transform/value_attrs.h"

static void insert_call_operands(InlineSite *site, IrInst *call, uint32_t index, uint32_t first, uint32_t count)
{
    IrValue **values = ARENA_ARRAY(site->scratch, IrValue *, count);
    for (uint32_t i = 0; i < count; i++)
        values[i] = ir_operand(site->call, first + i);
    surgery_insert_operands(call, index, values, count);
}

static void prepend_state(InlineSite *site, IrInst *call, const IrBundle *outer)
{
    IrBundle *own = (IrBundle *)ir_call_bundle(call, BYTES("deopt"));
    if (!own)
        return;
    insert_call_operands(site, call, own->first, outer->first, outer->count);
    own->count += outer->count;
    for (IrBundle *later = own + 1; later < call->call->bundles + call->call->bundle_count; later++)
        later->first += outer->count;
}

static bool calls_named(const IrInst *inst, Bytes name)
{
    const IrFunction *callee = ir_is_call(inst) ? ir_called_function(inst) : NULL;
    return callee && bytes_equal(callee->global.name, name);
}

void inline_pass_on_bundles(InlineSite *site)
{
    const IrBundle *state = ir_call_bundle(site->call, BYTES("deopt"));
    const IrBundle *token = ir_call_bundle(site->call, BYTES("convergencectrl"));
    for (IrBlock *block = site->entry; block && (state || token); block = block->next) {
        IR_EACH_INST_SAFE (inst, block) {
            if (token && token->count && calls_named(inst, BYTES("llvm.experimental.convergence.entry")))
                inline_replace(site, inst, ir_operand(site->call, token->first));
            else if (state && ir_is_call(inst))
                prepend_state(site, inst, state);
        }
    }
}

/* A musttail call passes on the variable arguments of its function, which now have to be spelled out. */
static void forward_variable_arguments(InlineSite *site, IrInst *call)
{
    uint32_t fixed = site->callee->argument_count, count = site->call->call->argument_count - fixed;
    uint32_t own = call->call->argument_count;
    insert_call_operands(site, call, own, fixed, count);
    for (uint32_t i = 0; i < count; i++)
        attr_list_set_parameter(&site->caller->arena, &call->call->attrs, own + i,
                                attr_list_parameter(&site->call->call->attrs, fixed + i));
    call->call->argument_count += count;
    for (uint32_t i = 0; i < call->call->bundle_count; i++)
        call->call->bundles[i].first += count;
    call->flags &= ~(uint32_t)IR_MUSTTAIL;
    ir_set_name(site->caller, &call->value, BYTES(""));
}

/* The weaker of two tail kinds. */
static uint32_t common_tail_kind(uint32_t outer, uint32_t inner)
{
    const uint32_t any = IR_TAIL | IR_MUSTTAIL;
    return outer & inner & IR_MUSTTAIL ? IR_MUSTTAIL : outer & any && inner & any ? IR_TAIL : 0;
}

void inline_adjust_calls(InlineSite *site)
{
    bool cannot_throw = ir_call_has_attr(site->call, ATTR_NOUNWIND);
    for (IrBlock *block = site->entry; block && site->has_calls; block = block->next) {
        IR_EACH_INST (inst, block) {
            if (ir_opcode(inst) != OP_CALL)
                continue;
            if (inst->flags & IR_MUSTTAIL && site->call->call->argument_count > site->callee->argument_count)
                forward_variable_arguments(site, inst);
            inst->flags =
                (inst->flags & ~(uint32_t)(IR_TAIL | IR_MUSTTAIL)) | common_tail_kind(site->call->flags, inst->flags);
            site->has_musttail |= inst->flags & IR_MUSTTAIL;
            if (cannot_throw && !ir_call_has_attr(inst, ATTR_NOUNWIND))
                inst->call->attrs.function = attr_add_kind(site->module, inst->call->attrs.function, ATTR_NOUNWIND);
        }
    }
}

IrInst *inline_final_call(const IrInst *ret)
{
    IrInst *inst = ret->previous;
    if (inst && ir_called_intrinsic(inst) == INTRINSIC_EXPERIMENTAL_DEOPTIMIZE)
        return inst;
    if (inst && ir_opcode(inst) == OP_BITCAST)
        inst = inst->previous;
    return inst && ir_opcode(inst) == OP_CALL && inst->flags & IR_MUSTTAIL ? inst : NULL;
}

/* Makes the pair return the caller's type. */
static void retype_return(InlineSite *site, IrInst *call, IrInst *ret)
{
    const IrType *type = site->caller->global.value_type->element;
    IrBuilder builder = {ir_before(ret), NULL};
    IrValue *result = &call->value;
    if (!(call->flags & IR_MUSTTAIL)) {
        const IrType *signature = ir_type_function(site->module, type, NULL, 0, true);
        IrFunction *deoptimize = surgery_intrinsic(site->module, "experimental.deoptimize", &type, 1, signature);
        deoptimize->convention = call->call->convention = ir_called_function(call)->convention;
        ir_set_operand(call, call->operand_count - 1, &deoptimize->global.value);
        ir_set_name(site->caller, result, BYTES(""));
        call->subject = signature;
        call->value.type = type;
        call->call->attrs.result = value_attrs_fit(site->module, call->call->attrs.result, type);
    } else if (type != result->type) {
        result = &ir_build(&builder, OP_BITCAST, type, &result, 1, BYTES(""))->value;
    }
    ir_build(&builder, OP_RET, ret->value.type, &result, type->kind != TYPE_VOID, BYTES(""));
    IrInst *old_cast = ret->operand_count ? ir_as_op(ir_operand(ret, 0), OP_BITCAST) : NULL;
    ir_erase(ret);
    if (old_cast)
        ir_erase(old_cast);
}

void inline_keep_final_returns(InlineSite *site)
{
    size_t count = 0;
    ARRAY_EACH (ret, &site->returns) {
        IrInst *call = inline_final_call(*ret);
        if (!call)
            site->returns.items[count++] = *ret;
        else if (site->call->value.type != site->caller->global.value_type->element)
            retype_return(site, call, *ret);
    }
    site->returns.count = count;
}
