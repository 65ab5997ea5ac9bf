/* Counter promotion: inside a loop a counter starts from 0 in a register, and each exit adds that to memory. */
#include "passes/lower/state.h"

#include "analysis/loops.h"
#include "ir/build.h"
#include "ir/call.h"
#include "passes/transform/ssa.h"

typedef struct {
    CounterUpdates updates; /* in its own blocks */
    U32Array exits;         /* the blocks that it leaves to, by their sources in reverse post-order; with repeats */
    uint32_t exiting_count, last_exiting;
    IrBlock *preheader; /* NULL if nothing can be promoted */
    U32Array children;  /* in reverse post-order */
} LoopFacts;

typedef struct {
    const PromotionOptions *options;
    int64_t *total;
    const BodyVisit *visit;
    Arena *arena;
    const Cfg *cfg;
    const Loops *loops;
    LoopFacts *facts;
    uint32_t *allowance; /* by depth: see find_allowance */
} Promoter;

static IrBlock *find_preheader(const Promoter *p, uint32_t loop)
{
    const Cfg *cfg = p->cfg;
    BlockId outside = NO_NODE;
    GRAPH_EACH_EDGE (edge, &cfg->predecessors, p->loops->items[loop].header) {
        BlockId source = cfg->predecessors.target[edge];
        if (loop_has_block(p->loops, loop, source))
            continue;
        if (outside != NO_NODE)
            return NULL;
        outside = source;
    }
    if (outside == NO_NODE || graph_degree(&cfg->successors, outside) != 1)
        return NULL;
    IrOpcode opcode = ir_opcode(cfg->blocks[outside]->last);
    return opcode == OP_BR || opcode == OP_SWITCH || opcode == OP_INDIRECTBR ? cfg->blocks[outside] : NULL;
}

/* Each must be able to hold code, and be reached only from the loop. */
static bool has_own_exits(const Promoter *p, uint32_t loop, uint32_t *checked_for)
{
    ARRAY_EACH (exit, &p->facts[loop].exits) {
        if (checked_for[*exit] == loop)
            continue;
        checked_for[*exit] = loop;
        if (!ir_insertion_point(p->cfg->blocks[*exit]))
            return false;
        GRAPH_EACH_EDGE (edge, &p->cfg->predecessors, *exit)
            if (!loop_has_block(p->loops, loop, p->cfg->predecessors.target[edge]))
                return false;
    }
    return true;
}

/* Returns the outermost loops. */
static U32Array study_loops(Promoter *p)
{
    const Loops *loops = p->loops;
    U32Array outermost = {0};
    for (uint32_t place = 0; place < p->cfg->walk.count; place++) {
        BlockId block = cfg_reverse_postorder(p->cfg, place);
        uint32_t own = loops->innermost[block];
        if (is_loop_header(loops, block)) {
            uint32_t parent = loops->items[own].parent;
            ARRAY_PUSH(p->arena, parent == NO_LOOP ? &outermost : &p->facts[parent].children, own);
        }
        GRAPH_EACH_EDGE (edge, &p->cfg->successors, block) {
            BlockId target = p->cfg->successors.target[edge];
            for (uint32_t loop = own; loop != NO_LOOP && !loop_has_block(loops, loop, target);
                 loop = loops->items[loop].parent) {
                LoopFacts *facts = &p->facts[loop];
                ARRAY_PUSH(p->arena, &facts->exits, target);
                facts->exiting_count += facts->last_exiting != block; /* the entry, 0, is in no loop */
                facts->last_exiting = block;
            }
        }
    }
    uint32_t *checked_for = graph_no_nodes(p->cfg->block_count, p->arena);
    for (uint32_t loop = 0; loop < loops->count; loop++)
        p->facts[loop].preheader = has_own_exits(p, loop, checked_for) ? find_preheader(p, loop) : NULL;
    return outermost;
}

static bool is_speculative(const Promoter *p, const LoopFacts *facts)
{
    return facts->preheader && facts->exiting_count != 1 && facts->exiting_count <= p->options->max_exiting_blocks &&
           !p->options->into_loops;
}

/* How many counters a loop may promote, given that of the loops around it. With several ways out, an update may run
 * more often at an exit than it did inside, so the loop that holds the exit must have room to promote it again. */
static uint32_t allowance_of(const Promoter *p, const LoopFacts *facts)
{
    if (!facts->preheader || (facts->exiting_count != 1 && facts->exiting_count > p->options->max_exiting_blocks))
        return 0;
    uint32_t most = p->options->max_per_loop;
    for (size_t i = 0; is_speculative(p, facts) && i < facts->exits.count; i++) {
        uint32_t target = p->loops->innermost[facts->exits.items[i]];
        if (target == NO_LOOP)
            continue;
        uint32_t room = p->allowance[p->loops->items[target].depth];
        most = MIN(most, room - MIN(room, (uint32_t)p->facts[target].updates.count));
    }
    return most;
}

static uint32_t find_allowance(Promoter *p, uint32_t loop)
{
    if (!is_speculative(p, &p->facts[loop]))
        return allowance_of(p, &p->facts[loop]);
    /* First the loop at each depth, and then, from the outside in, its allowance in its place. */
    uint32_t depth = p->loops->items[loop].depth;
    for (uint32_t outer = loop; outer != NO_LOOP; outer = p->loops->items[outer].parent)
        p->allowance[p->loops->items[outer].depth] = outer;
    for (uint32_t level = 1; level <= depth; level++)
        p->allowance[level] = allowance_of(p, &p->facts[p->allowance[level]]);
    return p->allowance[depth];
}

typedef ARRAY(IrInst *) Places;

/* Where each exit gets its updates. Empty if the loop is to be left alone. */
static Places find_places(const Promoter *p, const LoopFacts *facts)
{
    Places places = {0};
    IntMap seen = {0};
    ARRAY_EACH (exit, &facts->exits) {
        IrBlock *block = p->cfg->blocks[*exit];
        if (!int_set_add(p->arena, &seen, (uintptr_t)block))
            continue;
        bool suspends = false;
        IR_EACH_USE (use, &block->value)
            suspends |= is_coroutine_exit(use->user, block);
        if (suspends)
            continue;
        if (p->options->skip_returning && ir_opcode(block->last) == OP_RET)
            return (Places){0};
        ARRAY_PUSH(p->arena, &places, ir_insertion_point(block));
    }
    return places;
}

/* A relocated counter's address is worked out by two instructions, which need not reach the exit. */
static IrValue *address_at(IrBuilder *builder, IrValue *address)
{
    const IrInst *conversion = ir_as_inst(address);
    if (!conversion)
        return address;
    const IrInst *sum = ir_as_inst(ir_operand(conversion, 0));
    IrBuilder copier = {builder->point, builder->location ? builder->location : sum->location};
    IrValue *copy = ir_build_binary(&copier, OP_ADD, ir_operand(sum, 0), ir_operand(sum, 1));
    return &ir_build(builder, OP_INTTOPTR, address->type, &copy, 1, BYTES(""))->value;
}

static void update_at_exit(Promoter *p, IrInst *place, IrValue *counter, IrValue *amount)
{
    IrBuilder builder = ir_builder_before(place);
    IrValue *address = address_at(&builder, counter);
    if (p->options->atomic) {
        ir_build_atomic(&builder, RMW_ADD, address, amount, ORDER_SEQ_CST);
        return;
    }
    IrLayout *layout = visit_layout(p->visit);
    IrInst *old = ir_build_load(&builder, layout, amount->type, address, BYTES("pgocount.promoted"));
    IrInst *store = ir_build_store(&builder, layout, ir_build_binary(&builder, OP_ADD, &old->value, amount), address);
    uint32_t outer = p->loops->innermost[block_id(place->block)];
    if (p->options->through_nests && outer != NO_LOOP)
        ARRAY_PUSH(p->arena, &p->facts[outer].updates, (CounterUpdate){old, store});
}

static void promote(Promoter *p, CounterUpdate update, IrBlock *preheader, const Places *places)
{
    IrValue *old = &update.load->value;
    SsaVariable sum = {old->type, update.load->name};
    ssa_define(&sum, preheader, ir_const_zero(preheader->function->global.module, old->type));
    ssa_define(&sum, update.store->block, ir_operand(update.store, 0));
    ir_replace_uses(old, ssa_value_at_start(&sum, update.load->block));
    ARRAY_EACH (place, places)
        update_at_exit(p, *place, ir_operand(update.store, 1), ssa_value_at_start(&sum, (*place)->block));
    ssa_free(&sum);
    ir_erase(update.load);
    ir_erase(update.store);
}

static void promote_in_loop(Promoter *p, uint32_t loop)
{
    const LoopFacts *facts = &p->facts[loop];
    uint32_t allowance = facts->updates.count ? find_allowance(p, loop) : 0;
    Places places = allowance ? find_places(p, facts) : (Places){0};
    for (size_t i = 0; places.count && i < facts->updates.count; i++) {
        promote(p, facts->updates.items[i], facts->preheader, &places);
        if (--allowance == 0 || (p->options->max_total != -1 && ++*p->total >= p->options->max_total))
            break;
    }
}

void promote_counters(Lowering *lowering, const BodyVisit *visit, const CounterUpdates *updates)
{
    Arena *arena = visit->arena;
    const Cfg *cfg = cfg_build(visit->function, arena);
    const Loops *loops = loops_compute(cfg, dominators_compute(cfg, arena), arena);
    Promoter p = {&lowering->options->promotion,
                  &lowering->promotions,
                  visit,
                  arena,
                  cfg,
                  loops,
                  ARENA_ZEROED(arena, LoopFacts, loops->count),
                  ARENA_ARRAY(arena, uint32_t, loops->count + 1)};
    ARRAY_EACH (update, updates) {
        uint32_t loop = loops->innermost[block_id(update->load->block)];
        if (loop != NO_LOOP)
            ARRAY_PUSH(arena, &p.facts[loop].updates, *update);
    }
    /* Later loops first, and each after those inside it, whose exits add to its updates. */
    for (U32Array stack = study_loops(&p); stack.count;) {
        U32Array *children = &p.facts[stack.items[stack.count - 1]].children;
        if (!children->count)
            promote_in_loop(&p, ARRAY_POP(&stack));
        ARRAY_EACH (child, children)
            ARRAY_PUSH(arena, &stack, *child);
        children->count = 0;
    }
}
