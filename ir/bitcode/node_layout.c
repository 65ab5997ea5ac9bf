#include "ir/bitcode/node_layout.h"

#include "ir/bitcode/codes.h"
#include "ir/dwarf.h"

static const FieldLayout location[] = {
    {KEY_LINE, 1, FIELD_NUMBER, .always = true},   {KEY_COLUMN, 2, FIELD_NUMBER},
    {KEY_SCOPE, 3, FIELD_NODE, .always = true},    {KEY_INLINED_AT, 4, FIELD_REFERENCE},
    {KEY_IS_IMPLICIT_CODE, 5, FIELD_BOOL},         {KEY_ATOM_GROUP, 6, FIELD_NUMBER, .since = 21},
    {KEY_ATOM_RANK, 7, FIELD_NUMBER, .since = 21},
};

static const FieldLayout location_in_place[] = {
    {KEY_LINE, 0, FIELD_NUMBER, .always = true},     {KEY_COLUMN, 1, FIELD_NUMBER},
    {KEY_SCOPE, 2, FIELD_REFERENCE, .always = true}, {KEY_INLINED_AT, 3, FIELD_REFERENCE},
    {KEY_IS_IMPLICIT_CODE, 4, FIELD_BOOL},           {KEY_ATOM_GROUP, 5, FIELD_NUMBER, .since = 21},
    {KEY_ATOM_RANK, 6, FIELD_NUMBER, .since = 21},
};

static const FieldLayout generic_debug[] = {
    {KEY_TAG, 1, FIELD_NUMBER, .always = true},
    {KEY_HEADER, 3, FIELD_STRING},
    {KEY_OPERANDS, 4, FIELD_REST, .always = true},
};

static const FieldLayout subrange[] = {
    {KEY_COUNT, 1, FIELD_BOUND},
    {KEY_LOWER_BOUND, 2, FIELD_BOUND},
    {KEY_UPPER_BOUND, 3, FIELD_BOUND},
    {KEY_STRIDE, 4, FIELD_BOUND},
};

static const FieldLayout generic_subrange[] = {
    {KEY_COUNT, 1, FIELD_GENERIC_BOUND},
    {KEY_LOWER_BOUND, 2, FIELD_GENERIC_BOUND},
    {KEY_UPPER_BOUND, 3, FIELD_GENERIC_BOUND},
    {KEY_STRIDE, 4, FIELD_GENERIC_BOUND},
};

static const FieldLayout enumerator[] = {
    {KEY_NAME, 2, FIELD_STRING, .always = true},
    {KEY_VALUE, 3, FIELD_ENUMERATOR, .always = true},
    {KEY_IS_UNSIGNED, 0, FIELD_BOOL, .shift = 1, .bits = 1},
};

static const FieldLayout basic_type[] = {
    {KEY_TAG, 1, FIELD_NUMBER, .usual = DW_TAG_BASE_TYPE},
    {KEY_NAME, 2, FIELD_STRING},
    {KEY_SCOPE, 11, FIELD_REFERENCE, .since = 23},
    {KEY_FILE, 9, FIELD_REFERENCE, .since = 23},
    {KEY_LINE, 10, FIELD_NUMBER, .since = 23},
    {KEY_SIZE, 3, FIELD_SIZE},
    {KEY_ALIGN, 4, FIELD_NUMBER},
    {KEY_DATA_SIZE, 8, FIELD_NUMBER, .since = 22},
    {KEY_ENCODING, 5, FIELD_NUMBER},
    {KEY_NUM_EXTRA_INHABITANTS, 7, FIELD_NUMBER, .since = 20},
    {KEY_FLAGS, 6, FIELD_NUMBER},
};

static const FieldLayout fixed_point_type[] = {
    {KEY_TAG, 1, FIELD_NUMBER, .usual = DW_TAG_BASE_TYPE},
    {KEY_NAME, 2, FIELD_STRING},
    {KEY_SIZE, 3, FIELD_SIZE},
    {KEY_ALIGN, 4, FIELD_NUMBER},
    {KEY_ENCODING, 5, FIELD_NUMBER},
    {KEY_FLAGS, 6, FIELD_NUMBER},
    {KEY_KIND, 7, FIELD_NUMBER, .always = true},
    {KEY_FACTOR, 8, FIELD_SIGNED},
    {KEY_NUMERATOR, 9, FIELD_RATIO},
    {KEY_DENOMINATOR, 9, FIELD_RATIO},
};

static const FieldLayout string_type[] = {
    {KEY_TAG, 1, FIELD_NUMBER, .usual = DW_TAG_STRING_TYPE},
    {KEY_NAME, 2, FIELD_STRING},
    {KEY_STRING_LENGTH, 3, FIELD_REFERENCE},
    {KEY_STRING_LENGTH_EXPRESSION, 4, FIELD_REFERENCE},
    {KEY_STRING_LOCATION_EXPRESSION, 5, FIELD_REFERENCE},
    {KEY_SIZE, 6, FIELD_SIZE},
    {KEY_ALIGN, 7, FIELD_NUMBER},
    {KEY_ENCODING, 8, FIELD_NUMBER},
};

static const FieldLayout derived_type[] = {
    {KEY_TAG, 1, FIELD_NUMBER, .always = true},
    {KEY_NAME, 2, FIELD_STRING},
    {KEY_SCOPE, 5, FIELD_REFERENCE},
    {KEY_FILE, 3, FIELD_REFERENCE},
    {KEY_LINE, 4, FIELD_NUMBER},
    {KEY_BASE_TYPE, 6, FIELD_REFERENCE, .always = true},
    {KEY_SIZE, 7, FIELD_SIZE},
    {KEY_ALIGN, 8, FIELD_NUMBER},
    {KEY_OFFSET, 9, FIELD_SIZE},
    {KEY_FLAGS, 10, FIELD_NUMBER},
    {KEY_EXTRA_DATA, 11, FIELD_REFERENCE},
    {KEY_DWARF_ADDRESS_SPACE, 12, FIELD_PLUS_ONE},
    {KEY_ANNOTATIONS, 13, FIELD_REFERENCE},
    {KEY_PTR_AUTH_KEY, 14, FIELD_NUMBER, .shift = 0, .bits = 4, .since = 19},
    {KEY_PTR_AUTH_IS_ADDRESS_DISCRIMINATED, 14, FIELD_PACKED_BOOL, .shift = 4, .bits = 1, .since = 19},
    {KEY_PTR_AUTH_EXTRA_DISCRIMINATOR, 14, FIELD_NUMBER, .shift = 5, .bits = 16, .since = 19},
    {KEY_PTR_AUTH_ISA_POINTER, 14, FIELD_PACKED_BOOL, .shift = 21, .bits = 1, .since = 19},
    {KEY_PTR_AUTH_AUTHENTICATES_NULL_VALUES, 14, FIELD_PACKED_BOOL, .shift = 22, .bits = 1, .since = 19},
};

static const FieldLayout subrange_type[] = {
    {KEY_NAME, 1, FIELD_STRING},
    {KEY_SCOPE, 4, FIELD_REFERENCE},
    {KEY_FILE, 2, FIELD_REFERENCE},
    {KEY_LINE, 3, FIELD_NUMBER},
    {KEY_SIZE, 5, FIELD_SIZE},
    {KEY_ALIGN, 6, FIELD_NUMBER},
    {KEY_FLAGS, 7, FIELD_NUMBER},
    {KEY_BASE_TYPE, 8, FIELD_REFERENCE, .always = true},
    {KEY_LOWER_BOUND, 9, FIELD_REFERENCE},
    {KEY_UPPER_BOUND, 10, FIELD_REFERENCE},
    {KEY_STRIDE, 11, FIELD_REFERENCE},
    {KEY_BIAS, 12, FIELD_REFERENCE},
};

static const FieldLayout composite_type[] = {
    {KEY_TAG, 1, FIELD_NUMBER, .always = true},
    {KEY_NAME, 2, FIELD_STRING},
    {KEY_SCOPE, 5, FIELD_REFERENCE},
    {KEY_FILE, 3, FIELD_REFERENCE},
    {KEY_LINE, 4, FIELD_NUMBER},
    {KEY_BASE_TYPE, 6, FIELD_REFERENCE},
    {KEY_SIZE, 7, FIELD_SIZE},
    {KEY_ALIGN, 8, FIELD_NUMBER},
    {KEY_OFFSET, 9, FIELD_SIZE},
    {KEY_NUM_EXTRA_INHABITANTS, 22, FIELD_NUMBER, .since = 20},
    {KEY_FLAGS, 10, FIELD_NUMBER},
    {KEY_ELEMENTS, 11, FIELD_REFERENCE},
    {KEY_RUNTIME_LANG, 12, FIELD_NUMBER},
    {KEY_VTABLE_HOLDER, 13, FIELD_REFERENCE},
    {KEY_TEMPLATE_PARAMS, 14, FIELD_REFERENCE},
    {KEY_IDENTIFIER, 15, FIELD_STRING},
    {KEY_DISCRIMINATOR, 16, FIELD_REFERENCE},
    {KEY_DATA_LOCATION, 17, FIELD_REFERENCE},
    {KEY_ASSOCIATED, 18, FIELD_REFERENCE},
    {KEY_ALLOCATED, 19, FIELD_REFERENCE},
    {KEY_RANK, 20, FIELD_BOUND},
    {KEY_ANNOTATIONS, 21, FIELD_REFERENCE},
    {KEY_SPECIFICATION, 23, FIELD_REFERENCE, .since = 20},
    {KEY_ENUM_KIND, 24, FIELD_NUMBER, .usual = UINT32_MAX, .since = 21},
    {KEY_BIT_STRIDE, 25, FIELD_REFERENCE, .since = 21},
};

static const FieldLayout subroutine_type[] = {
    {KEY_FLAGS, 1, FIELD_NUMBER},
    {KEY_CC, 3, FIELD_NUMBER},
    {KEY_TYPES, 2, FIELD_REFERENCE, .always = true},
};

static const FieldLayout file[] = {
    {KEY_FILENAME, 1, FIELD_STRING, .always = true},
    {KEY_DIRECTORY, 2, FIELD_STRING, .always = true},
    {KEY_CHECKSUMKIND, 3, FIELD_NUMBER},
    {KEY_CHECKSUM, 4, FIELD_STRING},
    {KEY_SOURCE, 5, FIELD_STRING, .usual = UINT64_MAX},
};

static const FieldLayout compile_unit[] = {
    {KEY_LANGUAGE, 1, FIELD_LANGUAGE, .always = true},
    {KEY_SOURCE_LANGUAGE_VERSION, 22, FIELD_NUMBER, .since = 22},
    {KEY_FILE, 2, FIELD_REFERENCE, .always = true},
    {KEY_PRODUCER, 3, FIELD_STRING},
    {KEY_IS_OPTIMIZED, 4, FIELD_BOOL, .always = true},
    {KEY_FLAGS, 5, FIELD_STRING},
    {KEY_RUNTIME_VERSION, 6, FIELD_NUMBER, .always = true},
    {KEY_SPLIT_DEBUG_FILENAME, 7, FIELD_STRING},
    {KEY_EMISSION_KIND, 8, FIELD_NUMBER, .always = true},
    {KEY_ENUMS, 9, FIELD_REFERENCE},
    {KEY_RETAINED_TYPES, 10, FIELD_REFERENCE},
    {KEY_GLOBALS, 12, FIELD_REFERENCE},
    {KEY_IMPORTS, 13, FIELD_REFERENCE},
    {KEY_MACROS, 15, FIELD_REFERENCE},
    {KEY_DWO_ID, 14, FIELD_NUMBER},
    {KEY_SPLIT_DEBUG_INLINING, 16, FIELD_BOOL, .usual = true},
    {KEY_DEBUG_INFO_FOR_PROFILING, 17, FIELD_BOOL},
    {KEY_NAME_TABLE_KIND, 18, FIELD_NUMBER},
    {KEY_RANGES_BASE_ADDRESS, 19, FIELD_BOOL},
    {KEY_SYSROOT, 20, FIELD_STRING},
    {KEY_SDK, 21, FIELD_STRING},
    {KEY_DIALECT, 23, FIELD_NUMBER, .since = 23},
};

static const FieldLayout subprogram[] = {
    {KEY_NAME, 2, FIELD_STRING},
    {KEY_LINKAGE_NAME, 3, FIELD_STRING},
    {KEY_SCOPE, 1, FIELD_REFERENCE, .always = true},
    {KEY_FILE, 4, FIELD_REFERENCE},
    {KEY_LINE, 5, FIELD_NUMBER},
    {KEY_TYPE, 6, FIELD_REFERENCE},
    {KEY_SCOPE_LINE, 7, FIELD_NUMBER},
    {KEY_CONTAINING_TYPE, 8, FIELD_REFERENCE},
    {KEY_VIRTUAL_INDEX, 10, FIELD_VIRTUAL_INDEX, .always = true},
    {KEY_THIS_ADJUSTMENT, 16, FIELD_SIGNED},
    {KEY_FLAGS, 11, FIELD_NUMBER},
    {KEY_SP_FLAGS, 9, FIELD_NUMBER, .always = true},
    {KEY_UNIT, 12, FIELD_REFERENCE},
    {KEY_TEMPLATE_PARAMS, 13, FIELD_REFERENCE},
    {KEY_DECLARATION, 14, FIELD_REFERENCE},
    {KEY_RETAINED_NODES, 15, FIELD_REFERENCE},
    {KEY_THROWN_TYPES, 17, FIELD_REFERENCE},
    {KEY_ANNOTATIONS, 18, FIELD_REFERENCE},
    {KEY_TARGET_FUNC_NAME, 19, FIELD_STRING, .since = 15},
    {KEY_KEY_INSTRUCTIONS, 20, FIELD_BOOL, .since = 21},
};

static const FieldLayout lexical_block[] = {
    {KEY_SCOPE, 1, FIELD_REFERENCE, .always = true},
    {KEY_FILE, 2, FIELD_REFERENCE},
    {KEY_LINE, 3, FIELD_NUMBER},
    {KEY_COLUMN, 4, FIELD_NUMBER},
};

static const FieldLayout lexical_block_file[] = {
    {KEY_SCOPE, 1, FIELD_REFERENCE, .always = true},
    {KEY_FILE, 2, FIELD_REFERENCE},
    {KEY_DISCRIMINATOR, 3, FIELD_NUMBER, .always = true},
};

static const FieldLayout common_block[] = {
    {KEY_SCOPE, 1, FIELD_REFERENCE, .always = true},
    {KEY_DECLARATION, 2, FIELD_REFERENCE, .always = true},
    {KEY_NAME, 3, FIELD_STRING},
    {KEY_FILE, 4, FIELD_REFERENCE},
    {KEY_LINE, 5, FIELD_NUMBER},
};

static const FieldLayout namespace[] = {
    {KEY_NAME, 2, FIELD_STRING},
    {KEY_SCOPE, 1, FIELD_REFERENCE, .always = true},
    {KEY_EXPORT_SYMBOLS, 0, FIELD_BOOL, .shift = 1, .bits = 1},
};

static const FieldLayout macro[] = {
    {KEY_TYPE, 1, FIELD_NUMBER, .always = true},
    {KEY_LINE, 2, FIELD_NUMBER},
    {KEY_NAME, 3, FIELD_STRING, .always = true},
    {KEY_VALUE, 4, FIELD_STRING},
};

static const FieldLayout macro_file[] = {
    {KEY_TYPE, 1, FIELD_NUMBER, .usual = DW_MACINFO_START_FILE},
    {KEY_LINE, 2, FIELD_NUMBER},
    {KEY_FILE, 3, FIELD_REFERENCE, .always = true},
    {KEY_NODES, 4, FIELD_REFERENCE},
};

static const FieldLayout module[] = {
    {KEY_SCOPE, 2, FIELD_REFERENCE, .always = true},
    {KEY_NAME, 3, FIELD_STRING, .always = true},
    {KEY_CONFIG_MACROS, 4, FIELD_STRING},
    {KEY_INCLUDE_PATH, 5, FIELD_STRING},
    {KEY_APINOTES, 6, FIELD_STRING},
    {KEY_FILE, 1, FIELD_REFERENCE},
    {KEY_LINE, 7, FIELD_NUMBER},
    {KEY_IS_DECL, 8, FIELD_BOOL},
};

static const FieldLayout template_type[] = {
    {KEY_NAME, 1, FIELD_STRING},
    {KEY_TYPE, 2, FIELD_REFERENCE, .always = true},
    {KEY_DEFAULTED, 3, FIELD_BOOL},
};

static const FieldLayout template_value[] = {
    {KEY_TAG, 1, FIELD_NUMBER, .usual = DW_TAG_TEMPLATE_VALUE_PARAMETER},
    {KEY_NAME, 2, FIELD_STRING},
    {KEY_TYPE, 3, FIELD_REFERENCE},
    {KEY_DEFAULTED, 4, FIELD_BOOL},
    {KEY_VALUE, 5, FIELD_REFERENCE, .always = true},
};

static const FieldLayout global_var[] = {
    {KEY_NAME, 2, FIELD_STRING},
    {KEY_LINKAGE_NAME, 3, FIELD_STRING},
    {KEY_SCOPE, 1, FIELD_REFERENCE, .always = true},
    {KEY_FILE, 4, FIELD_REFERENCE},
    {KEY_LINE, 5, FIELD_NUMBER},
    {KEY_TYPE, 6, FIELD_REFERENCE},
    {KEY_IS_LOCAL, 7, FIELD_BOOL, .always = true},
    {KEY_IS_DEFINITION, 8, FIELD_BOOL, .always = true, .usual = true},
    {KEY_DECLARATION, 9, FIELD_REFERENCE},
    {KEY_TEMPLATE_PARAMS, 10, FIELD_REFERENCE},
    {KEY_ALIGN, 11, FIELD_NUMBER},
    {KEY_ANNOTATIONS, 12, FIELD_REFERENCE},
};

static const FieldLayout local_var[] = {
    {KEY_NAME, 2, FIELD_STRING},    {KEY_ARG, 6, FIELD_NUMBER},   {KEY_SCOPE, 1, FIELD_REFERENCE, .always = true},
    {KEY_FILE, 3, FIELD_REFERENCE}, {KEY_LINE, 4, FIELD_NUMBER},  {KEY_TYPE, 5, FIELD_REFERENCE},
    {KEY_FLAGS, 7, FIELD_NUMBER},   {KEY_ALIGN, 8, FIELD_NUMBER}, {KEY_ANNOTATIONS, 9, FIELD_REFERENCE},
};

static const FieldLayout label[] = {
    {KEY_SCOPE, 1, FIELD_REFERENCE, .always = true},
    {KEY_NAME, 2, FIELD_STRING, .always = true},
    {KEY_FILE, 3, FIELD_REFERENCE, .always = true},
    {KEY_LINE, 4, FIELD_NUMBER, .always = true},
    {KEY_COLUMN, 5, FIELD_NUMBER, .since = 21},
    {KEY_IS_ARTIFICIAL, 0, FIELD_BOOL, .shift = 1, .bits = 1, .since = 21},
    {KEY_CORO_SUSPEND_IDX, 6, FIELD_NUMBER, .usual = UINT64_MAX, .since = 21},
};

static const FieldLayout global_var_expr[] = {
    {KEY_VAR, 1, FIELD_REFERENCE, .always = true},
    {KEY_EXPR, 2, FIELD_REFERENCE, .always = true},
};

static const FieldLayout objc_property[] = {
    {KEY_NAME, 1, FIELD_STRING},
    {KEY_FILE, 2, FIELD_REFERENCE},
    {KEY_LINE, 3, FIELD_NUMBER},
    {KEY_SETTER, 4, FIELD_ACCESSOR, .always = true},
    {KEY_GETTER, 5, FIELD_ACCESSOR, .always = true},
    {KEY_ATTRIBUTES, 6, FIELD_NUMBER},
    {KEY_TYPE, 7, FIELD_REFERENCE},
};

static const FieldLayout imported_entity[] = {
    {KEY_TAG, 1, FIELD_NUMBER, .always = true},
    {KEY_NAME, 5, FIELD_STRING},
    {KEY_SCOPE, 2, FIELD_REFERENCE, .always = true},
    {KEY_ENTITY, 3, FIELD_REFERENCE},
    {KEY_FILE, 6, FIELD_REFERENCE},
    {KEY_LINE, 4, FIELD_NUMBER},
    {KEY_ELEMENTS, 7, FIELD_REFERENCE},
};

#define FIELDS(array) COUNT_OF(array), array

/* By the record's code: {kind, most operands, header bits, size bit, fields}. */
static const NodeLayout layouts[] = {
    [BC_MD_NODE] = {MD_TUPLE, ANY_COUNT},
    [BC_MD_DISTINCT_NODE] = {MD_TUPLE, ANY_COUNT},
    [BC_MD_EXPRESSION] = {DI_EXPRESSION, ANY_COUNT, 7, .version = 6},
    [BC_MD_LOCATION] = {DI_LOCATION, 8, 1, 0, FIELDS(location)},
    [BC_MD_GENERIC_DEBUG] = {DI_GENERIC, ANY_COUNT, 1, 0, FIELDS(generic_debug)},
    [BC_MD_SUBRANGE] = {DI_SUBRANGE, 5, 5, 0, FIELDS(subrange), .version = 4},
    [BC_MD_GENERIC_SUBRANGE] = {DI_GENERIC_SUBRANGE, 5, 1, 0, FIELDS(generic_subrange)},
    [BC_MD_ENUMERATOR] = {DI_ENUMERATOR, ANY_COUNT, 7, 0, FIELDS(enumerator), .version = 4},
    [BC_MD_BASIC_TYPE] = {DI_BASIC_TYPE, 12, 3, 2, FIELDS(basic_type)},
    [BC_MD_FIXED_POINT_TYPE] = {DI_FIXED_POINT_TYPE, ANY_COUNT, 3, 2, FIELDS(fixed_point_type), .since = 21},
    [BC_MD_STRING_TYPE] = {DI_STRING_TYPE, 9, 3, 2, FIELDS(string_type)},
    [BC_MD_DERIVED_TYPE] = {DI_DERIVED_TYPE, 15, 3, 2, FIELDS(derived_type)},
    [BC_MD_SUBRANGE_TYPE] = {DI_SUBRANGE_TYPE, 13, 3, 2, FIELDS(subrange_type), .since = 21},
    [BC_MD_COMPOSITE_TYPE] = {DI_COMPOSITE_TYPE, 26, 7, 4, FIELDS(composite_type), .version = 2},
    [BC_MD_SUBROUTINE_TYPE] = {DI_SUBROUTINE_TYPE, 4, 3, 0, FIELDS(subroutine_type), .version = 2},
    [BC_MD_FILE] = {DI_FILE, 6, 1, 0, FIELDS(file)},
    [BC_MD_COMPILE_UNIT] = {DI_COMPILE_UNIT, 24, 1, 0, FIELDS(compile_unit)},
    [BC_MD_SUBPROGRAM] = {DI_SUBPROGRAM, 21, 7, 0, FIELDS(subprogram), .version = 6},
    [BC_MD_LEXICAL_BLOCK] = {DI_LEXICAL_BLOCK, 5, 1, 0, FIELDS(lexical_block)},
    [BC_MD_LEXICAL_BLOCK_FILE] = {DI_LEXICAL_BLOCK_FILE, 4, 1, 0, FIELDS(lexical_block_file)},
    [BC_MD_COMMON_BLOCK] = {DI_COMMON_BLOCK, 6, 1, 0, FIELDS(common_block)},
    [BC_MD_NAMESPACE] = {DI_NAMESPACE, 3, 3, 0, FIELDS(namespace)},
    [BC_MD_MACRO] = {DI_MACRO, 5, 1, 0, FIELDS(macro)},
    [BC_MD_MACRO_FILE] = {DI_MACRO_FILE, 5, 1, 0, FIELDS(macro_file)},
    [BC_MD_MODULE] = {DI_MODULE, 9, 1, 0, FIELDS(module)},
    [BC_MD_ASSIGN_ID] = {DI_ASSIGN_ID, 1, 1, 0, .since = 16},
    [BC_MD_TEMPLATE_TYPE] = {DI_TEMPLATE_TYPE_PARAMETER, 4, 1, 0, FIELDS(template_type)},
    [BC_MD_TEMPLATE_VALUE] = {DI_TEMPLATE_VALUE_PARAMETER, 6, 1, 0, FIELDS(template_value)},
    [BC_MD_GLOBAL_VAR] = {DI_GLOBAL_VARIABLE, 13, 5, 0, FIELDS(global_var), .version = 4},
    [BC_MD_LOCAL_VAR] = {DI_LOCAL_VARIABLE, 10, 3, 0, FIELDS(local_var), .version = 2},
    [BC_MD_LABEL] = {DI_LABEL, 7, 3, 0, FIELDS(label)},
    [BC_MD_GLOBAL_VAR_EXPR] = {DI_GLOBAL_VARIABLE_EXPRESSION, 3, 1, 0, FIELDS(global_var_expr)},
    [BC_MD_OBJC_PROPERTY] = {DI_OBJC_PROPERTY, 8, 1, 0, FIELDS(objc_property)},
    [BC_MD_IMPORTED_ENTITY] = {DI_IMPORTED_ENTITY, 8, 1, 0, FIELDS(imported_entity)},
};

const NodeLayout node_layout_of_debug_loc = {DI_LOCATION, 7, 0, 0, FIELDS(location_in_place)};

const NodeLayout *node_layout(uint32_t code)
{
    return code < COUNT_OF(layouts) && layouts[code].operand_limit ? &layouts[code] : NULL;
}

uint32_t node_code(const MdContent *content)
{
    if (content->kind == MD_TUPLE)
        return content->distinct ? BC_MD_DISTINCT_NODE : BC_MD_NODE;
    uint32_t code = 0;
    while (layouts[code].kind != content->kind)
        code++;
    return code;
}

uint32_t node_operand_count(const NodeLayout *layout, const Release *release)
{
    uint32_t count = layout->header_bits != 0;
    for (uint32_t i = 0; i < layout->field_count; i++) {
        const FieldLayout *field = &layout->fields[i];
        bool is_counted = field->form < FIELD_ENUMERATOR && !(field->form == FIELD_STRING && field->usual);
        if (field->since <= release->number)
            count = MAX(count, (uint32_t)field->operand + is_counted);
    }
    return count;
}

bool node_record_is_known(const NodeLayout *layout, BitReader *r)
{
    if (layout->header_bits && bit_need(r, 1) && (r->operands[0] & ~(uint64_t)layout->header_bits))
        bit_fail(r, "unknown version of a %s", md_node_kind_name(layout->kind));
    return bit_allow(r, layout->operand_limit) && !r->fault;
}
