#include "ir/text/printer.h"

static void print_number_argument(Printer *pr, const Attr *attr, bool in_group)
{
    bool is_alignment = attr->kind == ATTR_ALIGN || attr->kind == ATTR_ALIGNSTACK;
    char opening = in_group && is_alignment ? '=' : attr->kind == ATTR_ALIGN ? ' ' : '(';
    print_char(pr, opening);
    print_number(pr, attr->number);
    if (opening == '(')
        print_char(pr, ')');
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
    if (attr_argument(attr->kind) == ATTR_TAKES_NUMBER) {
        print_number_argument(pr, attr, in_group);
    } else if (attr->type || attr->text.size) {
        print_char(pr, '(');
        if (attr->type)
            print_type(pr, attr->type);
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
