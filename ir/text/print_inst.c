#include "ir/call.h"
#include "ir/text/printer.h"

/* Operands `first` up to `end`, with their types. */
static void print_operands(Printer *pr, const IrInst *inst, uint32_t first, uint32_t end)
{
    for (uint32_t i = first; i < end; i++) {
        print_comma(pr, i - first);
        print_typed_value(pr, ir_operand(inst, i));
    }
}

static void print_bracketed_operands(Printer *pr, const IrInst *inst, uint32_t first, uint32_t end)
{
    PRINT(pr, " [");
    print_operands(pr, inst, first, end);
    print_char(pr, ']');
}

static void print_alignment(Printer *pr, const IrInst *inst)
{
    if (inst->alignment) {
        PRINT(pr, ", align ");
        print_number(pr, ir_alignment_bytes(inst->alignment));
    }
}

static void print_ordering(Printer *pr, const IrInst *inst)
{
    if (inst->ordering == ORDER_NOT_ATOMIC)
        return;
    if (inst->sync_scope.size) {
        PRINT(pr, " syncscope(");
        print_quoted(pr, inst->sync_scope);
        print_char(pr, ')');
    }
    print_flag_words(pr, WORD_ORDERING, 1U << inst->ordering, " ", "");
    if (ir_opcode(inst) == OP_CMPXCHG)
        print_flag_words(pr, WORD_ORDERING, 1U << inst->failure_ordering, " ", "");
}

static void print_arguments(Printer *pr, const IrInst *inst)
{
    const IrCall *call = inst->call;
    if (call->skipped_arguments.size)
        return buffer_bytes(&pr->text, ir_module_text(pr->module, call->skipped_arguments));
    print_char(pr, '(');
    for (uint32_t i = 0; i < call->argument_count; i++) {
        print_comma(pr, i);
        print_type(pr, ir_operand(inst, i)->type);
        print_attrs(pr, attr_list_parameter(&call->attrs, i), false);
        print_char(pr, ' ');
        print_value(pr, ir_operand(inst, i));
    }
    if (inst->flags & IR_MUSTTAIL && inst->block->function->global.value_type->is_vararg) {
        print_comma(pr, call->argument_count);
        PRINT(pr, "...");
    }
    print_char(pr, ')');
}

static void print_bundles(Printer *pr, const IrInst *inst)
{
    for (uint32_t i = 0; i < inst->call->bundle_count; i++) {
        const IrBundle *bundle = &inst->call->bundles[i];
        buffer_text(&pr->text, i ? ", " : " [ ");
        print_quoted(pr, bundle->tag);
        print_char(pr, '(');
        print_operands(pr, inst, bundle->first, bundle->first + bundle->count);
        print_char(pr, ')');
    }
    if (inst->call->bundle_count)
        PRINT(pr, " ]");
}

static void print_call(Printer *pr, const IrInst *inst)
{
    print_convention(pr, inst->call->convention);
    print_attrs(pr, inst->call->attrs.result, false);
    if (ir_opcode(inst) != OP_CALLBR)
        print_address_space(pr, ir_callee(inst)->type->address_space, pr->module->program_address_space);
    print_char(pr, ' ');
    print_type(pr, inst->subject->is_vararg ? inst->subject : inst->subject->element);
    print_char(pr, ' ');
    print_value(pr, ir_callee(inst));
    print_arguments(pr, inst);
    print_attr_group_reference(pr, inst->call->attrs.function);
    print_bundles(pr, inst);
    if (ir_opcode(inst) == OP_CALL)
        return;
    uint32_t end = inst->operand_count - 1, first = end - ir_successor_count(inst);
    PRINT(pr, "\n          to ");
    print_operands(pr, inst, first, first + 1);
    if (ir_opcode(inst) == OP_CALLBR)
        return print_bracketed_operands(pr, inst, first + 1, end);
    PRINT(pr, " unwind ");
    print_operands(pr, inst, first + 1, end);
}

static void print_switch(Printer *pr, const IrInst *inst)
{
    print_operands(pr, inst, 0, 2);
    PRINT(pr, " [");
    for (uint32_t i = 2; i < inst->operand_count; i += 2) {
        PRINT(pr, "\n    ");
        print_operands(pr, inst, i, i + 2);
    }
    PRINT(pr, "\n  ]");
}

static void print_phi(Printer *pr, const IrInst *inst)
{
    print_type(pr, inst->value.type);
    for (uint32_t i = 0; i < inst->operand_count; i++) {
        buffer_text(&pr->text, i ? ", [ " : " [ ");
        print_value(pr, ir_operand(inst, i));
        PRINT(pr, ", %");
        print_label(pr, inst->incoming[i]);
        PRINT(pr, " ]");
    }
}

static void print_alloca(Printer *pr, const IrInst *inst)
{
    const IrValue *count = ir_operand(inst, 0);
    print_type(pr, inst->subject);
    if (!ir_is_one(count) || count->type->width != 32) {
        PRINT(pr, ", ");
        print_typed_value(pr, count);
    }
    print_alignment(pr, inst);
    if (inst->value.type->address_space)
        print_char(pr, ',');
    print_address_space(pr, inst->value.type->address_space, 0);
}

static void print_landingpad(Printer *pr, const IrInst *inst)
{
    print_type(pr, inst->value.type);
    if (inst->flags & IR_CLEANUP)
        PRINT(pr, "\n          cleanup");
    for (uint32_t i = 0; i < inst->operand_count; i++) {
        const IrValue *clause = ir_operand(inst, i);
        buffer_text(&pr->text, clause->type->kind == TYPE_ARRAY ? "\n          filter " : "\n          catch ");
        print_typed_value(pr, clause);
    }
}

static void print_funclet(Printer *pr, const IrInst *inst)
{
    bool has_target = inst->flags & IR_HAS_UNWIND_TARGET;
    buffer_text(&pr->text, ir_is_eh_pad(inst) ? "within " : "from ");
    print_value(pr, ir_operand(inst, 0));
    if (ir_is_eh_pad(inst))
        print_bracketed_operands(pr, inst, has_target ? 2 : 1, inst->operand_count);
    if (!ir_is_terminator(inst))
        return;
    buffer_text(&pr->text, ir_opcode(inst) == OP_CATCHRET ? " to " : has_target ? " unwind " : " unwind to caller");
    if (has_target || ir_opcode(inst) == OP_CATCHRET)
        print_operands(pr, inst, 1, 2);
}

/* A type, operands with their types, and whatever details the instruction has. */
static void print_plain(Printer *pr, const IrInst *inst)
{
    IrOpcode opcode = ir_opcode(inst);
    if (opcode == OP_LOAD || opcode == OP_GEP) {
        print_type(pr, opcode == OP_LOAD ? inst->value.type : inst->subject);
        PRINT(pr, ", ");
    }
    if (ir_opcode_is_binary(opcode) || opcode == OP_ICMP || opcode == OP_FCMP) {
        print_operands(pr, inst, 0, 1);
        PRINT(pr, ", ");
        print_value(pr, ir_operand(inst, 1));
    } else {
        print_operands(pr, inst, 0, inst->operand_count);
    }
    if (ir_opcode_is_cast(opcode) || opcode == OP_VA_ARG) {
        buffer_text(&pr->text, opcode == OP_VA_ARG ? ", " : " to ");
        print_type(pr, inst->value.type);
    }
    print_indices(pr, inst);
    print_ordering(pr, inst);
    print_alignment(pr, inst);
}

static void print_after_opcode(Printer *pr, const IrInst *inst)
{
    IrOpcode opcode = ir_opcode(inst);
    if (ir_is_call(inst))
        return print_call(pr, inst);
    if (opcode != OP_UNREACHABLE && opcode != OP_FENCE)
        print_char(pr, ' ');
    switch (opcode) {
    case OP_RET:
        return inst->operand_count ? print_plain(pr, inst) : PRINT(pr, "void");
    case OP_SWITCH:
        return print_switch(pr, inst);
    case OP_INDIRECTBR:
        print_operands(pr, inst, 0, 1);
        print_char(pr, ',');
        return print_bracketed_operands(pr, inst, 1, inst->operand_count);
    case OP_PHI:
        return print_phi(pr, inst);
    case OP_ALLOCA:
        return print_alloca(pr, inst);
    case OP_LANDINGPAD:
        return print_landingpad(pr, inst);
    case OP_CLEANUPRET:
    case OP_CATCHRET:
    case OP_CATCHSWITCH:
    case OP_CATCHPAD:
    case OP_CLEANUPPAD:
        return print_funclet(pr, inst);
    default:
        return print_plain(pr, inst);
    }
}

void print_operation(Printer *pr, const IrInst *inst)
{
    if (inst->value.type->kind != TYPE_VOID) {
        print_value(pr, &inst->value);
        PRINT(pr, " = ");
    }
    print_opcode(pr, inst);
    print_after_opcode(pr, inst);
}
