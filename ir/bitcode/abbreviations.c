/* How the frequent records are packed. Any reader takes any abbreviation, so these affect only size and speed; a record
 * that fits none is written without one. */
#include "ir/bitcode/module_draft.h"

#include "ir/bitcode/node_layout.h"

/* Widths that depend on the module. */
enum { TYPE_WIDTH = 64, VALUE_WIDTH, METADATA_WIDTH };

/* A body's own values and metadata are numbered after the module's. */
enum { USUAL_LOCALS = 256, MOST_FIELDS = 24 };

/* clang-format off */
#define FIXED(width) {BIT_FIXED, width}
#define VBR(width) {BIT_VBR, width}
#define LIST {BIT_ARRAY, 0}
#define CHAR6 {BIT_CHAR6, 0}
#define TYPE FIXED(TYPE_WIDTH)
#define VALUE FIXED(VALUE_WIDTH)
#define NODE FIXED(METADATA_WIDTH)
#define NEAR VBR(6) /* a relative value or a block */
#define BIT FIXED(1)
#define RARE VBR(3)

static const struct {
    uint8_t block, code;
    struct {
        uint8_t encoding, width;
    } fields[MOST_FIELDS];
} rows[] = {
    {BLOCK_MODULE, BC_MODULE_COMDAT, {VBR(11), VBR(8), FIXED(3)}},
    {BLOCK_MODULE, BC_MODULE_VARIABLE, {VBR(11), VBR(8), TYPE, VBR(4), VALUE, FIXED(5), VBR(4), LIST, RARE}},
    {BLOCK_MODULE, BC_MODULE_FUNCTION, {VBR(11), VBR(8), TYPE, RARE, BIT, FIXED(5), VBR(7), LIST, RARE}},
    {BLOCK_MODULE, BC_MODULE_SOURCE_FILENAME, {LIST, FIXED(8)}},

    {BLOCK_TYPES, BC_TYPE_POINTER, {TYPE, RARE}},
    {BLOCK_TYPES, BC_TYPE_ARRAY, {VBR(8), TYPE}},
    {BLOCK_TYPES, BC_TYPE_FUNCTION, {BIT, LIST, TYPE}},
    {BLOCK_TYPES, BC_TYPE_STRUCT_ANON, {BIT, LIST, TYPE}},
    {BLOCK_TYPES, BC_TYPE_STRUCT_NAMED, {BIT, LIST, TYPE}},
    {BLOCK_TYPES, BC_TYPE_STRUCT_NAME, {LIST, CHAR6}},
    {BLOCK_TYPES, BC_TYPE_STRUCT_NAME, {LIST, FIXED(7)}},
    {BLOCK_TYPES, BC_TYPE_STRUCT_NAME, {LIST, FIXED(8)}},

    {BLOCK_CONSTANTS, BC_CONST_SETTYPE, {TYPE}},
    {BLOCK_CONSTANTS, BC_CONST_NULL, {{0}}},
    {BLOCK_CONSTANTS, BC_CONST_INTEGER, {VBR(8)}},
    {BLOCK_CONSTANTS, BC_CONST_CAST, {FIXED(4), TYPE, VALUE}},
    {BLOCK_CONSTANTS, BC_CONST_AGGREGATE, {LIST, VALUE}},
    {BLOCK_CONSTANTS, BC_CONST_STRING, {LIST, FIXED(8)}},
    {BLOCK_CONSTANTS, BC_CONST_CSTRING, {LIST, CHAR6}},
    {BLOCK_CONSTANTS, BC_CONST_CSTRING, {LIST, FIXED(7)}},
    {BLOCK_CONSTANTS, BC_CONST_CSTRING, {LIST, FIXED(8)}},

    {BLOCK_VALUE_NAMES, BC_NAME_VALUE, {VBR(8), LIST, CHAR6}},
    {BLOCK_VALUE_NAMES, BC_NAME_VALUE, {VBR(8), LIST, FIXED(8)}},
    {BLOCK_VALUE_NAMES, BC_NAME_BLOCK, {VBR(8), LIST, CHAR6}},
    {BLOCK_VALUE_NAMES, BC_NAME_BLOCK, {VBR(8), LIST, FIXED(8)}},

    {BLOCK_ATTACHMENTS, BC_MD_ATTACHMENT, {VBR(7), VBR(4), NODE}},
    {BLOCK_ATTACHMENTS, BC_MD_ATTACHMENT, {VBR(4), NODE, VBR(4), NODE}},
    {BLOCK_ATTACHMENTS, BC_MD_ATTACHMENT, {VBR(7), VBR(4), NODE, VBR(4), NODE}},
    {BLOCK_ATTACHMENTS, BC_MD_ATTACHMENT, {VBR(7), VBR(4), NODE, VBR(4), NODE, VBR(4), NODE}},

    {BLOCK_FUNCTION, BC_BODY_LOAD, {NEAR, TYPE, VBR(4), BIT}},
    {BLOCK_FUNCTION, BC_BODY_STORE, {NEAR, NEAR, VBR(4), BIT}},
    {BLOCK_FUNCTION, BC_BODY_ALLOCA, {TYPE, TYPE, VALUE, FIXED(7)}},
    {BLOCK_FUNCTION, BC_BODY_GEP, {FIXED(3), TYPE, LIST, NEAR}},
    {BLOCK_FUNCTION, BC_BODY_BINOP, {NEAR, NEAR, FIXED(4)}},
    {BLOCK_FUNCTION, BC_BODY_BINOP, {NEAR, NEAR, FIXED(4), RARE}},
    {BLOCK_FUNCTION, BC_BODY_CAST, {NEAR, TYPE, FIXED(4)}},
    {BLOCK_FUNCTION, BC_BODY_CAST, {NEAR, TYPE, FIXED(4), RARE}},
    {BLOCK_FUNCTION, BC_BODY_CMP, {NEAR, NEAR, FIXED(6)}},
    {BLOCK_FUNCTION, BC_BODY_PHI, {TYPE, LIST, NEAR}},
    {BLOCK_FUNCTION, BC_BODY_EXTRACTVAL, {NEAR, RARE}},
    {BLOCK_FUNCTION, BC_BODY_CALL, {VBR(7), FIXED(16), TYPE, VBR(8), LIST, NEAR}},
    {BLOCK_FUNCTION, BC_BODY_INVOKE, {VBR(7), FIXED(14), NEAR, NEAR, TYPE, VBR(8), LIST, NEAR}},
    {BLOCK_FUNCTION, BC_BODY_BR, {NEAR}},
    {BLOCK_FUNCTION, BC_BODY_BR, {NEAR, NEAR, NEAR}},
    {BLOCK_FUNCTION, BC_BODY_RET, {{0}}},
    {BLOCK_FUNCTION, BC_BODY_RET, {NEAR}},
    {BLOCK_FUNCTION, BC_BODY_UNREACHABLE, {{0}}},
    {BLOCK_FUNCTION, BC_BODY_DEBUG_LOC_AGAIN, {{0}}},
    {BLOCK_FUNCTION, BC_BODY_DEBUG_LOC, {VBR(8), VBR(7), NODE, BIT, BIT}},
    {BLOCK_FUNCTION, BC_BODY_DEBUG_LOC, {VBR(8), VBR(7), NODE, NODE, BIT}},
    {BLOCK_FUNCTION, BC_BODY_DEBUG_LOC, {VBR(8), VBR(7), NODE, BIT, BIT, VBR(4), FIXED(2)}},
    {BLOCK_FUNCTION, BC_BODY_DEBUG_LOC, {VBR(8), VBR(7), NODE, NODE, BIT, VBR(4), FIXED(2)}},
    {BLOCK_FUNCTION, BC_BODY_DEBUG_RECORD_VALUE_SIMPLE, {NODE, NODE, NODE, NEAR}},
    {BLOCK_FUNCTION, BC_BODY_DEBUG_RECORD_VALUE, {NODE, NODE, NODE, NODE}},
    {BLOCK_FUNCTION, BC_BODY_DEBUG_RECORD_DECLARE, {NODE, NODE, NODE, NODE}},
    {BLOCK_FUNCTION, BC_BODY_DEBUG_RECORD_ASSIGN, {LIST, NODE}},

    {BLOCK_METADATA, BC_MD_STRINGS, {VBR(6), VBR(6), {BIT_BLOB, 0}}},
    {BLOCK_METADATA, BC_MD_INDEX_OFFSET, {FIXED(32), FIXED(32)}},
    {BLOCK_METADATA, BC_MD_INDEX, {LIST, VBR(9)}},
    {BLOCK_METADATA, BC_MD_VALUE, {TYPE, VALUE}},
    {BLOCK_METADATA, BC_MD_NODE, {LIST, NODE}},
    {BLOCK_METADATA, BC_MD_DISTINCT_NODE, {LIST, NODE}},
};
/* clang-format on */

/* These get their abbreviations from their layouts, if the module has debug info. */
static const uint8_t frequent_nodes[] = {
    BC_MD_LOCATION,        BC_MD_DERIVED_TYPE,  BC_MD_COMPOSITE_TYPE,     BC_MD_SUBROUTINE_TYPE, BC_MD_SUBPROGRAM,
    BC_MD_LOCAL_VAR,       BC_MD_LEXICAL_BLOCK, BC_MD_LEXICAL_BLOCK_FILE, BC_MD_TEMPLATE_TYPE,   BC_MD_TEMPLATE_VALUE,
    BC_MD_IMPORTED_ENTITY, BC_MD_GLOBAL_VAR,    BC_MD_GLOBAL_VAR_EXPR,    BC_MD_NAMESPACE,       BC_MD_ASSIGN_ID,
};

static BitField field_for(const ModuleDraft *m, uint32_t encoding, uint32_t width)
{
    if (width < TYPE_WIDTH)
        return (BitField){encoding, width};
    uint64_t count = width == TYPE_WIDTH
                         ? m->type_count
                         : (uint64_t)(width == VALUE_WIDTH ? m->value_count : m->metadata_count) + USUAL_LOCALS;
    return (BitField){encoding, MIN(64U - (uint32_t)__builtin_clzll(count | 1), 32U)};
}

/* A reference that is usually set has a fixed width, which is the quickest to write and read. */
static BitField field_of_node(const ModuleDraft *m, const FieldLayout *field)
{
    switch (field->key) {
    case KEY_NAME:
    case KEY_LINKAGE_NAME:
    case KEY_SCOPE:
    case KEY_FILE:
    case KEY_TYPE:
    case KEY_TYPES:
    case KEY_BASE_TYPE:
    case KEY_ELEMENTS:
    case KEY_ENTITY:
    case KEY_VAR:
    case KEY_EXPR:
        return field_for(m, BIT_FIXED, METADATA_WIDTH);
    case KEY_TAG:
    case KEY_LINE:
    case KEY_SCOPE_LINE:
    case KEY_COLUMN:
        return (BitField){BIT_VBR, 8};
    default:
        return (BitField){BIT_VBR, field->form == FIELD_BOOL ? 2 : 5};
    }
}

static void add_node_abbreviation(ModuleDraft *m, uint32_t code)
{
    const NodeLayout *layout = node_layout(code);
    uint32_t count = node_operand_count(layout, &m->d.module->dialect);
    BitField *fields = ARENA_ARRAY(m->d.arena, BitField, 1 + count), *operands = fields + 1;
    fields[0] = (BitField){BIT_LITERAL, code};
    for (uint32_t i = 0; i < count; i++)
        operands[i] = (BitField){BIT_FIXED, 32 - (uint32_t)__builtin_clz(layout->header_bits)};
    for (uint32_t i = 0; i < layout->field_count; i++)
        if (layout->fields[i].operand && layout->fields[i].operand < count)
            operands[layout->fields[i].operand] = field_of_node(m, &layout->fields[i]);
    bit_catalog_add(&m->catalogs[BLOCK_METADATA], fields, 1 + count);
}

void choose_abbreviations(ModuleDraft *m)
{
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        BitField fields[1 + MOST_FIELDS] = {{BIT_LITERAL, rows[i].code}};
        uint32_t count = 1;
        for (; rows[i].fields[count - 1].encoding; count++)
            fields[count] = field_for(m, rows[i].fields[count - 1].encoding, rows[i].fields[count - 1].width);
        bit_catalog_add(&m->catalogs[rows[i].block], ARENA_COPY(m->d.arena, BitField, fields, count), count);
    }
    if (ir_find_named_metadata(m->d.module, BYTES("llvm.dbg.cu")))
        for (size_t i = 0; i < COUNT_OF(frequent_nodes); i++)
            add_node_abbreviation(m, frequent_nodes[i]);
}
