/* One instruction or debug record: load_inst.c in reverse. */
#include "ir/bitcode/write_body.h"

#include "ir/bitcode/operation.h"
#include "ir/call.h"

Gap draft_wrapped_value(BodyDraft *b, const IrValue *value)
{
    Draft *d = &b->d;
    if (d->module->has_removed_globals && ir_names_removed_global(value))
        value = ir_const_poison(d->module, value->type);
    MapValue *slot = int_map_put(d->arena, &b->metadata_by_value, (uintptr_t)value, NULL);
    if (!slot->number) {
        slot->number = gap_for(GAP_LOCAL_METADATA, b->metadata.count);
        ARRAY_PUSH(d->arena, &b->metadata, (LocalMetadata){value});
        if (!ir_is_local(value))
            draft_constant(d, value);
    }
    return (Gap)slot->number;
}

static Gap metadata_operand(BodyDraft *b, const IrMdOperand *operand)
{
    Draft *d = &b->d;
    if (!operand->is_list && operand->count)
        return draft_wrapped_value(b, operand->values[0].value);
    if (!operand->is_list) {
        Gap gap = draft_metadata(d, operand->field);
        return gap ? gap : draft_node(d, md_tuple(d->module, NULL, 0));
    }
    for (uint32_t i = 0; i < operand->count; i++)
        draft_wrapped_value(b, operand->values[i].value);
    ARRAY_PUSH(d->arena, &b->metadata, (LocalMetadata){NULL, operand});
    return gap_for(GAP_LOCAL_METADATA, b->metadata.count - 1);
}

/* For any value but an instruction or a block. */
static Gap gap_of(BodyDraft *b, const IrValue *value)
{
    if (value->kind == VALUE_ARGUMENT)
        return gap_for(GAP_LOCAL_VALUE, value->id);
    if (value->kind == VALUE_METADATA)
        return metadata_operand(b, &((const IrMdValue *)value)->operand);
    draft_require(&b->d, value->kind != VALUE_BLOCK, "a label in this place");
    return value->kind == VALUE_BLOCK ? 0 : draft_constant(&b->d, value);
}

static inline bool comes_later(const BodyDraft *b, const IrValue *value)
{
    return value->kind == VALUE_INST && b->inst_numbers[value->id] >= b->next_inst;
}

/* Where the type is implied. Operands count back from the next value, in 32 bits. */
static inline void put_bare(BodyDraft *b, const IrValue *value)
{
    if (value->kind == VALUE_INST)
        draft_number(&b->d, (uint32_t)(b->next_inst - b->inst_numbers[value->id]));
    else
        draft_gap(&b->d, gap_of(b, value), FORM_RELATIVE);
}

static inline void put_value(BodyDraft *b, const IrValue *value)
{
    put_bare(b, value);
    if (comes_later(b, value))
        draft_type(&b->d, value->type);
}

static void put_values(BodyDraft *b, const IrInst *inst, uint32_t first, uint32_t end)
{
    for (uint32_t i = first; i < end; i++)
        put_value(b, ir_operand(inst, i));
}

/* The number of an instruction is known only when the body's constants have been counted. */
static void put_absolute(BodyDraft *b, const IrValue *value)
{
    draft_word(&b->d, value->kind == VALUE_INST ? draft_entry(&b->d, ENTRY_INST, value) : gap_of(b, value));
}

static void put_block(BodyDraft *b, const IrValue *block)
{
    draft_number(&b->d, b->block_numbers[block->id]);
}

static void put_blocks(BodyDraft *b, const IrInst *inst, uint32_t first, uint32_t end)
{
    for (uint32_t i = first; i < end; i++)
        put_block(b, ir_operand(inst, i));
}

static void put_flags(BodyDraft *b, const IrInst *inst)
{
    uint64_t flags = inst->flags ? draft_flags(&b->d, inst) : 0;
    if (flags)
        draft_number(&b->d, flags);
}

static void put_flag(BodyDraft *b, const IrInst *inst, IrFlag flag)
{
    draft_number(&b->d, (inst->flags & flag) != 0);
}

static void put_atomicity(BodyDraft *b, const IrInst *inst)
{
    draft_number(&b->d, inst->ordering);
    draft_word(&b->d, draft_text_entry(&b->d, ENTRY_SYNC_SCOPE, inst->sync_scope));
}

/* Each of these returns the record's code. */
static uint32_t write_operation(BodyDraft *b, const IrInst *inst)
{
    IrOpcode opcode = ir_opcode(inst);
    put_value(b, ir_operand(inst, 0));
    if (ir_opcode_is_cast(opcode))
        draft_type(&b->d, inst->value.type);
    else if (opcode != OP_FNEG)
        put_bare(b, ir_operand(inst, 1));
    bool compares = opcode == OP_ICMP || opcode == OP_FCMP;
    if (compares)
        draft_number(&b->d, inst->predicate);
    else
        draft_operation(&b->d, opcode);
    put_flags(b, inst);
    return compares                    ? BC_BODY_CMP
           : ir_opcode_is_cast(opcode) ? BC_BODY_CAST
           : opcode == OP_FNEG         ? BC_BODY_UNOP
                                       : BC_BODY_BINOP;
}

static uint32_t write_access(BodyDraft *b, const IrInst *inst)
{
    bool loads = ir_opcode(inst) == OP_LOAD;
    put_value(b, ir_operand(inst, !loads));
    if (loads)
        draft_type(&b->d, inst->value.type);
    else
        put_value(b, ir_operand(inst, 0));
    draft_number(&b->d, inst->alignment);
    put_flag(b, inst, IR_VOLATILE);
    if (inst->ordering == ORDER_NOT_ATOMIC)
        return loads ? BC_BODY_LOAD : BC_BODY_STORE;
    put_atomicity(b, inst);
    return loads ? BC_BODY_LOADATOMIC : BC_BODY_STOREATOMIC;
}

static uint32_t write_atomic_update(BodyDraft *b, const IrInst *inst)
{
    Draft *d = &b->d;
    bool exchanges = ir_opcode(inst) == OP_CMPXCHG;
    put_values(b, inst, 0, 2);
    if (exchanges) {
        put_bare(b, ir_operand(inst, 2));
    } else {
        draft_require(d, inst->predicate <= d->module->dialect.last_atomic_operation, "this operation of atomicrmw");
        bool is_elementwise = inst->flags & IR_ELEMENTWISE;
        draft_require(d, !is_elementwise || d->module->dialect.has_elementwise_atomics, "an elementwise atomicrmw");
        draft_number(d, inst->predicate | (is_elementwise ? ATOMIC_IS_ELEMENTWISE : 0U));
    }
    put_flag(b, inst, IR_VOLATILE);
    put_atomicity(b, inst);
    if (exchanges) {
        draft_number(d, inst->failure_ordering);
        put_flag(b, inst, IR_WEAK);
    }
    draft_number(d, inst->alignment);
    return exchanges ? BC_BODY_CMPXCHG : BC_BODY_ATOMICRMW;
}

static uint32_t write_alloca(BodyDraft *b, const IrInst *inst)
{
    Draft *d = &b->d;
    draft_type(d, inst->subject);
    draft_type(d, ir_operand_type(inst, 0));
    put_absolute(b, ir_operand(inst, 0));
    draft_number(d, (inst->alignment & 31U) | (uint32_t)(inst->alignment >> 5) << ALLOCA_HIGH_ALIGNMENT_SHIFT |
                        ALLOCA_HAS_TYPE | (inst->flags & IR_INALLOCA ? ALLOCA_INALLOCA : 0U) |
                        (inst->flags & IR_SWIFTERROR ? ALLOCA_SWIFTERROR : 0U));
    if (inst->value.type->address_space != d->writer->layout.alloca_address_space) {
        draft_require(d, d->module->dialect.allocas_state_address_spaces,
                      "an alloca outside the data layout's address space");
        draft_number(d, inst->value.type->address_space);
    }
    return BC_BODY_ALLOCA;
}

static uint32_t write_phi(BodyDraft *b, const IrInst *inst)
{
    draft_type(&b->d, inst->value.type);
    for (uint32_t i = 0; i < inst->operand_count; i++) {
        const IrValue *value = ir_operand(inst, i);
        if (value->kind == VALUE_INST)
            draft_number(&b->d, bit_encode_signed((int64_t)b->next_inst - b->inst_numbers[value->id]));
        else
            draft_gap(&b->d, gap_of(b, value), FORM_SIGNED_RELATIVE);
        put_block(b, &inst->incoming[i]->value);
    }
    put_flags(b, inst);
    return BC_BODY_PHI;
}

/* A switch or an indirectbr. */
static uint32_t write_multiway_branch(BodyDraft *b, const IrInst *inst)
{
    draft_type(&b->d, ir_operand_type(inst, 0));
    put_bare(b, ir_operand(inst, 0));
    for (uint32_t i = 1; i < inst->operand_count; i++) {
        const IrValue *operand = ir_operand(inst, i);
        (operand->kind == VALUE_BLOCK ? put_block : put_absolute)(b, operand);
    }
    return ir_opcode(inst) == OP_SWITCH ? BC_BODY_SWITCH : BC_BODY_INDIRECTBR;
}

static uint32_t write_landingpad(BodyDraft *b, const IrInst *inst)
{
    draft_type(&b->d, inst->value.type);
    put_flag(b, inst, IR_CLEANUP);
    draft_number(&b->d, inst->operand_count);
    for (uint32_t i = 0; i < inst->operand_count; i++) {
        draft_number(&b->d, ir_operand_type(inst, i)->kind == TYPE_ARRAY);
        put_value(b, ir_operand(inst, i));
    }
    return BC_BODY_LANDINGPAD;
}

static uint32_t write_catchswitch(BodyDraft *b, const IrInst *inst)
{
    uint32_t first_handler = inst->flags & IR_HAS_UNWIND_TARGET ? 2 : 1;
    put_bare(b, ir_operand(inst, 0));
    draft_number(&b->d, inst->operand_count - first_handler);
    put_blocks(b, inst, first_handler, inst->operand_count);
    put_blocks(b, inst, 1, first_handler);
    return BC_BODY_CATCHSWITCH;
}

static void write_bundle(BodyDraft *b, const IrInst *inst, const IrBundle *bundle)
{
    Draft *d = &b->d;
    draft_word(d, draft_text_entry(d, ENTRY_BUNDLE_TAG, bundle->tag));
    for (uint32_t i = bundle->first; i < bundle->first + bundle->count; i++) {
        if (ir_operand(inst, i)->kind == VALUE_METADATA) {
            draft_require(d, d->module->dialect.bundles_hold_metadata, "metadata in an operand bundle");
            draft_number(d, BUNDLE_METADATA_FOLLOWS);
        }
        put_value(b, ir_operand(inst, i));
    }
    draft_record(d, BC_BODY_OPERAND_BUNDLE);
}

static void put_convention(BodyDraft *b, const IrInst *inst)
{
    if (ir_opcode(inst) == OP_INVOKE)
        return draft_number(&b->d, inst->call->convention | INVOKE_HAS_TYPE);
    uint32_t flags = ir_opcode(inst) == OP_CALL ? inst->flags : 0;
    draft_number(&b->d, inst->call->convention << 1 | CALL_HAS_TYPE |
                            (flags & (IR_TAIL | IR_MUSTTAIL) ? CALL_TAIL : 0U) |
                            (flags & IR_MUSTTAIL ? CALL_MUSTTAIL : 0U) | (flags & IR_NOTAIL ? CALL_NOTAIL : 0U) |
                            (flags & IR_FAST ? CALL_HAS_FLAGS : 0U));
    if (flags & IR_FAST)
        put_flags(b, inst);
}

static uint32_t write_call(BodyDraft *b, const IrInst *inst)
{
    Draft *d = &b->d;
    const IrCall *call = inst->call;
    uint32_t first_target = call->argument_count, end = inst->operand_count - 1;
    for (uint32_t i = 0; i < call->bundle_count; i++) {
        write_bundle(b, inst, &call->bundles[i]);
        first_target += call->bundles[i].count;
    }
    draft_gap(d, draft_attr_list(d, &call->attrs), FORM_PLUS_ONE);
    put_convention(b, inst);
    if (ir_opcode(inst) == OP_CALLBR) {
        put_block(b, ir_operand(inst, first_target++));
        draft_number(d, end - first_target);
    }
    put_blocks(b, inst, first_target, end);
    draft_type(d, inst->subject);
    if (ir_callee(inst)->kind == VALUE_ASM)
        draft_gap(d, draft_assembly(d, ir_callee(inst), inst->subject), FORM_RELATIVE);
    else
        put_value(b, ir_callee(inst));
    for (uint32_t i = 0; i < inst->subject->member_count; i++) {
        if (ir_operand(inst, i)->kind == VALUE_BLOCK)
            put_block(b, ir_operand(inst, i));
        else
            put_bare(b, ir_operand(inst, i));
    }
    put_values(b, inst, inst->subject->member_count, call->argument_count);
    return ir_opcode(inst) == OP_CALL ? BC_BODY_CALL : ir_opcode(inst) == OP_INVOKE ? BC_BODY_INVOKE : BC_BODY_CALLBR;
}

static uint32_t write_values(BodyDraft *b, const IrInst *inst, uint32_t code)
{
    put_values(b, inst, 0, inst->operand_count);
    return code;
}

/* The second operand has a type that the first implies. */
static uint32_t write_three(BodyDraft *b, const IrInst *inst, uint32_t first, uint32_t code)
{
    put_value(b, ir_operand(inst, first));
    put_bare(b, ir_operand(inst, first + 1));
    put_value(b, ir_operand(inst, (first + 2) % 3));
    put_flags(b, inst);
    return code;
}

static uint32_t write_operands(BodyDraft *b, const IrInst *inst)
{
    Draft *d = &b->d;
    IrOpcode opcode = ir_opcode(inst);
    switch (opcode) {
    case OP_LOAD:
    case OP_STORE:
        return write_access(b, inst);
    case OP_CALL:
    case OP_INVOKE:
    case OP_CALLBR:
        return write_call(b, inst);
    case OP_ALLOCA:
        return write_alloca(b, inst);
    case OP_PHI:
        return write_phi(b, inst);
    case OP_GEP:
        draft_number(d, draft_flags(d, inst));
        draft_type(d, inst->subject);
        return write_values(b, inst, BC_BODY_GEP);
    case OP_BR:
        put_blocks(b, inst, inst->operand_count > 1, inst->operand_count);
        if (inst->operand_count > 1)
            put_bare(b, ir_operand(inst, 0));
        return BC_BODY_BR;
    case OP_SWITCH:
    case OP_INDIRECTBR:
        return write_multiway_branch(b, inst);
    case OP_RET:
        return write_values(b, inst, BC_BODY_RET);
    case OP_RESUME:
        return write_values(b, inst, BC_BODY_RESUME);
    case OP_UNREACHABLE:
        return BC_BODY_UNREACHABLE;
    case OP_FREEZE:
        return write_values(b, inst, BC_BODY_FREEZE);
    case OP_EXTRACTELEMENT:
        return write_values(b, inst, BC_BODY_EXTRACTELT);
    case OP_SELECT:
        return write_three(b, inst, 1, BC_BODY_SELECT);
    case OP_INSERTELEMENT:
        return write_three(b, inst, 0, BC_BODY_INSERTELT);
    case OP_SHUFFLEVECTOR:
        return write_three(b, inst, 0, BC_BODY_SHUFFLEVEC);
    case OP_EXTRACTVALUE:
    case OP_INSERTVALUE:
        put_values(b, inst, 0, inst->operand_count);
        for (uint32_t i = 0; i < inst->indices.count; i++)
            draft_number(d, inst->indices.items[i]);
        return opcode == OP_EXTRACTVALUE ? BC_BODY_EXTRACTVAL : BC_BODY_INSERTVAL;
    case OP_VA_ARG:
        draft_type(d, ir_operand_type(inst, 0));
        put_bare(b, ir_operand(inst, 0));
        draft_type(d, inst->value.type);
        return BC_BODY_VAARG;
    case OP_FENCE:
        put_atomicity(b, inst);
        return BC_BODY_FENCE;
    case OP_CMPXCHG:
    case OP_ATOMICRMW:
        return write_atomic_update(b, inst);
    case OP_LANDINGPAD:
        return write_landingpad(b, inst);
    case OP_CATCHSWITCH:
        return write_catchswitch(b, inst);
    case OP_CATCHRET:
    case OP_CLEANUPRET:
        put_bare(b, ir_operand(inst, 0));
        put_blocks(b, inst, 1, inst->operand_count);
        return opcode == OP_CATCHRET ? BC_BODY_CATCHRET : BC_BODY_CLEANUPRET;
    case OP_CATCHPAD:
    case OP_CLEANUPPAD:
        put_bare(b, ir_operand(inst, 0));
        draft_number(d, inst->operand_count - 1);
        put_values(b, inst, 1, inst->operand_count);
        return opcode == OP_CATCHPAD ? BC_BODY_CATCHPAD : BC_BODY_CLEANUPPAD;
    default:
        return write_operation(b, inst);
    }
}

void draft_instruction(BodyDraft *b, const IrInst *inst)
{
    uint32_t code = write_operands(b, inst);
    bool has_result = inst->value.type->kind != TYPE_VOID;
    draft_word(&b->d, code << TAG_BITS | (has_result ? TAG_VALUE : TAG_RECORD));
    b->next_inst += has_result;
}

static void put_node(BodyDraft *b, const MdNode *node)
{
    draft_word(&b->d, draft_node(&b->d, node));
}

void draft_debug_record(BodyDraft *b, const IrRecord *record)
{
    Draft *d = &b->d;
    const IrMdOperand *operand = &record->value;
    const Release *release = &d->module->dialect;
    draft_require(d, record->kind == RECORD_DECLARE_VALUE ? release->has_declared_values : release->has_debug_records,
                  "this debug record");
    put_node(b, record->location);
    put_node(b, record->variable);
    if (record->kind != RECORD_LABEL)
        put_node(b, record->expression);
    const IrValue *value =
        record->kind == RECORD_VALUE && !operand->is_list && operand->count ? operand->values[0].value : NULL;
    if (value && !comes_later(b, value) && !(d->module->has_removed_globals && ir_names_removed_global(value))) {
        put_bare(b, value);
        return draft_record(d, BC_BODY_DEBUG_RECORD_VALUE_SIMPLE);
    }
    if (record->kind != RECORD_LABEL)
        draft_word(d, metadata_operand(b, operand));
    if (record->kind == RECORD_ASSIGN) {
        put_node(b, record->assignment->id);
        put_node(b, record->assignment->address_expression);
        draft_word(d, metadata_operand(b, &record->assignment->address));
    }
    draft_record(d, bitcode_debug_record_codes[record->kind]);
}
