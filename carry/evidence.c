#include "carry/evidence.h"

#include "carry/align.h"
#include "carry/ways.h"

/* The scores in a callee must add up to this much for each step, or to the second number. */
enum { SCORE_PER_STEP = 10, CONVINCING_SCORE = 70, SURVIVOR_SCORE_PER_STEP = 14 };

/* A partner of which less is recognised, and which is less of the new function, has only the name in common. */
#define LEAST_RECOGNISED 0.12

enum { MOST_ALIGNMENTS = 3, MOST_CASES_SEARCHED = 512 };

typedef struct {
    Alignment both;
    Evidence *evidence;
    Arena *arena;
} Gathering;

Belief *beliefs_create(const Shape *shape, Arena *arena)
{
    Belief *beliefs = ARENA_ARRAY(arena, Belief, shape_entry_arc(shape) + 1);
    for (uint32_t arc = 0; arc <= shape_entry_arc(shape); arc++)
        beliefs[arc] = (Belief){-1, -1, 0};
    return beliefs;
}

double old_decision_count(const CarryFunction *function)
{
    double sum = 0;
    ARRAY_EACH (step, &function->shape->steps)
        sum += step_is_decision(step) ? (double)flow_through(function->shape, function->flow, step->block) : 0;
    return sum;
}

/* What a callee does on entry also tells how often its call runs. */
static void believe_block(const Gathering *g, const Item *is, double count, uint8_t trust)
{
    for (const Item *item = is;;) {
        const Sighting *sighting = &g->evidence->sightings[item->frame];
        Belief *belief = &sighting->beliefs[shape_block_arc(sighting->function->shape, item->step->block)];
        if (trust > belief->trust)
            *belief = (Belief){count, -1, trust};
        uint32_t call = g->both.new.frames.items[item->frame].call;
        if (item->step->block != 0 || call == NO_NODE)
            return;
        item = &g->both.new.items.items[call];
    }
}

static void carry_item(const Gathering *g, const Item *was, const Item *is)
{
    const Sighting *sighting = &g->evidence->sightings[is->frame];
    const Frame *frame = &g->both.old.frames.items[was->frame];
    Origin *origin = &sighting->origins[is->step - sighting->function->shape->steps.items];
    *origin = (Origin){frame->function, was->step, frame->scale, 0, {{-1, -1}, {-1, -1}}};
    Belief *edges = sighting->beliefs + item_first_edge(&g->both.new, is);
    bool runs_as_often = true;
    if (step_is_two_way(is->step)) {
        Belief *ways = is->kind == STEP_SELECT ? origin->way : edges;
        ways_carry_two(&g->both, was, is, ways);
        runs_as_often = was->kind == STEP_SELECT && is->kind == STEP_SELECT;
        if (is->kind == STEP_BRANCH && ways[0].trust && ways[1].trust)
            believe_block(g, is, ways[0].count + ways[1].count, old_item_trust(&g->both.old, was) / 2);
    } else if (step_is_decision(is->step)) {
        ways_carry_many(&g->both, was, is, edges);
    }
    if (runs_as_often)
        believe_block(g, is, old_item_count(&g->both.old, was), old_item_trust(&g->both.old, was) / 2);
}

/* A switch has counted its value's cases, which answers a new test of that value. */
static void answer_from_switches(const Gathering *g)
{
    IntMap switches = {0}; /* by operand: the one that ran most */
    ARRAY_EACH (was, &g->both.old.items) {
        if (was->kind != STEP_SWITCH || !was->step->range.operand || old_item_count(&g->both.old, was) == 0 ||
            graph_degree(&item_shape(&g->both.old, was)->flow, was->step->block) > MOST_CASES_SEARCHED)
            continue;
        MapValue *slot = int_map_put(g->both.scratch, &switches, was->step->range.operand, NULL);
        if (!slot->pointer || old_item_count(&g->both.old, was) > old_item_count(&g->both.old, slot->pointer))
            slot->pointer = was;
    }
    ARRAY_EACH (is, &g->both.new.items) {
        const Sighting *sighting = &g->evidence->sightings[is->frame];
        const Step *step = is->step;
        const MapValue *found = int_map_find(&switches, step->range.operand);
        const Item *was = found ? found->pointer : NULL;
        if (!was || !sighting->function || is->match != NO_NODE || !step_is_two_way(step) ||
            (step->flags & (STEP_ONLY_YES | STEP_ONLY_NO)))
            continue;
        float yes = ways_share_in_range(&g->both.old, was, step->range);
        if (yes < 0)
            continue;
        Origin *origin = &sighting->origins[step - sighting->function->shape->steps.items];
        Belief *ways = step->kind == STEP_SELECT ? origin->way : sighting->beliefs + item_first_edge(&g->both.new, is);
        ways[step->flags & STEP_NEGATED] = (Belief){-1, yes};
        ways[!(step->flags & STEP_NEGATED)] = (Belief){-1, 1 - yes};
        origin->values_counted = old_item_count(&g->both.old, was);
    }
}

/* A callee in which nothing that was recognised ever ran is likely not to be called. */
static void believe_idle_callees(const Gathering *g)
{
    for (size_t index = 1; index < g->both.new.frames.count; index++) {
        const Frame *frame = &g->both.new.frames.items[index];
        bool is_idle = g->evidence->sightings[index].function != NULL;
        for (const Item *item = g->both.new.items.items + frame->call + 1;
             is_idle && item < g->both.new.items.items + frame->end; item++)
            is_idle =
                item->match == NO_NODE || old_item_count(&g->both.old, &g->both.old.items.items[item->match]) == 0;
        if (is_idle)
            believe_block(g, &g->both.new.items.items[frame->call], 0, FULL_TRUST / 8);
    }
}

/* By frame: whether its code has moved to or from its caller. Otherwise its call is still just that call. Of old code,
 * only what ran and is now in a sighting counts; and a function that lives on loses counts only if much of it has
 * moved. */
static bool *find_moved_frames(const Gathering *g, const Listing *listing)
{
    bool is_old = listing == &g->both.old;
    const Listing *other = is_old ? &g->both.new : &g->both.old;
    struct {
        uint64_t score, steps;
    } *sums = arena_zeroed(g->both.scratch, (listing->items.count + 1) * sizeof *sums);
    for (size_t i = 0; i < listing->items.count; i++) {
        const Item *item = &listing->items.items[i];
        bool counts = !is_old || old_item_count(listing, item) > 0;
        bool is_found = item->match != NO_NODE &&
                        (!is_old || g->evidence->sightings[other->items.items[item->match].frame].function);
        sums[i + 1].score = sums[i].score + (counts && is_found ? item->score : 0);
        sums[i + 1].steps = sums[i].steps + counts;
    }
    bool *has_moved = ARENA_ZEROED(g->both.scratch, bool, listing->frames.count);
    has_moved[0] = true;
    for (size_t index = 1; index < listing->frames.count; index++) {
        const Frame *frame = &listing->frames.items[index];
        uint64_t score = sums[frame->end].score - sums[frame->call + 1].score;
        uint64_t steps = sums[frame->end].steps - sums[frame->call + 1].steps;
        uint64_t needed = frame->function->partner && frame->function->partner->shape
                              ? SURVIVOR_SCORE_PER_STEP * steps
                              : MIN(SCORE_PER_STEP * steps, CONVINCING_SCORE);
        has_moved[index] = has_moved[frame->parent] && score && score >= needed &&
                           !call_is_kept(&listing->items.items[frame->call], other);
    }
    return has_moved;
}

static void open_sightings(Gathering *g)
{
    const bool *has_moved = find_moved_frames(g, &g->both.new);
    g->evidence->sightings = ARENA_ZEROED(g->arena, Sighting, g->both.new.frames.count);
    g->evidence->sighting_count = g->both.new.frames.count;
    for (size_t index = 0; index < g->both.new.frames.count; index++) {
        if (!has_moved[index])
            continue;
        const Frame *frame = &g->both.new.frames.items[index];
        const Shape *shape = frame->function->shape;
        uint32_t *callee = ARENA_COPY(g->arena, uint32_t, frame->callee, shape->steps.count);
        for (size_t step = 0; step < shape->steps.count; step++)
            callee[step] = callee[step] != NO_NODE && has_moved[callee[step]] ? callee[step] : NO_NODE;
        g->evidence->sightings[index] = (Sighting){frame->function, beliefs_create(shape, g->arena),
                                                   ARENA_ZEROED(g->arena, Origin, shape->steps.count), callee};
    }
}

static void list_intakes(Gathering *g)
{
    const bool *has_moved = find_moved_frames(g, &g->both.old);
    double found = 0, total = 0;
    for (size_t index = 0; index < g->both.old.frames.count; index++) {
        const Frame *frame = &g->both.old.frames.items[index];
        if (!has_moved[index] || !frame->scale)
            continue;
        Intake intake = {frame->function,
                         index ? old_item_count(&g->both.old, &g->both.old.items.items[frame->call]) : 0};
        for (size_t step = 0; step < frame->function->shape->steps.count; step++) {
            const Item *item = &g->both.old.items.items[frame->of_step[step]];
            double count = old_item_count(&g->both.old, item);
            intake.decisions += step_is_decision(item->step) && item->match != NO_NODE ? count : 0;
            found += count > 0 && item->match != NO_NODE ? item->score : 0;
            total += count > 0 && frame->callee[step] == NO_NODE ? SURE_SCORE : 0;
        }
        ARRAY_PUSH(g->arena, &g->evidence->intakes, intake);
    }
    double new_found = 0, new_total = 0;
    ARRAY_EACH (item, &g->both.new.items) {
        new_found += item->frame ? 0 : item->score;
        new_total += item->frame ? 0 : SURE_SCORE;
    }
    g->evidence->is_usable |= found >= LEAST_RECOGNISED * total || new_found >= LEAST_RECOGNISED * new_total;
}

static bool make_the_same_calls(const CarryFunction *was, const CarryFunction *is)
{
    if (was->shape->steps.count != is->shape->steps.count)
        return false;
    for (size_t i = 0; i < is->shape->steps.count; i++) {
        const Step *before = &was->shape->steps.items[i], *after = &is->shape->steps.items[i];
        if (before->kind != after->kind || before->block != after->block || before->flags != after->flags ||
            (after->kind == STEP_CALL && callee_identity(was, before->index) != callee_identity(is, after->index) &&
             (was->callees[before->index] || is->callees[after->index])))
            return false;
    }
    return true;
}

Evidence evidence_gather(const CarryFunction *function, Arena *arena, Arena *scratch)
{
    const CarryFunction *was = function->partner;
    Evidence evidence = {.decides_alike = shapes_decide_alike(was->shape, function->shape)};
    evidence.is_usable = evidence.decides_alike;
    if (evidence.decides_alike && make_the_same_calls(was, function))
        return evidence;
    Gathering g = {.evidence = &evidence, .arena = arena, .both.scratch = scratch};
    listings_open(was, function, &g.both.old, &g.both.new, scratch);
    int rounds = 0;
    do
        listings_align(&g.both.old, &g.both.new, scratch);
    while (++rounds < MOST_ALIGNMENTS && listings_unfold_unmatched(&g.both.old, &g.both.new, scratch));
    open_sightings(&g);
    ARRAY_EACH (item, &g.both.new.items)
        if (item->match != NO_NODE && evidence.sightings[item->frame].function)
            carry_item(&g, &g.both.old.items.items[item->match], item);
    answer_from_switches(&g);
    believe_idle_callees(&g);
    list_intakes(&g);
    return evidence;
}
