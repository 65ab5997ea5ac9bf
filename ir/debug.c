#include "ir/debug.h"

#include "ir/module.h"

void ir_md_operand_init(IrFunction *function, IrMdOperand *operand, IrValue *const *values, uint32_t count,
                        bool is_list)
{
    *operand = (IrMdOperand){.values = ARENA_ARRAY(&function->arena, IrUse, count), .count = count, .is_list = is_list};
    for (uint32_t i = 0; i < count; i++)
        ir_use_init(&operand->values[i], NULL, values[i]);
}

IrMdValue *ir_md_value_create(IrFunction *function)
{
    IrMdValue *wrapper = ARENA_NEW(&function->arena, IrMdValue);
    wrapper->value = (IrValue){.kind = VALUE_METADATA, .type = ir_type_simple(function->global.module, TYPE_METADATA)};
    return wrapper;
}

IrLocation ir_location(const MdNode *node)
{
    IrLocation location = {0};
    const MdContent *content = node ? md_content(node) : NULL;
    for (uint32_t i = 0; content && i < content->count; i++) {
        MdField field = content->fields[i];
        switch (field.key) {
        case KEY_LINE:
            location.line = (uint32_t)md_as_number(field);
            break;
        case KEY_COLUMN:
            location.column = (uint32_t)md_as_number(field);
            break;
        case KEY_SCOPE:
            location.scope = md_as_node(field);
            break;
        case KEY_INLINED_AT:
            location.inlined_at = md_as_node(field);
            break;
        case KEY_IS_IMPLICIT_CODE:
            location.is_implicit = md_as_number(field) != 0;
            break;
        case KEY_ATOM_GROUP:
            location.atom_group = md_as_number(field);
            break;
        case KEY_ATOM_RANK:
            location.atom_rank = (uint8_t)md_as_number(field);
            break;
        default:
            break;
        }
    }
    return location;
}

MdNode *ir_location_node(IrModule *module, IrLocation location, bool distinct)
{
    MdField fields[7];
    uint32_t count = 0;
    fields[count++] = md_keyed(KEY_LINE, md_number_field(location.line));
    if (location.column)
        fields[count++] = md_keyed(KEY_COLUMN, md_number_field(location.column));
    fields[count++] = md_keyed(KEY_SCOPE, md_node_field(location.scope));
    if (location.inlined_at)
        fields[count++] = md_keyed(KEY_INLINED_AT, md_node_field(location.inlined_at));
    if (location.is_implicit)
        fields[count++] = md_keyed(KEY_IS_IMPLICIT_CODE, md_bool_field(true));
    if (location.atom_group)
        fields[count++] = md_keyed(KEY_ATOM_GROUP, md_number_field(location.atom_group));
    if (location.atom_rank)
        fields[count++] = md_keyed(KEY_ATOM_RANK, md_number_field(location.atom_rank));
    return (distinct ? md_distinct : md_uniqued)(module, DI_LOCATION, fields, count);
}

MdNode *ir_scope_subprogram(const MdNode *scope)
{
    /* Damaged input can make a cycle, which is found by checking against a scope that is remembered ever more rarely.
     */
    const MdNode *remembered = NULL;
    for (size_t steps = 1; md_is(scope, DI_LEXICAL_BLOCK) || md_is(scope, DI_LEXICAL_BLOCK_FILE); steps++) {
        if (scope == remembered)
            return NULL;
        if ((steps & (steps - 1)) == 0)
            remembered = scope;
        scope = md_as_node(md_get(scope, KEY_SCOPE));
    }
    return md_is(scope, DI_SUBPROGRAM) ? (MdNode *)scope : NULL;
}

uint32_t ir_location_discriminator(const MdNode *location)
{
    const MdNode *scope = md_as_node(md_get(location, KEY_SCOPE));
    return md_is(scope, DI_LEXICAL_BLOCK_FILE) ? (uint32_t)md_as_number(md_get(scope, KEY_DISCRIMINATOR)) : 0;
}

Bytes ir_subprogram_symbol(const MdNode *subprogram)
{
    Bytes name = md_as_text(md_get(subprogram, KEY_LINKAGE_NAME));
    return name.size ? name : md_as_text(md_get(subprogram, KEY_NAME));
}

Bytes ir_scope_filename(const MdNode *scope)
{
    return md_as_text(md_get(md_is(scope, DI_FILE) ? scope : md_as_node(md_get(scope, KEY_FILE)), KEY_FILENAME));
}
