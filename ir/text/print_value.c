/* Operands and constants. */
#include "ir/text/printer.h"

#include <inttypes.h>

static inline void print_name_or_number(Printer *pr, Bytes name, const uint32_t *number)
{
    if (name.size)
        print_name(pr, name);
    else
        print_number(pr, *number);
}

void print_label(Printer *pr, const IrBlock *block)
{
    print_name_or_number(pr, block->name, block->name.size ? NULL : &pr->numbering->blocks[block->value.id]);
}

void print_opcode(Printer *pr, const IrInst *inst)
{
    IrOpcode opcode = ir_opcode(inst);
    uint32_t flags = inst->flags;
    print_flag_words(pr, WORD_FLAG, flags & (IR_TAIL | IR_MUSTTAIL | IR_NOTAIL), "", " ");
    buffer_text(&pr->text, ir_opcode_name(opcode));
    if (inst->ordering && (opcode == OP_LOAD || opcode == OP_STORE))
        PRINT(pr, " atomic");
    if (flags) {
        /* These come first or last, out of the order of their bits. */
        uint32_t leading = flags & (flags & IR_INBOUNDS ? IR_INBOUNDS : IR_NUSW | IR_WEAK);
        uint32_t rest = flags & (2 * IR_SWIFTERROR - 1) & ~(uint32_t)(IR_INBOUNDS | IR_NUSW | IR_WEAK | IR_NNEG);
        print_flag_words(pr, WORD_FLAG, leading, " ", "");
        if ((rest & IR_FAST) == IR_FAST) {
            PRINT(pr, " fast");
            rest &= ~(uint32_t)IR_FAST;
        }
        print_flag_words(pr, WORD_FLAG, rest, " ", "");
        print_flag_words(pr, WORD_FLAG, flags & (IR_NNEG | IR_ELEMENTWISE), " ", "");
    }
    if (opcode == OP_ICMP || opcode == OP_FCMP || opcode == OP_ATOMICRMW) {
        print_char(pr, ' ');
        print_word(pr, opcode == OP_ICMP ? WORD_ICMP : opcode == OP_FCMP ? WORD_FCMP : WORD_RMW, inst->predicate);
    }
}

void print_indices(Printer *pr, const IrInst *inst)
{
    if (ir_opcode(inst) != OP_EXTRACTVALUE && ir_opcode(inst) != OP_INSERTVALUE)
        return;
    for (uint32_t i = 0; i < inst->indices.count; i++) {
        PRINT(pr, ", ");
        print_number(pr, inst->indices.items[i]);
    }
}

static void print_expression(Printer *pr, const IrInst *expr)
{
    print_opcode(pr, expr);
    if (expr->flags & IR_INRANGE)
        buffer_printf(&pr->text, " inrange(%" PRId64 ", %" PRId64 ")", expr->range.low, expr->range.high);
    PRINT(pr, " (");
    if (ir_opcode(expr) == OP_GEP) {
        print_type(pr, expr->subject);
        PRINT(pr, ", ");
    }
    for (uint32_t i = 0; i < expr->operand_count; i++) {
        print_comma(pr, i);
        if (expr->flags & IR_INRANGE_INDEX && expr->range.low == i)
            PRINT(pr, "inrange ");
        print_typed_value(pr, ir_operand(expr, i));
    }
    print_indices(pr, expr);
    if (ir_opcode_is_cast(ir_opcode(expr))) {
        PRINT(pr, " to ");
        print_type(pr, expr->value.type);
    }
    print_char(pr, ')');
}

static void print_elements(Printer *pr, const IrValue *value, const char *opening, const char *closing)
{
    const IrCompound *compound = (const IrCompound *)value;
    buffer_text(&pr->text, opening);
    for (uint32_t i = 0; i < compound->count; i++) {
        print_comma(pr, i);
        print_typed_value(pr, compound->elements[i]);
    }
    buffer_text(&pr->text, closing);
}

static void print_aggregate(Printer *pr, const IrValue *value)
{
    const IrType *type = value->type;
    if (type->kind == TYPE_STRUCT)
        print_elements(pr, value, type->is_packed ? "<{ " : "{ ", type->is_packed ? " }>" : " }");
    else
        print_elements(pr, value, type->kind == TYPE_ARRAY ? "[" : "<", type->kind == TYPE_ARRAY ? "]" : ">");
}

static void print_inline_asm(Printer *pr, const IrAsm *assembly)
{
    PRINT(pr, "asm ");
    print_flag_words(pr, WORD_ASM_FLAG, assembly->flags, "", " ");
    print_quoted(pr, assembly->text);
    PRINT(pr, ", ");
    print_quoted(pr, assembly->constraints);
}

static void print_block_address(Printer *pr, const IrBlockAddress *address)
{
    PRINT(pr, "blockaddress(");
    print_value(pr, &address->function->global.value);
    PRINT(pr, ", %");
    if (address->name.size)
        print_name(pr, address->name);
    else
        print_piece(pr, PIECE_BLOCK_ADDRESS, address);
    print_char(pr, ')');
}

void print_value(Printer *pr, const IrValue *value)
{
    Bytes name;
    switch ((IrValueKind)value->kind) {
    case VALUE_INST:
    case VALUE_ARGUMENT:
        print_char(pr, '%');
        name = value->kind == VALUE_INST ? ((const IrInst *)value)->name : ((const IrArgument *)value)->name;
        return print_name_or_number(pr, name, name.size ? NULL : &pr->numbering->values[value->id]);
    case VALUE_BLOCK:
        print_char(pr, '%');
        return print_label(pr, (const IrBlock *)value);
    case VALUE_FUNCTION ... VALUE_IFUNC:
        print_char(pr, '@');
        return print_name_or_number(pr, ((const IrGlobal *)value)->name, &((const IrGlobal *)value)->number);
    case VALUE_METADATA:
        return print_md_operand(pr, &((const IrMdValue *)value)->operand);
    case VALUE_ASM:
        return print_inline_asm(pr, (const IrAsm *)value);
    case VALUE_INT:
        return print_integer(pr, (const IrNumber *)value);
    case VALUE_FLOAT:
        return print_float(pr, (const IrNumber *)value);
    case VALUE_ZERO:
        return buffer_text(&pr->text, value->type->kind == TYPE_POINTER ? "null"
                                      : value->type->kind == TYPE_TOKEN ? "none"
                                                                        : "zeroinitializer");
    case VALUE_UNDEF:
        return PRINT(pr, "undef");
    case VALUE_POISON:
        return PRINT(pr, "poison");
    case VALUE_STRING:
        print_char(pr, 'c');
        return print_quoted(pr, ((const IrString *)value)->bytes);
    case VALUE_AGGREGATE:
        return print_aggregate(pr, value);
    case VALUE_SPLAT:
    case VALUE_PTRAUTH:
        return print_elements(pr, value, value->kind == VALUE_SPLAT ? "splat (" : "ptrauth (", ")");
    case VALUE_DSO_LOCAL_EQUIVALENT:
    case VALUE_NO_CFI:
        buffer_text(&pr->text, value->kind == VALUE_NO_CFI ? "no_cfi " : "dso_local_equivalent ");
        return print_value(pr, ir_const_part(value, 0));
    case VALUE_BLOCK_ADDRESS:
        return print_block_address(pr, (const IrBlockAddress *)value);
    case VALUE_EXPR:
        return print_expression(pr, (const IrInst *)value);
    }
}

void print_typed_value(Printer *pr, const IrValue *value)
{
    print_type(pr, value->type);
    print_char(pr, ' ');
    print_value(pr, value);
}

void ir_value_text(const IrValue *value, const IrNumbering *numbering, Buffer *out)
{
    Printer pr = {.text = *out, .numbering = numbering};
    print_value(&pr, value);
    *out = pr.text;
}
