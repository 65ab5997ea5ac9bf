/* Inlining at an invoke: whatever would unwind out of the copy goes to the invoke's target instead. */
#include "passes/transform/inline/site.h"

typedef struct {
    InlineSite *site;
    IrBlock *target;
    IrInst *pad;
    ARRAY(IrValue *) incoming; /* what the target's phis get from the invoke */
    IrBlock *after_pad;        /* the rest of the target, once a resume needs it */
    IrInst *exception;         /* the phi there that stands for the landing pad */
    FuncletTargets funclets;
} Unwinder;

/* Gives the leading phis of `block` an entry for a new edge. */
static void add_edge(Unwinder *unwinder, IrBlock *from, IrBlock *block)
{
    IrInst *phi = block->first;
    ARRAY_EACH (value, &unwinder->incoming) {
        inline_add_incoming(unwinder->site, phi, *value, from);
        phi = phi->next;
    }
}

/* Few intrinsics may be invoked, and a declaration need not say that the others cannot throw. */
static bool can_be_invoked(const IrInst *call)
{
    static const Bytes families[] = {BYTES_INIT("llvm.coro."), BYTES_INIT("llvm.experimental.gc."),
                                     BYTES_INIT("llvm.experimental.patchpoint."), BYTES_INIT("llvm.seh."),
                                     BYTES_INIT("llvm.wasm.")};
    if (ir_called_intrinsic(call) == INTRINSIC_NONE)
        return true;
    for (size_t i = 0; i < COUNT_OF(families); i++)
        if (bytes_starts_with(ir_called_function(call)->global.name, families[i]))
            return true;
    return false;
}

static bool unwinds_out(Unwinder *unwinder, const IrInst *inst)
{
    if (ir_opcode(inst) != OP_CALL || ir_call_has_attr(inst, ATTR_NOUNWIND) || !can_be_invoked(inst))
        return false;
    const IrInst *funclet = funclet_of_call(inst);
    return !funclet || !funclet_unwinds_locally(&unwinder->funclets, funclet, unwinder->site->scratch);
}

static void call_to_invoke(Unwinder *unwinder, IrInst *call)
{
    InlineSite *site = unwinder->site;
    IrBlock *block = call->block;
    IrBlock *rest = surgery_split(call, arena_printf(site->scratch, "%.*s.noexc", BYTES_ARG(call->name)));
    IrInst *branch = block->last;
    uint32_t count = call->operand_count - 1;
    IrValue **operands = ARENA_ARRAY(site->scratch, IrValue *, count + 3);
    for (uint32_t i = 0; i < count; i++)
        operands[i] = ir_operand(call, i);
    operands[count] = &rest->value;
    operands[count + 1] = &unwinder->target->value;
    operands[count + 2] = ir_callee(call);
    IrBuilder builder = {ir_before(branch), call->location};
    IrInst *invoke = ir_build(&builder, OP_INVOKE, call->value.type, operands, count + 3, call->name);
    invoke->subject = call->subject;
    *invoke->call = *call->call;
    ir_attach(site->caller, invoke, ATTACH_PROF, ir_attached(call, ATTACH_PROF));
    ir_erase(branch);
    ir_replace_uses(&call->value, &invoke->value);
    /* Metadata arguments now belong to the invoke. */
    for (uint32_t i = 0; i < count; i++)
        ir_set_operand(call, i, NULL);
    ir_erase(call);
    add_edge(unwinder, block, unwinder->target);
}

/* Only the first: the others are then in the next block. */
static void convert_first_call(Unwinder *unwinder, IrBlock *block)
{
    for (IrInst *inst = block->first; inst && unwinder->site->has_calls; inst = inst->next) {
        if (unwinds_out(unwinder, inst)) {
            call_to_invoke(unwinder, inst);
            return;
        }
    }
}

static IrInst *merge_after_pad(Unwinder *unwinder, IrBuilder *builder, IrInst *outer, Bytes name)
{
    IrInst *phi = ir_build(builder, OP_PHI, outer->value.type, NULL, 0, name);
    ir_replace_uses(&outer->value, &phi->value);
    ir_phi_add(unwinder->site->caller, phi, &outer->value, unwinder->target);
    return phi;
}

static void split_after_pad(Unwinder *unwinder)
{
    Arena *scratch = unwinder->site->scratch;
    unwinder->after_pad =
        surgery_split(unwinder->pad->next, arena_printf(scratch, "%.*s.body", BYTES_ARG(unwinder->target->name)));
    IrBuilder builder = {ir_ahead_of(unwinder->after_pad->first), NULL};
    IR_EACH_PHI (phi, unwinder->target)
        merge_after_pad(unwinder, &builder, phi, arena_printf(scratch, "%.*s.lpad-body", BYTES_ARG(phi->name)));
    unwinder->exception = merge_after_pad(unwinder, &builder, unwinder->pad, BYTES("eh.lpad-body"));
}

static void forward_resume(Unwinder *unwinder, IrInst *resume)
{
    if (!unwinder->after_pad)
        split_after_pad(unwinder);
    add_edge(unwinder, resume->block, unwinder->after_pad);
    inline_add_incoming(unwinder->site, unwinder->exception, ir_operand(resume, 0), resume->block);
    surgery_branch_instead(resume, unwinder->after_pad);
}

static void redirect_to_landing_pad(Unwinder *unwinder)
{
    const IrInst *outer = unwinder->pad;
    EACH_NEW_BLOCK (block, unwinder->site) {
        IrInst *pad = ir_first_non_phi(block);
        if (ir_opcode(pad) == OP_LANDINGPAD) {
            for (uint32_t i = 0; i < outer->operand_count; i++)
                ir_add_operand(block->function, pad, ir_operand(outer, i));
            pad->flags |= outer->flags & IR_CLEANUP;
        }
        convert_first_call(unwinder, block);
        if (ir_opcode(block->last) == OP_RESUME)
            forward_resume(unwinder, block->last);
    }
}

static void redirect_to_funclet(Unwinder *unwinder)
{
    InlineSite *site = unwinder->site;
    /* The answers must describe the callee as it was. */
    EACH_NEW_BLOCK (block, site)
        if (ir_is_eh_pad(ir_first_non_phi(block)) && ir_opcode(ir_first_non_phi(block)) != OP_LANDINGPAD)
            funclet_unwinds_locally(&unwinder->funclets, ir_first_non_phi(block), site->scratch);
    EACH_NEW_BLOCK (block, site) {
        IrInst *last = block->last;
        if ((ir_opcode(last) != OP_CLEANUPRET && ir_opcode(last) != OP_CATCHSWITCH) ||
            last->flags & IR_HAS_UNWIND_TARGET)
            continue;
        /* Unwinding out of a catchswitch whose parent has a target of its own cannot happen. */
        const IrInst *parent = ir_opcode(last) == OP_CATCHSWITCH ? ir_as_inst(ir_operand(last, 0)) : NULL;
        if (parent && funclet_unwinds_locally(&unwinder->funclets, parent, site->scratch))
            continue;
        surgery_insert_operands(last, 1, (IrValue *[]){&unwinder->target->value}, 1);
        last->flags |= IR_HAS_UNWIND_TARGET;
        last->location = NULL;
        inline_count_remake(site, last);
        add_edge(unwinder, block, unwinder->target);
    }
    EACH_NEW_BLOCK (block, site)
        convert_first_call(unwinder, block);
}

void inline_redirect_unwinding(InlineSite *site)
{
    Unwinder unwinder = {site, ir_successor(site->call, 1)};
    unwinder.pad = ir_first_non_phi(unwinder.target);
    IR_EACH_PHI (phi, unwinder.target) {
        uint32_t index = ir_phi_find(phi, site->call->block);
        ARRAY_PUSH(site->scratch, &unwinder.incoming,
                   index == IR_NO_NUMBER ? ir_const_poison(site->module, phi->value.type) : ir_operand(phi, index));
    }
    site->notes_references = true;
    if (ir_opcode(unwinder.pad) == OP_LANDINGPAD)
        redirect_to_landing_pad(&unwinder);
    else
        redirect_to_funclet(&unwinder);
    inline_remove_predecessor(site, unwinder.target, site->call->block);
    site->notes_references = false;
}
