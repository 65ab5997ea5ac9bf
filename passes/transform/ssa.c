#include "passes/transform/ssa.h"

#include "ir/build.h"
#include "ir/constant.h"

typedef ARRAY(IrBlock *) Blocks;

/* A block between the one that is asked about and the definitions that reach it. */
typedef struct Node {
    IrBlock *block;
    IrValue *value;         /* at its end */
    struct Node *source;    /* the block whose definition or phi reaches its end */
    struct Node *dominator; /* immediate, within the region */
    ARRAY(struct Node *) predecessors;
    uint32_t number; /* in post-order, from 1; 0 if no definition reaches it */
    bool is_seen, is_expanded;
    IrInst *phi;
} Node;

typedef ARRAY(Node *) Nodes;

typedef struct {
    SsaVariable *variable;
    Arena *arena;
    IntMap nodes;
    Nodes defined;
    Nodes open; /* the others that a definition reaches, in post-order */
    Node above; /* dominates all definitions */
} Region;

void ssa_define(SsaVariable *variable, IrBlock *block, IrValue *value)
{
    int_map_put(&variable->arena, &variable->at_end, (uintptr_t)block, NULL)->pointer = value;
}

void ssa_free(SsaVariable *variable)
{
    arena_free(&variable->arena);
}

static void *find(const IntMap *by_block, const IrBlock *block)
{
    const MapValue *found = int_map_find(by_block, (uintptr_t)block);
    return found ? found->pointer : NULL;
}

/* One for each edge; in the order of the block's first phi, if it has one. */
static Blocks predecessors_of(const IrBlock *block, Arena *arena)
{
    if (ir_opcode(block->first) == OP_PHI && block->first->operand_count)
        return (Blocks){block->first->incoming, block->first->operand_count};
    Blocks blocks = {0};
    IR_EACH_USE (use, &block->value)
        ARRAY_PUSH(arena, &blocks, use->user->block);
    return blocks;
}

static IrValue *no_value(const SsaVariable *variable, const IrBlock *block)
{
    return ir_const_poison(block->function->global.module, variable->type);
}

static Node *node_of(Region *region, IrBlock *block, Nodes *pending)
{
    MapValue *slot = int_map_put(region->arena, &region->nodes, (uintptr_t)block, NULL);
    if (slot->pointer)
        return slot->pointer;
    Node *node = slot->pointer = ARENA_NEW(region->arena, Node);
    *node = (Node){block, find(&region->variable->at_end, block)};
    ARRAY_PUSH(region->arena, node->value ? &region->defined : pending, node);
    return node;
}

/* Goes backwards from `block` until each path meets a definition. */
static Node *explore(Region *region, IrBlock *block)
{
    Nodes pending = {0};
    Node *start = node_of(region, block, &pending);
    while (pending.count) {
        Node *node = ARRAY_POP(&pending);
        Blocks blocks = predecessors_of(node->block, region->arena);
        ARRAY_EACH (predecessor, &blocks)
            ARRAY_PUSH(region->arena, &node->predecessors, node_of(region, *predecessor, &pending));
    }
    return start;
}

static void make_definition(Region *region, Node *node)
{
    node->source = node;
    node->dominator = &region->above;
}

/* Goes forwards from the definitions, the last successor first. */
static void number_nodes(Region *region)
{
    Nodes stack = {0};
    while (region->defined.count) {
        Node *node = ARRAY_POP(&region->defined);
        make_definition(region, node);
        node->is_seen = true;
        ARRAY_PUSH(region->arena, &stack, node);
    }
    uint32_t next = 1;
    while (stack.count) {
        Node *node = stack.items[stack.count - 1];
        if (node->is_expanded) {
            node->number = next++;
            stack.count--;
            if (!node->value)
                ARRAY_PUSH(region->arena, &region->open, node);
            continue;
        }
        node->is_expanded = true;
        for (uint32_t slot = 0; slot < ir_successor_count(node->block->last); slot++) {
            Node *successor = find(&region->nodes, ir_successor(node->block->last, slot));
            if (successor && !successor->is_seen) {
                successor->is_seen = true;
                ARRAY_PUSH(region->arena, &stack, successor);
            }
        }
    }
    /* An unreachable predecessor defines poison. */
    ARRAY_EACH (node, &region->open) {
        ARRAY_EACH (each, &(*node)->predecessors) {
            if ((*each)->number)
                continue;
            make_definition(region, *each);
            (*each)->value = no_value(region->variable, (*each)->block);
            (*each)->number = next++;
        }
    }
    region->above.number = next;
}

/* A node whose dominator is not known yet has no say. */
static Node *common_dominator(Node *a, Node *b)
{
    while (a != b) {
        Node **lower = a->number < b->number ? &a : &b;
        if (!(*lower)->dominator)
            return lower == &a ? b : a;
        *lower = (*lower)->dominator;
    }
    return a;
}

/* Cooper, Harvey and Kennedy, "A Simple, Fast Dominance Algorithm", 2001. */
static bool refine_dominator(Node *node)
{
    Node *old = node->dominator, *common = NULL;
    ARRAY_EACH (predecessor, &node->predecessors)
        common = common ? common_dominator(common, *predecessor) : *predecessor;
    node->dominator = common;
    return common != old;
}

/* A block needs a phi if it is in the dominance frontier of a definition or of another phi. */
static bool refine_source(Node *node)
{
    Node *old = node->source, *source = old == node ? node : node->dominator->source;
    ARRAY_EACH (predecessor, &node->predecessors)
        for (const Node *between = *predecessor; source != node && between != node->dominator;
             between = between->dominator)
            source = between->source == between ? node : source;
    node->source = source;
    return source != old;
}

static void refine_until_stable(const Nodes *postorder, bool (*refine)(Node *))
{
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = postorder->count; i--;)
            changed |= refine(postorder->items[i]);
    }
}

static IrInst *add_phi(const SsaVariable *variable, IrBlock *block, MdNode *location)
{
    return ir_build(&(IrBuilder){ir_ahead_of(block->first), location}, OP_PHI, variable->type, NULL, 0, variable->name);
}

/* NULL unless all predecessors are known to end with one value. */
static IrValue *common_value(const Node *node)
{
    IrValue *value = node->predecessors.items[0]->source->value;
    ARRAY_EACH (predecessor, &node->predecessors)
        if ((*predecessor)->source->value != value)
            return NULL;
    return value;
}

static void add_phis(Region *region)
{
    ARRAY_EACH (each, &region->open) {
        Node *node = *each;
        if (node->source != node || (node->value = common_value(node)))
            continue;
        node->phi = add_phi(region->variable, node->block, NULL);
        node->value = &node->phi->value;
    }
    for (size_t i = region->open.count; i--;) {
        const Node *node = region->open.items[i];
        ssa_define(region->variable, node->block, node->source->value);
        for (size_t p = 0; node->phi && p < node->predecessors.count; p++)
            ir_phi_add(node->block->function, node->phi, node->predecessors.items[p]->source->value,
                       node->predecessors.items[p]->block);
    }
}

static IrValue *value_at_end(SsaVariable *variable, IrBlock *block)
{
    IrValue *known = find(&variable->at_end, block);
    if (known)
        return known;
    Arena arena = {0};
    Region region = {variable, &arena};
    const Node *start = explore(&region, block);
    number_nodes(&region);
    refine_until_stable(&region.open, refine_dominator);
    refine_until_stable(&region.open, refine_source);
    add_phis(&region);
    IrValue *value = start->source ? start->source->value : no_value(variable, block);
    arena_free(&arena);
    return value;
}

/* One that finding the predecessors' values may have added to this very block. */
static IrInst *find_same_phi(const IrBlock *block, const Blocks *predecessors, IrValue *const *values)
{
    IR_EACH_PHI (phi, block) {
        size_t same = 0;
        while (same < MIN(predecessors->count, phi->operand_count) && ir_operand(phi, (uint32_t)same) == values[same] &&
               phi->incoming[same] == predecessors->items[same])
            same++;
        if (same == predecessors->count)
            return phi;
    }
    return NULL;
}

IrValue *ssa_value_at_start(SsaVariable *variable, IrBlock *block)
{
    if (!find(&variable->at_end, block))
        return value_at_end(variable, block);
    Blocks predecessors = predecessors_of(block, &variable->arena);
    IrValue **values = ARENA_ARRAY(&variable->arena, IrValue *, predecessors.count);
    bool all_same = true;
    for (size_t i = 0; i < predecessors.count; i++) {
        values[i] = value_at_end(variable, predecessors.items[i]);
        all_same &= values[i] == values[0];
    }
    if (all_same)
        return predecessors.count ? values[0] : no_value(variable, block);
    IrInst *phi = find_same_phi(block, &predecessors, values);
    if (phi)
        return &phi->value;
    phi = add_phi(variable, block, ir_first_non_phi(block)->location);
    for (size_t i = 0; i < predecessors.count; i++)
        ir_phi_add(block->function, phi, values[i], predecessors.items[i]);
    return &phi->value;
}
