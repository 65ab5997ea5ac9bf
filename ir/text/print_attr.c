#include "ir/text/named_bits.h"
#include "ir/text/printer.h"

static void print_number_argument(Printer *pr, const Attr *attr, bool in_group)
{
    if (attr->kind == ATTR_DEAD_ON_RETURN && attr->number == ATTR_WHOLE_OBJECT)
        return;
    bool is_alignment = attr->kind == ATTR_ALIGN || attr->kind == ATTR_ALIGNSTACK;
    char opening = in_group && is_alignment ? '=' : attr->kind == ATTR_ALIGN ? ' ' : '(';
    print_char(pr, opening);
    print_number(pr, attr->number);
    if (opening == '(')
        print_char(pr, ')');
}

static void print_memory(Buffer *out, uint64_t memory)
{
    IrAccess usual = memory_access(memory, MEMORY_OTHER);
    size_t start = out->size;
    if (usual || !memory)
        named_bits_print(access_words, usual, "", out);
    for (const NamedBits *location = memory_location_words; location->name.size; location++) {
        if (memory_access(memory, location->value) == usual)
            continue;
        buffer_text(out, out->size > start ? ", " : "");
        buffer_bytes(out, location->name);
        BUFFER_LITERAL(out, ": ");
        named_bits_print(access_words, memory_access(memory, location->value), "", out);
    }
}

static void print_captures(Buffer *out, uint64_t number)
{
    uint64_t result = number & CAPTURE_ALL, elsewhere = number >> CAPTURE_BITS;
    if (elsewhere || elsewhere == result)
        named_bits_print(capture_words, elsewhere, ", ", out);
    if (elsewhere != result) {
        buffer_text(out, elsewhere ? ", ret: " : "ret: ");
        named_bits_print(capture_words, result, ", ", out);
    }
}

static void print_denormal_mode(Buffer *out, uint64_t mode)
{
    uint64_t results = mode & DENORMALS_DYNAMIC, operands = mode >> DENORMALS_BITS;
    named_bits_print(denormal_words, results, "", out);
    if (operands != results) {
        buffer_char(out, '|');
        named_bits_print(denormal_words, operands, "", out);
    }
}

static void print_denormals(Buffer *out, uint64_t number)
{
    uint64_t usual = number & DENORMAL_MODE_MASK, of_float = number >> DENORMAL_MODE_BITS;
    if (usual || !of_float)
        print_denormal_mode(out, usual);
    if (of_float != usual) {
        buffer_text(out, usual ? ", float: " : "float: ");
        print_denormal_mode(out, of_float);
    }
}

static void print_bits(Buffer *out, AttrKind kind, uint64_t number)
{
    switch (kind) {
    case ATTR_ALLOCKIND:
        buffer_char(out, '"');
        if (number)
            named_bits_print(allocation_kind_words, number, ",", out);
        return buffer_char(out, '"');
    case ATTR_CAPTURES:
        return print_captures(out, number);
    case ATTR_DENORMAL_FPENV:
        return print_denormals(out, number);
    case ATTR_MEMORY:
        return print_memory(out, number);
    case ATTR_NOFPCLASS:
        return named_bits_print(float_class_words, number, " ", out);
    case ATTR_UWTABLE:
        return named_bits_print(unwind_table_words, number, "", out);
    default:
        buffer_decimal(out, number >> ATTR_PAIR_SHIFT);
        if (kind != ATTR_ALLOCSIZE || (uint32_t)number != UINT32_MAX)
            buffer_printf(out, ",%u", (uint32_t)number);
    }
}

/* Unlike a constant, a bound of one bit is a number. */
static void print_bound(Printer *pr, const IrValue *bound)
{
    if (bound->type->width == 1)
        buffer_signed_decimal(&pr->text, ir_int_signed(bound));
    else
        print_value(pr, bound);
}

static void print_bounds(Printer *pr, const Attr *attr)
{
    bool is_list = attr->kind != ATTR_RANGE;
    if (!is_list) {
        print_type(pr, attr->bounds->type->element);
        print_char(pr, ' ');
    }
    for (uint32_t i = 0; i < ir_const_part_count(attr->bounds); i++) {
        print_comma(pr, i);
        if (is_list && i % 2 == 0)
            print_char(pr, '(');
        print_bound(pr, ir_const_part(attr->bounds, i));
        if (is_list && i % 2 == 1)
            print_char(pr, ')');
    }
}

static void print_attr(Printer *pr, const Attr *attr, bool in_group)
{
    if (attr->kind == ATTR_STRING) {
        print_quoted(pr, attr->key);
        if (attr->text.size) {
            print_char(pr, '=');
            print_quoted(pr, attr->text);
        }
        return;
    }
    buffer_bytes(&pr->text, attr->kind == ATTR_UNKNOWN ? attr->key : bytes_of(attr_name(attr->kind)));
    AttrArgument argument = attr_argument(attr->kind);
    bool has_bits = argument == ATTR_TAKES_BITS && (attr->kind != ATTR_UWTABLE || attr->number != UNWIND_ASYNC);
    if (argument == ATTR_TAKES_NUMBER) {
        print_number_argument(pr, attr, in_group);
    } else if (has_bits || attr->type || attr->bounds || attr->text.size) {
        print_char(pr, '(');
        if (has_bits)
            print_bits(&pr->text, attr->kind, attr->number);
        else if (attr->type)
            print_type(pr, attr->type);
        else if (attr->bounds)
            print_bounds(pr, attr);
        else
            buffer_bytes(&pr->text, attr->text);
        print_char(pr, ')');
    }
}

void print_attrs(Printer *pr, const AttrSet *set, bool in_group)
{
    for (uint32_t i = 0; set && i < set->count; i++) {
        print_char(pr, ' ');
        print_attr(pr, &set->items[i], in_group);
    }
}

void print_attr_group_reference(Printer *pr, const AttrSet *set)
{
    if (!set)
        return;
    PRINT(pr, " #");
    uint32_t group = __atomic_load_n(&set->group, __ATOMIC_RELAXED);
    if (group == IR_NO_NUMBER)
        print_piece(pr, PIECE_ATTR_GROUP, set);
    else
        print_number(pr, group);
}

static bool release_names(const Release *release, uint32_t convention)
{
    enum { PRESERVE_NONE = 21 };
    return convention == PRESERVE_NONE ? release->names_preserve_none : convention <= release->last_named_convention;
}

void print_convention(Printer *pr, uint32_t convention)
{
    if (convention == 0)
        return;
    print_char(pr, ' ');
    bool has_name = !pr->module || release_names(&pr->module->release, convention);
    if (has_name && word_spelling(WORD_CONVENTION, convention))
        print_word(pr, WORD_CONVENTION, convention);
    else if (has_name && convention >= FIRST_VLS_CONVENTION && convention <= LAST_VLS_CONVENTION)
        buffer_printf(&pr->text, "riscv_vls_cc(%d)", SMALLEST_VLS_WIDTH << (convention - FIRST_VLS_CONVENTION));
    else
        buffer_printf(&pr->text, "cc %u", convention);
}
