#include "ir/text/printer.h"

void print_address_space(Printer *pr, uint32_t space, uint32_t implied)
{
    if (space || implied)
        buffer_printf(&pr->text, " addrspace(%u)", space);
}

static void print_members(Printer *pr, const IrType *type)
{
    for (uint32_t i = 0; i < type->member_count; i++) {
        print_comma(pr, i);
        print_type(pr, type->members[i]);
    }
}

void print_struct_body(Printer *pr, const IrType *type)
{
    if (type->is_opaque) {
        PRINT(pr, "opaque");
        return;
    }
    buffer_text(&pr->text, type->is_packed ? "<{" : "{");
    if (type->member_count) {
        print_char(pr, ' ');
        print_members(pr, type);
        print_char(pr, ' ');
    }
    buffer_text(&pr->text, type->is_packed ? "}>" : "}");
}

static void print_struct(Printer *pr, const IrType *type)
{
    if (!type->is_identified)
        return print_struct_body(pr, type);
    print_char(pr, '%');
    if (type->name.size)
        print_name(pr, type->name);
    else
        print_number(pr, type->number);
}

static void print_pointer(Printer *pr, const IrType *type)
{
    if (type->element)
        print_type(pr, type->element);
    else
        PRINT(pr, "ptr");
    print_address_space(pr, type->address_space, 0);
    if (type->element)
        print_char(pr, '*');
}

static void print_sequence(Printer *pr, const IrType *type)
{
    print_char(pr, type->kind == TYPE_VECTOR ? '<' : '[');
    if (type->is_scalable)
        PRINT(pr, "vscale x ");
    print_number(pr, type->length);
    PRINT(pr, " x ");
    print_type(pr, type->element);
    print_char(pr, type->kind == TYPE_VECTOR ? '>' : ']');
}

static void print_function_type(Printer *pr, const IrType *type)
{
    print_type(pr, type->element);
    PRINT(pr, " (");
    print_members(pr, type);
    if (type->is_vararg) {
        print_comma(pr, type->member_count);
        PRINT(pr, "...");
    }
    print_char(pr, ')');
}

static void print_target_type(Printer *pr, const IrType *type)
{
    PRINT(pr, "target(");
    print_quoted(pr, type->name);
    print_comma(pr, type->member_count);
    print_members(pr, type);
    for (uint32_t i = 0; i < type->integer_count; i++)
        buffer_printf(&pr->text, ", %u", type->integers[i]);
    print_char(pr, ')');
}

void print_type(Printer *pr, const IrType *type)
{
    switch (type->kind) {
    case TYPE_INT:
        print_char(pr, type->is_byte ? 'b' : 'i');
        return print_number(pr, type->width);
    case TYPE_POINTER:
        return print_pointer(pr, type);
    case TYPE_VECTOR:
    case TYPE_ARRAY:
        return print_sequence(pr, type);
    case TYPE_STRUCT:
        return print_struct(pr, type);
    case TYPE_FUNCTION:
        return print_function_type(pr, type);
    case TYPE_TARGET:
        return print_target_type(pr, type);
    default:
        return print_word(pr, WORD_TYPE, type->kind);
    }
}

void ir_type_text(const IrType *type, Buffer *out)
{
    Printer pr = {.text = *out};
    print_type(&pr, type);
    *out = pr.text;
}
