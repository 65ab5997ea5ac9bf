/* One instruction, from its record. Each reader fills in the instruction and lists its operands in the model's order.
 */
#include "ir/bitcode/body.h"

#include "ir/bitcode/operation.h"
#include "ir/load.h"
#include "ir/verify.h"

#include <inttypes.h>

static inline IrValue *push(BodyReader *b, IrValue *value)
{
    ARRAY_PUSH(b->r.arena, &b->operands, value);
    return value;
}

static inline IrValue *push_value(BodyReader *b)
{
    return push(b, body_take_value(b));
}

static IrValue *push_value_of(BodyReader *b, const IrType *type)
{
    return push(b, body_take_value_of(b, type));
}

static void push_block(BodyReader *b)
{
    push(b, &body_take_block(b)->value);
}

static const IrType *simple(const BodyReader *b, IrTypeKind kind)
{
    return &b->module->simple_types[kind];
}

/* Moves the last operand to `index`. */
static void move_last_to(BodyReader *b, size_t index)
{
    IrValue **items = b->operands.items, *last = ARRAY_LAST(&b->operands);
    memmove(items + index + 1, items + index, (b->operands.count - 1 - index) * sizeof *items);
    items[index] = last;
}

static void take_flags(BodyReader *b, IrInst *inst)
{
    uint64_t bits = body_take_optional(b);
    if (bits)
        inst->flags |= bitcode_flags(&b->r, ir_opcode(inst), bits);
}

static uint8_t take_code(BodyReader *b, uint64_t last, const char *what)
{
    uint64_t code = body_take(b);
    return code <= last ? (uint8_t)code : bit_fail(&b->r, "unknown %s %" PRIu64, what, code);
}

static void take_flag(BodyReader *b, IrInst *inst, IrFlag flag)
{
    inst->flags |= take_code(b, 1, "flag") ? flag : 0;
}

static void read_binary(BodyReader *b, IrInst *inst)
{
    const IrType *type = push_value(b)->type;
    push_value_of(b, type);
    inst->value.opcode = bitcode_binary_opcode(&b->r, body_take(b), type);
    take_flags(b, inst);
}

static void read_unary(BodyReader *b, IrInst *inst)
{
    push_value(b);
    inst->value.opcode = bitcode_unary_opcode(&b->r, body_take(b));
    take_flags(b, inst);
}

static void read_cast(BodyReader *b, IrInst *inst)
{
    push_value(b);
    inst->value.type = body_take_type(b);
    inst->value.opcode = bitcode_cast_opcode(&b->r, body_take(b));
    IrValue **source = &b->operands.items[0];
    const IrType *between = bitcode_cast_detour(b->module, ir_opcode(inst), (*source)->type, inst->value.type);
    if (between) {
        b->helper = ir_load_blank_inst(b->function);
        b->helper->value = (IrValue){.kind = VALUE_INST, .opcode = OP_PTRTOINT, .type = between};
        ir_load_operands(b->function, b->helper, source, 1);
        *source = &b->helper->value;
        inst->value.opcode = OP_INTTOPTR;
    }
    take_flags(b, inst);
}

static void read_compare(BodyReader *b, IrInst *inst)
{
    const IrType *type = push_value(b)->type;
    push_value_of(b, type);
    inst->value.opcode = bitcode_compare_opcode(type);
    inst->predicate = take_code(b, ICMP_SLE, "predicate");
    take_flags(b, inst);
}

static void read_select(BodyReader *b, IrInst *inst)
{
    push_value_of(b, push_value(b)->type);
    push_value(b);
    move_last_to(b, 0);
    take_flags(b, inst);
}

static void read_values(BodyReader *b, IrInst *inst)
{
    (void)inst;
    while (body_has_more(b))
        push_value(b);
}

static void read_gep(BodyReader *b, IrInst *inst)
{
    take_flags(b, inst);
    inst->subject = body_take_type(b);
    read_values(b, inst);
}

static void read_vector_update(BodyReader *b, IrInst *inst)
{
    const IrType *vector = push_value(b)->type;
    push_value_of(b, ir_opcode(inst) == OP_INSERTELEMENT ? ir_type_scalar(vector) : vector);
    push_value(b);
}

static void read_member_operation(BodyReader *b, IrInst *inst)
{
    push_value(b);
    if (ir_opcode(inst) == OP_INSERTVALUE)
        push_value(b);
    uint32_t *indices = ARENA_ARRAY(&b->function->arena, uint32_t, b->r.count - b->next);
    while (body_has_more(b)) {
        uint64_t index = body_take(b);
        indices[inst->indices.count++] = (uint32_t)MIN(index, UINT32_MAX);
    }
    inst->indices.items = indices;
}

static void read_phi(BodyReader *b, IrInst *inst)
{
    inst->value.type = body_take_type(b);
    uint32_t count = (b->r.count - b->next) / 2;
    inst->incoming = ARENA_ARRAY(&b->function->arena, IrBlock *, count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t number = body_value_count(b) - (uint32_t)bit_decode_signed(body_take(b));
        push(b, body_value(b, number, inst->value.type));
        inst->incoming[i] = body_take_block(b);
    }
    take_flags(b, inst);
}

static void read_va_arg(BodyReader *b, IrInst *inst)
{
    push_value_of(b, body_take_type(b));
    inst->value.type = body_take_type(b);
}

static void read_alloca(BodyReader *b, IrInst *inst)
{
    inst->subject = body_take_type(b);
    const IrType *count_type = body_take_type(b);
    push(b, body_value(b, body_take(b), count_type));
    uint64_t bits = body_take(b), space = body_has_more(b) ? body_take(b) : b->loader->alloca_address_space;
    if (bits >> ALLOCA_BITS || space > IR_MAX_ADDRESS_SPACE)
        bit_fail(&b->r, "an alloca has unknown flags or an invalid address space");
    inst->alignment = bitcode_alignment(&b->r, (bits & 31) | bits >> ALLOCA_HIGH_ALIGNMENT_SHIFT << 5);
    inst->flags = (bits & ALLOCA_INALLOCA ? IR_INALLOCA : 0) | (bits & ALLOCA_SWIFTERROR ? IR_SWIFTERROR : 0);
    inst->value.type = ir_type_pointer(b->module, inst->subject, (uint32_t)space);
}

static uint8_t take_ordering(BodyReader *b)
{
    uint8_t ordering = take_code(b, ORDER_SEQ_CST, "atomic ordering");
    return ordering != ORDER_NOT_ATOMIC ? ordering : bit_fail(&b->r, "an atomic operation has no ordering");
}

static void read_atomicity(BodyReader *b, IrInst *inst)
{
    inst->ordering = take_ordering(b);
    uint64_t scope = body_take(b);
    if (scope < b->loader->sync_scopes.count)
        inst->sync_scope = b->loader->sync_scopes.items[scope];
    else
        bit_fail(&b->r, "undefined sync scope %" PRIu64, scope);
}

static void read_access(BodyReader *b, IrInst *inst)
{
    push_value(b);
    if (ir_opcode(inst) == OP_LOAD) {
        inst->value.type = body_take_type(b);
    } else {
        push_value(b);
        move_last_to(b, 0);
    }
    inst->alignment = bitcode_alignment(&b->r, body_take(b));
    take_flag(b, inst, IR_VOLATILE);
    if (b->r.code == BC_BODY_LOADATOMIC || b->r.code == BC_BODY_STOREATOMIC)
        read_atomicity(b, inst);
}

static void read_cmpxchg(BodyReader *b, IrInst *inst)
{
    push_value(b);
    push_value_of(b, push_value(b)->type);
    take_flag(b, inst, IR_VOLATILE);
    read_atomicity(b, inst);
    inst->failure_ordering = take_ordering(b);
    take_flag(b, inst, IR_WEAK);
    inst->alignment = bitcode_alignment(&b->r, body_take(b));
}

static void read_atomicrmw(BodyReader *b, IrInst *inst)
{
    push_value(b);
    push_value(b);
    uint64_t operation = body_take(b);
    inst->flags |= operation & ATOMIC_IS_ELEMENTWISE ? IR_ELEMENTWISE : 0U;
    operation &= ~(uint64_t)ATOMIC_IS_ELEMENTWISE;
    inst->predicate =
        operation < RMW_COUNT ? (uint8_t)operation : bit_fail(&b->r, "invalid atomic operation %" PRIu64, operation);
    take_flag(b, inst, IR_VOLATILE);
    read_atomicity(b, inst);
    inst->alignment = bitcode_alignment(&b->r, body_take(b));
}

static void read_branch(BodyReader *b, IrInst *inst)
{
    (void)inst;
    push_block(b);
    if (body_has_more(b)) {
        push_block(b);
        push_value_of(b, ir_type_int(b->module, 1));
        move_last_to(b, 0);
    }
}

/* A switch or an indirectbr. */
static void read_multiway_branch(BodyReader *b, IrInst *inst)
{
    const IrType *type = push_value_of(b, body_take_type(b))->type;
    while (body_has_more(b)) {
        if (ir_opcode(inst) == OP_SWITCH && b->operands.count > 1)
            push(b, body_value(b, body_take(b), type));
        push_block(b);
    }
}

static void read_resume(BodyReader *b, IrInst *inst)
{
    (void)inst;
    push_value(b);
}

static void read_landingpad(BodyReader *b, IrInst *inst)
{
    inst->value.type = body_take_type(b);
    take_flag(b, inst, IR_CLEANUP);
    for (uint64_t count = body_take(b); count > 0 && !b->r.fault; count--) {
        bool is_filter = take_code(b, 1, "clause");
        if (is_filter != (push_value(b)->type->kind == TYPE_ARRAY))
            bit_fail(&b->r, "a clause has the wrong type");
    }
}

static void take_unwind_target(BodyReader *b, IrInst *inst)
{
    if (body_has_more(b)) {
        inst->flags |= IR_HAS_UNWIND_TARGET;
        push_block(b);
        move_last_to(b, 1);
    }
}

static void read_pad_exit(BodyReader *b, IrInst *inst)
{
    push_value_of(b, simple(b, TYPE_TOKEN));
    if (ir_opcode(inst) == OP_CATCHRET)
        push_block(b);
    else
        take_unwind_target(b, inst);
}

/* A catchswitch, catchpad or cleanuppad. */
static void read_pad(BodyReader *b, IrInst *inst)
{
    inst->value.type = simple(b, TYPE_TOKEN);
    push_value_of(b, inst->value.type);
    bool is_switch = ir_opcode(inst) == OP_CATCHSWITCH;
    for (uint64_t count = body_take(b); count > 0 && !b->r.fault; count--)
        push(b, is_switch ? &body_take_block(b)->value : body_take_value(b));
    if (is_switch)
        take_unwind_target(b, inst);
}

void body_read_bundle(BodyReader *b)
{
    uint64_t tag = body_take(b);
    if (tag >= b->loader->bundle_tags.count) {
        bit_fail(&b->r, "undefined operand bundle tag %" PRIu64, tag);
        return;
    }
    IrBundle bundle = {b->loader->bundle_tags.items[tag], (uint32_t)b->bundle_operands.count, 0};
    for (; body_has_more(b); bundle.count++) {
        bool is_metadata = b->r.operands[b->next] == BUNDLE_METADATA_FOLLOWS;
        b->next += is_metadata;
        ARRAY_PUSH(b->r.arena, &b->bundle_operands,
                   is_metadata ? body_take_value_of(b, simple(b, TYPE_METADATA)) : body_take_value(b));
    }
    ARRAY_PUSH(b->r.arena, &b->bundles, bundle);
}

static void adopt_bundles(BodyReader *b, IrCall *call)
{
    call->bundle_count = (uint32_t)b->bundles.count;
    call->bundles = ARENA_COPY(&b->function->arena, IrBundle, b->bundles.items, b->bundles.count);
    for (uint32_t i = 0; i < call->bundle_count; i++)
        call->bundles[i].first += call->argument_count;
    ARRAY_EACH (operand, &b->bundle_operands)
        push(b, *operand);
    b->bundles.count = b->bundle_operands.count = 0;
}

static void take_convention(BodyReader *b, IrInst *inst)
{
    uint64_t bits = body_take(b), known;
    if (ir_opcode(inst) == OP_INVOKE) {
        inst->call->convention = bits & CONVENTION_MASK;
        known = CONVENTION_MASK | INVOKE_HAS_TYPE;
    } else {
        inst->call->convention = bits >> 1 & CONVENTION_MASK;
        known = CONVENTION_MASK << 1 | CALL_HAS_TYPE;
    }
    if (ir_opcode(inst) == OP_CALL) {
        known |= CALL_TAIL | CALL_MUSTTAIL | CALL_NOTAIL | CALL_HAS_FLAGS;
        inst->flags = bits & CALL_NOTAIL     ? IR_NOTAIL
                      : bits & CALL_MUSTTAIL ? IR_MUSTTAIL
                      : bits & CALL_TAIL     ? IR_TAIL
                                             : 0;
        if (bits & CALL_HAS_FLAGS)
            take_flags(b, inst);
    }
    if (bits & ~known)
        bit_fail(&b->r, "a call has unknown flags");
}

/* The targets come before the arguments in the record, and after them in the model. */
static IrValueList take_targets(BodyReader *b, const IrInst *inst)
{
    IrValueList targets = {0};
    if (ir_opcode(inst) == OP_CALL)
        return targets;
    ARRAY_PUSH(b->r.arena, &targets, &body_take_block(b)->value);
    for (uint64_t count = ir_opcode(inst) == OP_CALLBR ? body_take(b) : 1; count > 0 && !b->r.fault; count--)
        ARRAY_PUSH(b->r.arena, &targets, &body_take_block(b)->value);
    return targets;
}

static void read_call(BodyReader *b, IrInst *inst)
{
    IrCall *call = inst->call = ARENA_NEW(&b->function->arena, IrCall);
    call->attrs = bitcode_attribute_list(b->loader, &b->r, body_take(b));
    take_convention(b, inst);
    IrValueList targets = take_targets(b, inst);
    const IrType *type = inst->subject = body_take_type(b);
    IrValue *callee = body_take_value(b);
    if (type->kind != TYPE_FUNCTION) {
        bit_fail(&b->r, "a call's type is not a function type");
        return;
    }
    inst->value.type = type->element;
    for (uint32_t i = 0; i < type->member_count && !b->r.fault; i++)
        push(b, type->members[i]->kind == TYPE_LABEL ? &body_take_block(b)->value
                                                     : body_take_value_of(b, type->members[i]));
    read_values(b, inst);
    call->argument_count = (uint32_t)b->operands.count;
    if (b->bundles.count)
        adopt_bundles(b, call);
    ARRAY_EACH (target, &targets)
        push(b, *target);
    push(b, callee);
}

typedef struct {
    void (*read)(BodyReader *b, IrInst *inst);
    IrOpcode opcode; /* unless `read` finds it */
    bool is_void;    /* else `read` finds the type, or the operands imply it */
} InstLayout;

static const InstLayout layouts[] = {
    [BC_BODY_BINOP] = {read_binary},
    [BC_BODY_UNOP] = {read_unary},
    [BC_BODY_CAST] = {read_cast},
    [BC_BODY_CMP] = {read_compare},
    [BC_BODY_SELECT] = {read_select, OP_SELECT},
    [BC_BODY_FREEZE] = {read_values, OP_FREEZE},
    [BC_BODY_GEP] = {read_gep, OP_GEP},
    [BC_BODY_EXTRACTELT] = {read_values, OP_EXTRACTELEMENT},
    [BC_BODY_INSERTELT] = {read_vector_update, OP_INSERTELEMENT},
    [BC_BODY_SHUFFLEVEC] = {read_vector_update, OP_SHUFFLEVECTOR},
    [BC_BODY_EXTRACTVAL] = {read_member_operation, OP_EXTRACTVALUE},
    [BC_BODY_INSERTVAL] = {read_member_operation, OP_INSERTVALUE},
    [BC_BODY_PHI] = {read_phi, OP_PHI},
    [BC_BODY_VAARG] = {read_va_arg, OP_VA_ARG},
    [BC_BODY_ALLOCA] = {read_alloca, OP_ALLOCA},
    [BC_BODY_LOAD] = {read_access, OP_LOAD},
    [BC_BODY_LOADATOMIC] = {read_access, OP_LOAD},
    [BC_BODY_STORE] = {read_access, OP_STORE, true},
    [BC_BODY_STOREATOMIC] = {read_access, OP_STORE, true},
    [BC_BODY_FENCE] = {read_atomicity, OP_FENCE, true},
    [BC_BODY_CMPXCHG] = {read_cmpxchg, OP_CMPXCHG},
    [BC_BODY_ATOMICRMW] = {read_atomicrmw, OP_ATOMICRMW},
    [BC_BODY_RET] = {read_values, OP_RET, true},
    [BC_BODY_BR] = {read_branch, OP_BR, true},
    [BC_BODY_SWITCH] = {read_multiway_branch, OP_SWITCH, true},
    [BC_BODY_INDIRECTBR] = {read_multiway_branch, OP_INDIRECTBR, true},
    [BC_BODY_UNREACHABLE] = {NULL, OP_UNREACHABLE, true},
    [BC_BODY_RESUME] = {read_resume, OP_RESUME, true},
    [BC_BODY_LANDINGPAD] = {read_landingpad, OP_LANDINGPAD},
    [BC_BODY_CLEANUPRET] = {read_pad_exit, OP_CLEANUPRET, true},
    [BC_BODY_CATCHRET] = {read_pad_exit, OP_CATCHRET, true},
    [BC_BODY_CATCHSWITCH] = {read_pad, OP_CATCHSWITCH},
    [BC_BODY_CATCHPAD] = {read_pad, OP_CATCHPAD},
    [BC_BODY_CLEANUPPAD] = {read_pad, OP_CLEANUPPAD},
    [BC_BODY_CALL] = {read_call, OP_CALL},
    [BC_BODY_INVOKE] = {read_call, OP_INVOKE},
    [BC_BODY_CALLBR] = {read_call, OP_CALLBR},
};

IrInst *body_read_inst(BodyReader *b)
{
    BitReader *r = &b->r;
    const InstLayout *layout = r->code < COUNT_OF(layouts) ? &layouts[r->code] : NULL;
    if (!layout || (!layout->read && !layout->opcode)) {
        bit_fail_unknown(r);
        return NULL;
    }
    IrInst *inst = ARENA_NEW(&b->function->arena, IrInst);
    inst->value =
        (IrValue){.kind = VALUE_INST, .opcode = layout->opcode, .type = layout->is_void ? simple(b, TYPE_VOID) : NULL};
    b->operands.count = 0;
    if (layout->read)
        layout->read(b, inst);
    if (b->bundles.count)
        bit_fail(r, "an operand bundle belongs to no call");
    if (r->fault || !bit_allow(r, b->next))
        return NULL;
    for (size_t i = 0; b->address_uses.count && i < b->operands.count; i++)
        body_add_address_uses(b, inst, b->operands.items[i]);
    ir_load_operands(b->function, inst, b->operands.items, (uint32_t)b->operands.count);
    if (!inst->value.type)
        inst->value.type = ir_infer_type(b->module, inst);
    const char *fault = ir_inst_fault(b->function, inst);
    if (fault)
        bit_fail(r, "%s: %s", ir_opcode_name(ir_opcode(inst)), fault);
    return fault ? NULL : inst;
}
