/* Metadata. Every node gets its copy when it is first met and its content later, so cycles and depth need no care.
 * What the source's own object file will describe in full is cut short. */
#include "lto/import/mapper.h"

#include "ir/dwarf.h"

#include <stdlib.h>

/* An address in debug info must not name a symbol that its module keeps to itself. */
static bool hides_a_local(const ValueMapper *mapper, const IrValue *constant)
{
    if (pointer_map_get(&mapper->constants, constant))
        return false;
    if (ir_as_global(constant))
        return ir_linkage_is_local(ir_as_global(constant)->linkage);
    for (uint32_t i = 0; i < ir_const_part_count(constant); i++)
        if (hides_a_local(mapper, ir_const_part(constant, i)))
            return true;
    return false;
}

/* Whether the copy of a function that an alias becomes needs a node of its own. */
static bool belongs_to_function(const ValueMapper *mapper, const MdNode *node)
{
    switch (md_content(node)->kind) {
    case MD_TUPLE:
    case DI_LOCATION:
    case DI_ASSIGN_ID:
        return true;
    case DI_SUBPROGRAM:
        return node == mapper->private_subprogram;
    case DI_LEXICAL_BLOCK:
    case DI_LEXICAL_BLOCK_FILE:
    case DI_LOCAL_VARIABLE:
    case DI_LABEL:
    case DI_IMPORTED_ENTITY:
        return ir_scope_subprogram(md_as_node(md_get(node, KEY_SCOPE))) == mapper->private_subprogram;
    default:
        return false;
    }
}

static Bytes identifier_of(const MdNode *node)
{
    return md_is(node, DI_COMPOSITE_TYPE) ? md_as_text(md_get(node, KEY_IDENTIFIER)) : BYTES("");
}

static MdNode *map_node(ValueMapper *mapper, const MdNode *original, bool may_be_private)
{
    bool is_private = may_be_private && belongs_to_function(mapper, original);
    MapValue *slot =
        int_map_put(&mapper->arena, is_private ? &mapper->private_nodes : &mapper->nodes, (uintptr_t)original, NULL);
    if (slot->pointer)
        return slot->pointer;
    Importer *importer = mapper->importer;
    Bytes identifier = identifier_of(original);
    if (identifier.size && (slot->pointer = bytes_map_get(&importer->composites, identifier)))
        return slot->pointer;
    slot->pointer = md_reserve(mapper->module);
    if (identifier.size)
        bytes_map_put(&importer->arena, &importer->composites, arena_bytes(&importer->arena, identifier), NULL)
            ->pointer = slot->pointer;
    ARRAY_PUSH(&mapper->arena, &mapper->unfilled_nodes, (UnfilledNode){original, slot->pointer, is_private});
    return slot->pointer;
}

static MdField map_field(ValueMapper *mapper, MdField field, bool may_be_private)
{
    if (field.kind == MD_NODE)
        field.node = map_node(mapper, field.node, may_be_private);
    else if (field.kind == MD_VALUE && hides_a_local(mapper, field.value))
        field = md_keyed(field.key, md_node_field(NULL));
    else if (field.kind == MD_VALUE || field.kind == MD_WIDE)
        field.value = mapper_constant(mapper, field.value);
    return field;
}

MdField mapper_field(ValueMapper *mapper, MdField field)
{
    if (field.kind == MD_STRING)
        field.text = ir_module_keep(mapper->module, md_as_text(field)).data;
    return map_field(mapper, field, mapper->private_subprogram);
}

/* A type that the one definition rule identifies needs only a declaration here. */
static bool becomes_declaration(const MdNode *node)
{
    uint64_t tag = md_as_number(md_get(node, KEY_TAG));
    return identifier_of(node).size && (tag == DW_TAG_STRUCTURE_TYPE || tag == DW_TAG_CLASS_TYPE ||
                                        tag == DW_TAG_UNION_TYPE || tag == DW_TAG_ENUMERATION_TYPE);
}

static bool declaration_keeps(const MdNode *node, MdKey key)
{
    /* A name without its template arguments has to be completed from the parameters. */
    Bytes name = md_as_text(md_get(node, KEY_NAME));
    if (key == KEY_TEMPLATE_PARAMS)
        return name.size && (!bytes_contains(name, BYTES("<")) || bytes_starts_with(name, BYTES("_STN|")));
    return key == KEY_TAG || key == KEY_NAME || key == KEY_SCOPE || key == KEY_FILE || key == KEY_LINE ||
           key == KEY_SIZE || key == KEY_ALIGN || key == KEY_RUNTIME_LANG || key == KEY_IDENTIFIER;
}

static MdField declaration_flags(const MdNode *node)
{
    return md_keyed(KEY_FLAGS, md_number_field(md_as_number(md_get(node, KEY_FLAGS)) | DI_FLAG_FORWARD_DECLARATION));
}

static bool is_unit_list(MdKey key)
{
    return key == KEY_ENUMS || key == KEY_RETAINED_TYPES || key == KEY_GLOBALS || key == KEY_IMPORTS ||
           key == KEY_MACROS;
}

void mapper_fill_nodes(ValueMapper *mapper)
{
    ARRAY(MdField) fields = {0};
    while (mapper->unfilled_nodes.count) {
        UnfilledNode next = ARRAY_POP(&mapper->unfilled_nodes);
        const MdContent *content = md_content(next.original);
        bool declares = content->kind == DI_COMPOSITE_TYPE && becomes_declaration(next.original);
        fields.count = 0;
        for (uint32_t i = 0; i < content->count; i++) {
            MdField field = content->fields[i];
            if (declares ? declaration_keeps(next.original, field.key)
                         : content->kind != DI_COMPILE_UNIT || !is_unit_list(field.key))
                ARRAY_PUSH(NULL, &fields, map_field(mapper, field, next.is_private));
        }
        if (declares)
            ARRAY_PUSH(NULL, &fields, declaration_flags(next.original));
        md_define(mapper->module, next.copy, content->kind, content->distinct, fields.items, (uint32_t)fields.count);
    }
    free(fields.items);
}
