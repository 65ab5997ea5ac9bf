#include "analysis/weights.h"

#include "ir/edit.h"
#include "support/memory.h"
#include "support/sort.h"

/* A value profile's total follows its tag and kind. */
enum { VALUE_PROFILE_TOTAL = 2, FIRST_IMPORT = 2, FIELDS_ON_STACK = 16 };

Bytes prof_tag(const MdNode *node)
{
    return md_as_text(md_at(node, 0));
}

bool takes_branch_weights(const IrInst *terminator, const Release *release)
{
    IrOpcode opcode = ir_opcode(terminator);
    if (opcode == OP_CALLBR)
        return release->weights_on_callbr;
    return opcode == OP_BR || opcode == OP_SWITCH || opcode == OP_INDIRECTBR || opcode == OP_INVOKE;
}

/* The place of the first weight, or 0 if these are no branch weights. */
static uint32_t first_weight(const MdNode *node)
{
    if (md_count(node) < 2 || !bytes_equal(prof_tag(node), BYTES("branch_weights")))
        return 0;
    return md_at(node, 1).kind == MD_STRING ? 2 : 1;
}

BranchWeights branch_weights_get(const IrInst *inst, Arena *arena)
{
    const MdNode *node = ir_attached(inst, ATTACH_PROF);
    uint32_t first = first_weight(node);
    if (!first)
        return (BranchWeights){0};
    const MdContent *content = md_content(node);
    BranchWeights weights = {ARENA_ARRAY(arena, uint32_t, content->count), content->count - first, first > 1};
    for (uint32_t i = 0; i < weights.count; i++) {
        if (!md_is_int_constant(content->fields[first + i]))
            return (BranchWeights){0};
        weights.items[i] = (uint32_t)md_as_number(content->fields[first + i]);
    }
    return weights;
}

MdNode *branch_weights_node(IrModule *module, BranchWeights weights)
{
    MdField few[FIELDS_ON_STACK];
    MdField *fields = weights.count + 2 <= FIELDS_ON_STACK ? few : checked_calloc(weights.count + 2, sizeof(MdField));
    uint32_t count = 0;
    fields[count++] = md_string_field(BYTES("branch_weights"));
    if (weights.is_expected)
        fields[count++] = md_string_field(BYTES("expected"));
    for (uint32_t i = 0; i < weights.count; i++)
        fields[count++] = md_int_field(module, 32, weights.items[i]);
    MdNode *node = md_tuple(module, fields, count);
    if (fields != few)
        free(fields);
    return node;
}

void branch_weights_set(IrInst *inst, const uint32_t *weights, uint32_t count)
{
    IrFunction *function = inst->block->function;
    BranchWeights list = {(uint32_t *)weights, count, false};
    ir_attach(function, inst, ATTACH_PROF, branch_weights_node(function->global.module, list));
}

bool prof_total_weight(const IrInst *inst, uint64_t *total)
{
    const MdNode *node = ir_attached(inst, ATTACH_PROF);
    uint32_t first = first_weight(node);
    *total = 0;
    if (first) {
        for (uint32_t i = first; i < md_count(node); i++)
            *total += md_as_number(md_at(node, i));
        return true;
    }
    if (md_count(node) <= VALUE_PROFILE_TOTAL + 1 || !bytes_equal(prof_tag(node), BYTES("VP")))
        return false;
    *total = md_as_number(md_at(node, VALUE_PROFILE_TOTAL));
    return true;
}

static const MdNode *entry_count_node(const IrFunction *function)
{
    const MdNode *node = md_attached(function->global.attachments, ATTACH_PROF);
    return node && bytes_equal(prof_tag(node), BYTES("function_entry_count")) ? node : NULL;
}

bool entry_count_get(const IrFunction *function, uint64_t *count)
{
    MdField field = md_at(entry_count_node(function), 1);
    if (!md_is_int_constant(field) || md_as_number(field) == UINT64_MAX)
        return false;
    *count = md_as_number(field);
    return true;
}

U64Array entry_count_imports(const IrFunction *function, Arena *arena)
{
    const MdNode *node = entry_count_node(function);
    U64Array guids = {0};
    for (uint32_t i = FIRST_IMPORT; i < md_count(node); i++)
        ARRAY_PUSH(arena, &guids, md_as_number(md_at(node, i)));
    return guids;
}

void entry_count_set(IrFunction *function, uint64_t count)
{
    U64Array guids = entry_count_imports(function, NULL);
    entry_count_set_with_imports(function, count, guids.items, guids.count);
    free(guids.items);
}

void entry_count_set_with_imports(IrFunction *function, uint64_t count, uint64_t *guids, size_t guid_count)
{
    IrModule *module = function->global.module;
    MdField *fields = checked_malloc((FIRST_IMPORT + guid_count) * sizeof(MdField));
    uint32_t size = 0;
    fields[size++] = md_string_field(BYTES("function_entry_count"));
    fields[size++] = md_int_field(module, 64, count);
    sort_u64(guids, guid_count);
    for (size_t i = 0; i < guid_count; i++)
        if (i == 0 || guids[i] != guids[i - 1])
            fields[size++] = md_int_field(module, 64, guids[i]);
    ir_global_attach(&function->global, ATTACH_PROF, md_tuple(module, fields, size));
    free(fields);
}

bool irreducible_weight_get(const IrBlock *block, uint64_t *weight)
{
    const MdNode *node = ir_attached(block->last, ATTACH_IRR_LOOP);
    *weight = md_as_number(md_at(node, 1));
    return bytes_equal(prof_tag(node), BYTES("loop_header_weight"));
}

void irreducible_weight_set(IrBlock *block, uint64_t weight)
{
    IrModule *module = block->function->global.module;
    MdField fields[] = {md_string_field(BYTES("loop_header_weight")), md_int_field(module, 64, weight)};
    ir_attach(block->function, block->last, ATTACH_IRR_LOOP, md_tuple(module, fields, COUNT_OF(fields)));
}
