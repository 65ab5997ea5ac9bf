#include "carry/describe.h"

#include "ir/call.h"
#include "ir/constant.h"
#include "ir/debug.h"
#include "passes/value_profile.h"

typedef struct {
    InstrFunction *function;
    const Hasher *hasher;
    Shape *shape;
    IntMap callee_numbers;
    size_t next_select, next_size, next_vtable; /* in the function's sites */
    const MdNode *scope;                        /* of the last place, which `written_in` and `first_line` are of */
    uint16_t written_in;
    uint32_t first_line;
} Describer;

typedef enum {
    WORK_ADD,
    WORK_MULTIPLY,
    WORK_DIVIDE,
    WORK_SHIFT_LEFT,
    WORK_SHIFT_RIGHT,
    WORK_AND,
    WORK_OR,
    WORK_XOR,
    WORK_FLOAT_ADD,
    WORK_FLOAT_MULTIPLY,
    WORK_CONVERT,
    WORK_STORE,
    WORK_ATOMIC,
    WORK_INTRINSIC,
    WORK_VECTOR,
    WORK_CATCH,
    WORK_NONE, /* loads, casts, addresses and the like, which compilers move and respell freely */
} WorkClass;

static WorkClass work_class(const IrInst *inst)
{
    switch (ir_opcode(inst)) {
    case OP_ADD:
    case OP_SUB:
        return WORK_ADD;
    case OP_MUL:
        return WORK_MULTIPLY;
    case OP_UDIV:
    case OP_SDIV:
    case OP_UREM:
    case OP_SREM:
        return WORK_DIVIDE;
    case OP_SHL:
        return WORK_SHIFT_LEFT;
    case OP_LSHR:
    case OP_ASHR:
        return WORK_SHIFT_RIGHT;
    case OP_AND:
        return WORK_AND;
    case OP_OR:
        return inst->flags & IR_DISJOINT ? WORK_ADD : WORK_OR;
    case OP_XOR:
        return WORK_XOR;
    case OP_FADD:
    case OP_FSUB:
    case OP_FNEG:
        return WORK_FLOAT_ADD;
    case OP_FMUL:
    case OP_FDIV:
    case OP_FREM:
        return WORK_FLOAT_MULTIPLY;
    case OP_FPTOUI:
    case OP_FPTOSI:
    case OP_UITOFP:
    case OP_SITOFP:
        return WORK_CONVERT;
    case OP_STORE:
        return WORK_STORE;
    case OP_CMPXCHG:
    case OP_ATOMICRMW:
        return WORK_ATOMIC;
    case OP_INSERTELEMENT:
    case OP_EXTRACTELEMENT:
    case OP_SHUFFLEVECTOR:
        return WORK_VECTOR;
    default:
        return ir_is_eh_pad(inst) ? WORK_CATCH : WORK_NONE;
    }
}

static Place place_of(Describer *d, const IrInst *decider, const IrInst *user)
{
    IrLocation location = ir_location(decider ? decider->location : NULL);
    if (!location.line)
        location = ir_location(user->location);
    if (!location.line)
        return (Place){0};
    if (location.scope != d->scope) {
        const MdNode *subprogram = ir_scope_subprogram(d->scope = location.scope);
        Bytes name = md_as_text(md_get(subprogram, KEY_NAME));
        uint16_t print = (uint16_t)print_of_text(bytes_split(&name, '<'));
        d->written_in = MAX(print, 1);
        d->first_line = (uint32_t)md_as_number(md_get(subprogram, KEY_LINE));
    }
    return (Place){d->written_in, (uint8_t)(location.line - d->first_line), (uint8_t)location.column};
}

static void add_step(Describer *d, Step step)
{
    ARRAY_PUSH(d->function->arena, &d->shape->steps, step);
}

static void add_two_way(Describer *d, StepKind kind, const IrInst *inst)
{
    Condition condition = condition_of(d->hasher, ir_operand(inst, 0));
    for (uint32_t arm = 1; kind == STEP_SELECT && ir_type_is_int(inst->value.type, 1) && arm <= 2; arm++)
        if (ir_operand(inst, arm)->kind == VALUE_INT)
            condition.flags |= arm == 1 ? STEP_GOES_ON_IF_FALSE : STEP_GOES_ON_IF_TRUE;
    add_step(d, (Step){.kind = (uint8_t)kind,
                       .flags = condition.flags,
                       .test = condition.test,
                       .range = condition.range,
                       .place = place_of(d, condition.decider, inst)});
}

/* Sites are in layout order, so each list is walked once. */
static bool is_next_site(const SiteList *sites, size_t *next, const IrInst *inst)
{
    bool is_next = *next < sites->count && sites->items[*next].inst == inst;
    *next += is_next;
    return is_next;
}

static void add_direct_call(Describer *d, const IrInst *call, const IrGlobal *callee, bool profiles_size)
{
    bool is_new;
    MapValue *number = int_map_put(d->function->arena, &d->callee_numbers, (uintptr_t)callee, &is_new);
    if (is_new) {
        number->number = d->shape->callees.count;
        ARRAY_PUSH(d->function->arena, &d->shape->callees, d->hasher->keys[callee->value.id]);
    }
    Print constants = 0;
    for (uint32_t i = 0; i < call->call->argument_count; i++)
        constants += print_of_constant(ir_operand(call, i));
    add_step(d, (Step){.kind = STEP_CALL,
                       .flags = profiles_size ? STEP_PROFILES_SIZE : 0,
                       .index = (uint32_t)number->number,
                       .test.detail = constants ? print_to_byte(constants) : 0});
}

/* Returns what it adds to the block's work. */
static Print add_call(Describer *d, const IrInst *call)
{
    const Sites *sites = &d->function->sites;
    if (ir_call_is_indirect(call)) {
        const IrInst *vtable = value_profile_vtable(call);
        bool profiles_vtable = vtable && is_next_site(&sites->values[VALUE_VTABLE], &d->next_vtable, vtable);
        add_step(d, (Step){.kind = STEP_INDIRECT_CALL,
                           .flags = profiles_vtable ? STEP_PROFILES_VTABLE : 0,
                           .test = test_of_value(d->hasher, ir_callee(call)),
                           .place = place_of(d, NULL, call)});
        return 0;
    }
    const IrGlobal *callee = ir_as_global(ir_strip_pointer_casts(ir_callee(call)));
    bool profiles_size = is_next_site(&sites->values[VALUE_MEMOP_SIZE], &d->next_size, call);
    if (!callee)
        return 'a';
    if (profiles_size || ir_called_intrinsic(call) == INTRINSIC_NONE) {
        add_direct_call(d, call, callee, profiles_size);
        return 0;
    }
    /* Those without a result are mostly markers, which come and go with flags. */
    return call->value.type->kind == TYPE_VOID ? 0 : d->hasher->keys[callee->value.id].stem;
}

static BlockEnd add_ending(Describer *d, const IrInst *last, uint32_t first_edge)
{
    IrOpcode opcode = ir_opcode(last);
    uint32_t ways = ir_successor_count(last);
    if (opcode == OP_BR && ways == 2) {
        add_two_way(d, STEP_BRANCH, last);
        return END_BRANCH;
    }
    if (opcode == OP_SWITCH || opcode == OP_INDIRECTBR) {
        add_step(d, (Step){.kind = opcode == OP_SWITCH ? STEP_SWITCH : STEP_JUMP,
                           .test = test_of_value(d->hasher, ir_operand(last, 0)),
                           .range.operand = opcode == OP_SWITCH ? print_of_operand(d->hasher, ir_operand(last, 0)) : 0,
                           .place = place_of(d, NULL, last)});
        for (uint32_t slot = 1; opcode == OP_SWITCH && slot < ways; slot++)
            d->shape->cases[first_edge + slot] = (int32_t)ir_int_signed(ir_operand(last, 2 * slot));
        return opcode == OP_SWITCH ? END_SWITCH : END_OTHER;
    }
    if (!ways)
        return opcode == OP_UNREACHABLE ? END_UNREACHABLE : END_RETURN;
    return opcode == OP_INVOKE ? END_INVOKE : ways == 1 ? END_GOTO : END_OTHER;
}

static void describe_block(Describer *d, BlockId index)
{
    ShapeBlock *block = &d->shape->blocks[index];
    const IrBlock *ir = d->function->cfg->blocks[index];
    Print sum = 0; /* so that the order does not count */
    IR_EACH_INST (inst, ir) {
        WorkClass class = work_class(inst);
        Print print = 0;
        if (ir_is_call(inst)) {
            print = add_call(d, inst);
            class = print ? WORK_INTRINSIC : WORK_NONE;
        } else if (is_next_site(&d->function->sites.selects, &d->next_select, inst)) {
            add_two_way(d, STEP_SELECT, inst);
        } else if (class == WORK_STORE) {
            print = print_of_constant(ir_operand(inst, 0)) + print_of_field(d->hasher, ir_operand(inst, 1));
        } else if (ir_opcode_is_binary(ir_opcode(inst))) {
            print = print_of_constant(ir_operand(inst, 1)) + (ir_opcode(inst) == OP_SUB || ir_opcode(inst) == OP_FSUB);
            class = ir_type_is_int(inst->value.type, 1) ? WORK_NONE : class;
        }
        if (class != WORK_NONE) {
            block->work |= 1U << class;
            sum += print_mix(print, class);
        }
    }
    block->print = print_to_byte(sum);
    block->end = (uint8_t)add_ending(d, ir->last, d->shape->flow.first[index]);
    if (block->work && d->shape->steps.count == block->first_step)
        add_step(d, (Step){.kind = STEP_WORK});
    block[1].first_step = (uint32_t)d->shape->steps.count;
}

/* NO_NODE for the second half of a split edge. */
static uint32_t arc_of(const InstrPlan *plan, const PlanEdge *edge, const Shape *shape)
{
    if (edge->source == plan->outside)
        return shape_entry_arc(shape);
    return edge->target == plan->outside ? shape_block_arc(shape, edge->source) : edge->cfg_edge;
}

CounterMap counter_map_of_plan(const InstrPlan *plan, const Shape *shape, Arena *arena)
{
    CounterMap map = {0};
    bool *is_heard = ARENA_ZEROED(plan->function->arena, bool, shape_entry_arc(shape) + 1);
    ARRAY_RESERVE(arena, &map.counted, plan->counter_count);
    for (uint32_t i = 0; i < plan->counter_count; i++) {
        map.counted.items[map.counted.count++] = arc_of(plan, &plan->edges[plan->counters[i].edge], shape);
        is_heard[ARRAY_LAST(&map.counted)] = true;
    }
    for (uint32_t i = 0; i < plan->function->edge_count; i++)
        if (plan->edges[i].in_tree)
            is_heard[arc_of(plan, &plan->edges[i], shape)] = true;
    for (uint32_t edge = 0; edge < graph_edge_count(&shape->flow); edge++)
        if (!is_heard[edge])
            ARRAY_PUSH(arena, &map.silent, edge);
    return map;
}

Shape shape_of_plan(const InstrPlan *plan, const Hasher *hasher, uint16_t file)
{
    InstrFunction *function = plan->function;
    Shape shape = {.flow = function->cfg->successors, .file = file};
    shape.cases = ARENA_ZEROED(function->arena, int32_t, graph_edge_count(&shape.flow));
    shape.blocks = ARENA_ZEROED(function->arena, ShapeBlock, shape.flow.node_count + 1);
    sites_add_vtables(&function->sites, function->arena);
    Describer describer = {function, hasher, &shape};
    for (BlockId block = 0; block < shape.flow.node_count; block++)
        describe_block(&describer, block);
    shape.counters = counter_map_of_plan(plan, &shape, function->arena);
    return shape;
}
