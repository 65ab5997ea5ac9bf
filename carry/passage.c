#include "carry/passage.h"

#include "carry/ways.h"

/* No guess is quite sure: see flow_from_beliefs. */
#define LEAST_GUESSED_SHARE 0.004F
/* The compiler gives a way out of a loop less than this. */
#define LOOP_EXIT_ODDS 0.04F

enum { CALLEE_TRUST = 3, PROVEN_TRUST = 20 * FULL_TRUST, MOST_GUESSED_TURNS = 4 };

static float guess_share(Guesser *g, const Step *step, float expected)
{
    /* The compiler is sure only of what cannot go on, or is marked as unlikely. */
    bool is_sure = expected < LEAST_GUESSED_SHARE || expected > 1 - LEAST_GUESSED_SHARE;
    if (is_sure)
        return expected;
    Habit habit = habits_find(&g->habits, step);
    float share = habit.share < 0 ? expected : habit.is_close ? habit.share : (habit.share + expected) / 2;
    /* The compiler expects 31 turns of any loop, which is far more than most take. */
    bool ends_loop = MIN(expected, 1 - expected) < LOOP_EXIT_ODDS;
    float least =
        habit.has_place || (habit.is_close && !ends_loop) ? LEAST_GUESSED_SHARE : 1.0F / (MOST_GUESSED_TURNS + 1);
    return MIN(MAX(share, least), 1 - least);
}

static void guess_shares(Guesser *g, const CarryFunction *function, Belief *beliefs)
{
    const Shape *shape = function->shape;
    ARRAY_EACH (step, &shape->steps) {
        uint32_t edge = shape->flow.first[step->block];
        if (step->kind == STEP_SWITCH)
            habits_share_cases(&g->habits, shape, step, beliefs + edge);
        if (step->kind == STEP_BRANCH && beliefs[edge].share < 0 &&
            (beliefs[edge].count < 0 || beliefs[edge + 1].count < 0)) {
            beliefs[edge].share = function->odds[edge].is_counted ? function->odds[edge].value
                                                                  : guess_share(g, step, function->odds[edge].value);
            beliefs[edge + 1].share = 1 - beliefs[edge].share;
        }
    }
    for (uint32_t arc = 0; arc < shape_entry_arc(shape); arc++)
        if (beliefs[arc].share < 0)
            beliefs[arc].share = function->odds[arc].value;
}

const CarryFunction *passage_guessed_callee(const Passage *passage, size_t index)
{
    const Shape *shape = passage->function->shape;
    const Step *step = &shape->steps.items[index];
    bool is_guess = step->kind == STEP_CALL && passage->beliefs &&
                    passage->beliefs[shape_block_arc(shape, step->block)].trust <= CALLEE_TRUST &&
                    (!passage->sighting ||
                     (passage->sighting->callee[index] == NO_NODE && !passage->sighting->origins[index].function));
    return is_guess ? passage->function->callees[step->index] : NULL;
}

/* The old calls of a function that nothing accounts for are likely to be made by the calls that are guessed. They share
 * them as the trial run did. Returns whether there is one. */
static bool believe_callees(const Guesser *g, const Passage *passage, Belief *beliefs)
{
    const Shape *shape = passage->function->shape;
    double entries = beliefs[shape_entry_arc(shape)].count;
    bool has_any = false;
    for (size_t i = 0; g->guessed_calls && i < shape->steps.count; i++) {
        const CarryFunction *callee = passage_guessed_callee(passage, i);
        if (!callee || !callee->partner || g->guessed_calls[callee->index] == 0)
            continue;
        const Account *old = &g->ledger->accounts[callee->partner->index];
        uint32_t block = shape->steps.items[i].block;
        double runs = (double)flow_through(shape, passage->flow, block);
        double missing = MAX(old->seen_calls - old->kept_calls - old->inlined_calls, 0);
        double count = missing * MIN(runs / g->guessed_calls[callee->index], 1);
        double most = passage->sighting ? MOST_GUESSED_TURNS * MAX(runs, entries) : MAX(runs, entries);
        beliefs[shape_block_arc(shape, block)] = (Belief){MIN(count, most), -1, CALLEE_TRUST};
        has_any = true;
    }
    return has_any;
}

/* A new test of a value that an old switch has counted is no guess, if it runs as often as the switch did. It outweighs
 * the old counts behind it, which are from when nothing guarded that code. Returns whether there is one. */
static bool believe_values(const Passage *passage, Belief *beliefs)
{
    const Shape *shape = passage->function->shape;
    bool has_any = false;
    for (size_t i = 0; i < shape->steps.count; i++) {
        const Step *step = &shape->steps.items[i];
        double counted = passage->sighting->origins[i].values_counted * passage->scale;
        double runs = (double)flow_through(shape, passage->flow, step->block);
        if (step->kind != STEP_BRANCH || counted == 0 || !counts_are_near(runs, counted))
            continue;
        GRAPH_EACH_EDGE (edge, &shape->flow, step->block)
            beliefs[edge] = (Belief){runs * beliefs[edge].share, beliefs[edge].share, PROVEN_TRUST};
        has_any = true;
    }
    return has_any;
}

static bool ever_ended_in(const CarryFunction *function, BlockEnd end)
{
    const Shape *shape = function->shape;
    for (uint32_t block = 0; block < shape->flow.node_count; block++)
        if (shape->blocks[block].end == end && (!function->flow || flow_through(shape, function->flow, block)))
            return true;
    return false;
}

/* Counts that do not balance must not leave through a throw or an abort, which would make all that it calls hot. */
static void believe_in_returning(const CarryFunction *function, Belief *beliefs)
{
    const CarryFunction *was = function->partner;
    if (!ever_ended_in(function, END_RETURN) || (was && was->flow && ever_ended_in(was, END_UNREACHABLE)))
        return;
    for (uint32_t block = 0; block < function->shape->flow.node_count; block++) {
        Belief *belief = &beliefs[shape_block_arc(function->shape, block)];
        if (function->shape->blocks[block].end == END_UNREACHABLE && belief->count <= 0)
            *belief = (Belief){0, -1, PROVEN_TRUST};
    }
}

void passage_infer(Guesser *g, Passage *passage, double entries)
{
    const Shape *shape = passage->function->shape;
    Belief *beliefs = beliefs_create(shape, &g->scratch);
    for (uint32_t arc = 0; passage->sighting && arc < shape_entry_arc(shape); arc++) {
        beliefs[arc] = passage->sighting->beliefs[arc];
        beliefs[arc].count *= beliefs[arc].count > 0 ? passage->scale : 1;
    }
    beliefs[shape_entry_arc(shape)] = (Belief){entries, -1, passage->is_sure ? 2 * FULL_TRUST : FULL_TRUST / 8};
    guess_shares(g, passage->function, beliefs);
    believe_in_returning(passage->function, beliefs);
    passage->beliefs = beliefs;
    passage->flow = flow_from_beliefs(shape, beliefs, g->limits, &g->scratch);
    bool knows_values = passage->sighting && believe_values(passage, beliefs);
    if (believe_callees(g, passage, beliefs) || knows_values)
        passage->flow = flow_from_beliefs(shape, beliefs, g->limits, &g->scratch);
}

void passage_scale(Guesser *g, Passage *passage, const uint64_t *flow, double scale)
{
    const Shape *shape = passage->function->shape;
    Belief *beliefs = ARENA_ARRAY(&g->scratch, Belief, shape_entry_arc(shape) + 1);
    for (uint32_t arc = 0; arc <= shape_entry_arc(shape); arc++)
        beliefs[arc] = (Belief){scale * (double)flow[arc], 0.5F, FULL_TRUST};
    passage->flow = flow_from_beliefs(shape, beliefs, g->limits, &g->scratch);
}

/* In `a && b`, a holds at least as often as the branch on the whole says that both do. */
static double guess_select(Guesser *g, const Passage *passage, const Step *step, double runs)
{
    const Shape *shape = passage->function->shape;
    double share = guess_share(g, step, 0.5F);
    const Step *last = &shape->steps.items[shape->blocks[step->block + 1].first_step - 1];
    if (!(step->flags & (STEP_GOES_ON_IF_TRUE | STEP_GOES_ON_IF_FALSE)) || last->kind != STEP_BRANCH ||
        step_way_is_shared(last, 0) == step_way_is_shared(last, 1))
        return share;
    double both = (double)passage->flow[shape->flow.first[step->block] + step_way_is_shared(last, 0)] / runs;
    return step->flags & STEP_GOES_ON_IF_TRUE ? both + (1 - both) * share : (1 - both) * share;
}

double passage_select_share(Guesser *g, const Passage *passage, const Step *step, const Origin *origin, double runs)
{
    if ((!origin->function && origin->values_counted == 0) || origin->way[0].share < 0)
        return guess_select(g, passage, step, runs);
    if ((origin->way[0].count < 0) == (origin->way[1].count < 0))
        return origin->way[0].share;
    return origin->way[0].count < 0 ? MAX(1 - origin->way[1].count * passage->scale / runs, 0)
                                    : MIN(origin->way[0].count * passage->scale / runs, 1);
}

Origin passage_origin(const Passage *passage, size_t step)
{
    if (passage->sighting)
        return passage->sighting->origins[step];
    if (!passage->evidence)
        return (Origin){0};
    const CarryFunction *was = passage->function->partner;
    Origin origin = {was, &was->shape->steps.items[step], 1};
    double ways[2] = {0, 0};
    if (origin.step->kind == STEP_SELECT)
        old_step_ways(was, origin.step, ways);
    origin.way[0].share = ways[0] + ways[1] > 0 ? (float)(ways[0] / (ways[0] + ways[1])) : -1;
    return origin;
}

/* That holds where it was matched, behind edges that were, and
 * where ways meet again. */
bool *passage_sure_blocks(const Passage *passage, Arena *arena)
{
    const Shape *shape = passage->function->shape;
    bool *is_sure = ARENA_ARRAY(arena, bool, shape->flow.node_count);
    memset(is_sure, passage->is_sure, shape->flow.node_count);
    if (!passage->beliefs)
        return is_sure;
    uint64_t *sure_flow = ARENA_ZEROED(arena, uint64_t, shape->flow.node_count);
    sure_flow[0] = passage->is_sure ? passage->flow[shape_entry_arc(shape)] : 0;
    uint64_t last_sure = 0;
    DepthFirstWalk walk = graph_walk(&shape->flow, 0, arena);
    for (uint32_t place = walk.count; place--;) {
        uint32_t block = walk.postorder[place];
        uint64_t runs = flow_through(shape, passage->flow, block);
        is_sure[block] = passage->beliefs[shape_block_arc(shape, block)].trust > CALLEE_TRUST ||
                         sure_flow[block] >= runs - runs / 8 || runs == last_sure;
        last_sure = is_sure[block] && runs ? runs : last_sure;
        GRAPH_EACH_EDGE (edge, &shape->flow, block)
            if (passage->beliefs[edge].trust ||
                (is_sure[block] && passage->beliefs[edge].share > 1 - LEAST_GUESSED_SHARE / 2))
                sure_flow[shape->flow.target[edge]] += passage->flow[edge];
    }
    return is_sure;
}
