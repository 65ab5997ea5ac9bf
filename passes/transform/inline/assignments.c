/* Assignment tracking: the copy's stores into the caller's variables get markers, and its own markers get new ids. */
#include "passes/transform/inline/site.h"

#include "analysis/pointer.h"
#include "ir/dwarf.h"

/* The arguments of llvm.dbg.assign. */
enum {
    MARKER_VALUE,
    MARKER_VARIABLE,
    MARKER_EXPRESSION,
    MARKER_ID,
    MARKER_ADDRESS,
    MARKER_ADDRESS_EXPRESSION,
    MARKER_ARITY
};
enum { MAX_TYPE_STEPS = 1024 };

/* A variable of the caller itself, in the list of the id that its marker has. */
typedef struct Variable {
    struct Variable *next;
    MdNode *variable, *scope;
    IrFunction *intrinsic; /* llvm.dbg.assign, where markers are calls */
} Variable;

static bool is_marker_call(const IrInst *inst)
{
    if (ir_called_intrinsic(inst) != INTRINSIC_DBG_ASSIGN || inst->call->argument_count != MARKER_ARITY)
        return false;
    for (uint32_t i = 0; i < MARKER_ARITY; i++)
        if (ir_operand(inst, i)->kind != VALUE_METADATA)
            return false;
    return true;
}

static MdField *marker_field(const IrInst *call, uint32_t index)
{
    return &((IrMdValue *)ir_operand(call, index))->operand.field;
}

static void index_marker(InlineWorkspace *workspace, const MdNode *id, Variable variable, const MdNode *location)
{
    IrLocation at = ir_location(location);
    if (at.inlined_at || !at.scope)
        return;
    variable.scope = at.scope;
    MapValue *slot = int_map_put(&workspace->arena, &workspace->assignment_markers, (uintptr_t)id, NULL);
    for (const Variable *known = slot->pointer; known; known = known->next)
        if (known->variable == variable.variable && known->scope == variable.scope)
            return;
    variable.next = slot->pointer;
    slot->pointer = ARENA_COPY(&workspace->arena, Variable, &variable, 1);
}

/* Once for each caller: inlining adds no variable that is the caller's own. */
static void index_caller(InlineSite *site)
{
    InlineWorkspace *workspace = site->workspace;
    if (!int_set_add(&workspace->arena, &workspace->indexed_callers, (uintptr_t)site->caller))
        return;
    for (IrBlock *block = site->caller->first; block != site->entry; block = block->next) {
        IR_EACH_INST (inst, block) {
            IR_EACH_RECORD (record, inst)
                if (record->assignment)
                    index_marker(workspace, record->assignment->id, (Variable){.variable = record->variable},
                                 record->location);
            if (is_marker_call(inst))
                index_marker(workspace, md_as_node(*marker_field(inst, MARKER_ID)),
                             (Variable){.variable = md_as_node(*marker_field(inst, MARKER_VARIABLE)),
                                        .intrinsic = ir_called_function(inst)},
                             inst->location);
        }
    }
}

/* The variables of the allocas that the call's arguments point into, by alloca. */
static IntMap escaped_variables(InlineSite *site)
{
    IntMap escaped = {0};
    for (uint32_t i = 0; i < site->call->call->argument_count; i++) {
        const IrValue *argument = ir_operand(site->call, i);
        if (argument->kind != VALUE_INST || argument->type->kind != TYPE_POINTER)
            continue;
        int64_t offset = 0;
        const IrInst *alloca = ir_as_op(pointer_strip_offsets(site->layout, argument, false, &offset), OP_ALLOCA);
        const MdNode *id = alloca ? ir_attached(alloca, ATTACH_DI_ASSIGN_ID) : NULL;
        if (!id)
            continue;
        index_caller(site);
        const Variable *variables = pointer_map_get(&site->workspace->assignment_markers, id);
        if (variables)
            pointer_map_set(site->scratch, &escaped, alloca, variables);
    }
    return escaped;
}

typedef struct {
    IrInst *inst;
    IrValue *value, *address;
    uint64_t first_bit, bits;
    bool fills_alloca;
} Write;

static bool describe_write(InlineSite *site, IrInst *inst, Write *write)
{
    if (ir_opcode(inst) == OP_STORE) {
        const IrType *type = ir_operand(inst, 0)->type;
        *write = (Write){inst, ir_operand(inst, 0), ir_operand(inst, 1), .bits = ir_size_in_bits(site->layout, type)};
        return !ir_type_is_scalable(site->layout, type);
    }
    IrIntrinsic intrinsic = ir_called_intrinsic(inst);
    bool sets = ir_intrinsic_is(intrinsic, SETS_MEMORY), copies = ir_intrinsic_is(intrinsic, COPIES_MEMORY);
    if ((!sets && !copies) || inst->call->argument_count < 3 || ir_operand(inst, 2)->kind != VALUE_INT)
        return false;
    IrValue *value = sets && ir_is_zero(ir_operand(inst, 1))
                         ? ir_operand(inst, 1)
                         : ir_const_poison(site->module, ir_type_int(site->module, 1));
    *write = (Write){inst, value, ir_operand(inst, 0), .bits = ir_int_value(ir_operand(inst, 2)) * 8};
    return true;
}

/* 0 if unknown. */
static uint64_t variable_bits(const MdNode *variable)
{
    const MdNode *type = md_as_node(md_get(variable, KEY_TYPE));
    for (uint32_t step = 0; step < MAX_TYPE_STEPS; step++) {
        uint64_t bits = md_as_number(md_get(type, KEY_SIZE));
        if (bits || !md_is(type, DI_DERIVED_TYPE))
            return bits;
        type = md_as_node(md_get(type, KEY_BASE_TYPE));
    }
    return 0;
}

static void insert_marker_call(InlineSite *site, IrInst *after, const IrRecord *marker, IrFunction *intrinsic)
{
    const IrMdOperand operands[MARKER_ARITY] = {
        [MARKER_VALUE] = marker->value,
        [MARKER_VARIABLE] = {.field = md_node_field(marker->variable)},
        [MARKER_EXPRESSION] = {.field = md_node_field(marker->expression)},
        [MARKER_ID] = {.field = md_node_field(marker->assignment->id)},
        [MARKER_ADDRESS] = marker->assignment->address,
        [MARKER_ADDRESS_EXPRESSION] = {.field = md_node_field(marker->assignment->address_expression)},
    };
    IrValue *arguments[MARKER_ARITY];
    for (uint32_t i = 0; i < MARKER_ARITY; i++) {
        IrMdValue *argument = ir_md_value_create(site->caller);
        argument->operand = operands[i];
        arguments[i] = &argument->value;
    }
    ir_build_call(&(IrBuilder){ir_after(after), marker->location}, intrinsic, arguments, MARKER_ARITY, NULL, 0);
}

static void mark_write(InlineSite *site, const Write *write, const Variable *variable)
{
    IrModule *module = site->module;
    uint64_t size = variable_bits(variable->variable), end = write->first_bit + write->bits;
    if (size)
        end = MIN(end, size);
    if (size && write->first_bit >= end)
        return;
    bool is_whole = size ? !write->first_bit && end == size : write->fills_alloca;
    MdField fragment[] = {md_number_field(DW_OP_FRAGMENT), md_number_field(write->first_bit),
                          md_number_field(end - write->first_bit)};
    IrRecord *marker = ARENA_NEW(&site->caller->arena, IrRecord);
    marker->kind = RECORD_ASSIGN;
    marker->variable = variable->variable;
    marker->expression = md_uniqued(module, DI_EXPRESSION, fragment, is_whole ? 0 : COUNT_OF(fragment));
    marker->location = ir_location_node(module, (IrLocation){.scope = variable->scope}, false);
    marker->assignment = ARENA_NEW(&site->caller->arena, IrAssignment);
    marker->assignment->id = ir_attached(write->inst, ATTACH_DI_ASSIGN_ID);
    marker->assignment->address_expression = md_uniqued(module, DI_EXPRESSION, fragment, 0);
    ir_md_operand_init(site->caller, &marker->value, &write->value, 1, false);
    ir_md_operand_init(site->caller, &marker->assignment->address, &write->address, 1, false);
    if (variable->intrinsic) {
        insert_marker_call(site, write->inst, marker, variable->intrinsic);
    } else {
        marker->next = write->inst->next->records;
        write->inst->next->records = marker;
    }
}

static MdNode *new_id(InlineSite *site)
{
    return md_distinct(site->module, DI_ASSIGN_ID, NULL, 0);
}

static void track_write(InlineSite *site, const IntMap *escaped, IrInst *inst)
{
    Write write;
    if (!inst->next || !describe_write(site, inst, &write))
        return;
    int64_t offset = 0;
    const IrValue *base = pointer_strip_offsets(site->layout, write.address, false, &offset);
    const Variable *variable = offset >= 0 ? pointer_map_get(escaped, base) : NULL;
    if (!variable)
        return;
    write.first_bit = (uint64_t)offset * 8;
    write.fills_alloca = !offset && write.bits == ir_size_in_bits(site->layout, ir_as_inst(base)->subject);
    if (!ir_attached(inst, ATTACH_DI_ASSIGN_ID))
        ir_attach(site->caller, inst, ATTACH_DI_ASSIGN_ID, new_id(site));
    for (; variable; variable = variable->next)
        mark_write(site, &write, variable);
}

static void renew(InlineSite *site, IntMap *ids, MdNode **id)
{
    MapValue *slot = int_map_put(site->scratch, ids, (uintptr_t)*id, NULL);
    if (!slot->pointer)
        slot->pointer = new_id(site);
    *id = slot->pointer;
}

void inline_track_assignments(InlineSite *site)
{
    IntMap ids = {0}, escaped = escaped_variables(site);
    EACH_NEW_BLOCK (block, site) {
        IR_EACH_INST (inst, block) {
            IR_EACH_RECORD (record, inst)
                if (record->assignment)
                    renew(site, &ids, &record->assignment->id);
            for (MdAttachment *attachment = inst->attachments; attachment; attachment = attachment->next)
                if (attachment->kind == ATTACH_DI_ASSIGN_ID)
                    renew(site, &ids, &attachment->node);
            if (is_marker_call(inst) && md_as_node(*marker_field(inst, MARKER_ID)))
                renew(site, &ids, &marker_field(inst, MARKER_ID)->node);
        }
    }
    for (IrBlock *block = site->entry; block && escaped.count; block = block->next)
        IR_EACH_INST (inst, block)
            track_write(site, &escaped, inst);
}
