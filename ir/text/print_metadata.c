#include "ir/text/dwarf_words.h"
#include "ir/text/printer.h"

#include <ctype.h>

/* A field that may hold any metadata needs a "!" before a string; one that holds only strings refuses it. */
static bool holds_only_strings(MdNodeKind kind, MdKey key)
{
    switch (key) {
    case KEY_VALUE:
        return kind == DI_MACRO;
    case KEY_NONE:
    case KEY_EXTRA_DATA:
    case KEY_BASE_TYPE:
    case KEY_SCOPE:
    case KEY_TYPE:
    case KEY_SPECIFICATION:
        return false;
    default:
        return true;
    }
}

static void print_field(Printer *pr, MdNodeKind owner, MdField field);

/* A copy of fixed size is faster than an exact one; the surplus is not kept. */
static void print_key(Printer *pr, MdKey key)
{
    static const struct {
        char text[39];
        uint8_t size;
    } keys[KEY_LIMIT] = {
#define MD_KEY_KIND(constant, spelling) [KEY_##constant] = {spelling ": ", sizeof(spelling) + 1},
#include "ir/metadata.def"
    };
    memcpy(buffer_reserve(&pr->text, sizeof keys[key]), &keys[key], sizeof keys[key]);
    pr->text.size += keys[key].size;
}

static void print_fields(Printer *pr, const MdContent *content)
{
    for (uint32_t i = 0; i < content->count; i++) {
        MdField field = content->fields[i];
        print_comma(pr, i);
        print_key(pr, field.key);
        if (field.key == KEY_OPERANDS && md_is(md_as_node(field), MD_TUPLE)) {
            print_char(pr, '{');
            print_fields(pr, md_content(field.node));
            print_char(pr, '}');
        } else {
            print_field(pr, content->kind, field);
        }
    }
}

void print_node_content(Printer *pr, const MdContent *content)
{
    if (content->distinct)
        PRINT(pr, "distinct ");
    print_char(pr, '!');
    if (content->kind != MD_TUPLE)
        buffer_text(&pr->text, md_node_kind_name(content->kind));
    print_char(pr, content->kind == MD_TUPLE ? '{' : '(');
    if (content->kind == DI_EXPRESSION)
        dwarf_expression_print(content, &pr->module->dialect, &pr->text);
    else
        print_fields(pr, content);
    print_char(pr, content->kind == MD_TUPLE ? '}' : ')');
}

void print_node_reference(Printer *pr, const MdNode *node)
{
    if (!node)
        return PRINT(pr, "null");
    uint32_t number = __atomic_load_n(&node->number, __ATOMIC_RELAXED);
    if (number == IR_NO_NUMBER && md_is(node, DI_EXPRESSION) && !md_content(node)->distinct)
        return print_node_content(pr, md_content(node));
    print_char(pr, '!');
    if (number == IR_NO_NUMBER)
        print_piece(pr, PIECE_NODE, node);
    else
        print_number(pr, number);
}

static void print_field(Printer *pr, MdNodeKind owner, MdField field)
{
    switch ((MdFieldKind)field.kind) {
    case MD_NULL:
        return PRINT(pr, "null");
    case MD_NODE:
        return print_node_reference(pr, field.node);
    case MD_STRING:
        if (!holds_only_strings(owner, field.key))
            print_char(pr, '!');
        return print_quoted(pr, md_as_text(field));
    case MD_VALUE:
        return pr->globals_changed && ir_names_removed_global(field.value) ? PRINT(pr, "null")
                                                                           : print_typed_value(pr, field.value);
    case MD_UNSIGNED:
        return dwarf_words_for(field.key)
                   ? dwarf_word_print(dwarf_words_for(field.key), field.number, &pr->module->dialect, &pr->text)
                   : print_number(pr, field.number);
    case MD_SIGNED:
        return buffer_signed_decimal(&pr->text, (int64_t)field.number);
    case MD_BOOL:
        return field.number ? PRINT(pr, "true") : PRINT(pr, "false");
    case MD_WIDE:
        return print_value(pr, field.value);
    }
}

void print_md_operand(Printer *pr, const IrMdOperand *operand)
{
    if (!operand->is_list && operand->count == 0)
        return operand->field.kind == MD_NULL ? PRINT(pr, "!{}")
                                              : print_field(pr, MD_TUPLE, md_keyed(KEY_NONE, operand->field));
    if (operand->is_list)
        PRINT(pr, "!DIArgList(");
    for (uint32_t i = 0; i < operand->count; i++) {
        const IrValue *value = operand->values[i].value;
        print_comma(pr, i);
        print_typed_value(pr, pr->globals_changed && ir_names_removed_global(value)
                                  ? ir_const_poison(pr->module, value->type)
                                  : value);
    }
    if (operand->is_list)
        print_char(pr, ')');
}

void print_md_name(Printer *pr, Bytes name)
{
    print_char(pr, '!');
    for (size_t i = 0; i < name.size; i++) {
        unsigned char c = (unsigned char)name.data[i];
        if (c < 128 && (isalpha(c) || c == '.' || c == '_' || c == '-' || c == '$' || (i > 0 && isdigit(c))))
            print_char(pr, (char)c);
        else
            buffer_printf(&pr->text, "\\%02X", c);
    }
}

void print_attachments(Printer *pr, const MdAttachment *list, const char *separator)
{
    for (; list; list = list->next) {
        buffer_text(&pr->text, separator);
        print_md_name(pr, md_attachment_name(list));
        print_char(pr, ' ');
        print_node_reference(pr, list->node);
    }
}
