#include "carry/evidence.h"

#include "carry/align.h"

/* The scores in a callee must add up to this much for each step, or to the second number. */
enum { SCORE_PER_STEP = 10, CONVINCING_SCORE = 70 };

typedef struct {
    Listing old, new;
    Evidence *evidence;
    Arena *arena, *scratch;
} Gathering;

Belief *beliefs_create(const Shape *shape, Arena *arena)
{
    Belief *beliefs = ARENA_ARRAY(arena, Belief, shape_entry_arc(shape) + 1);
    for (uint32_t arc = 0; arc <= shape_entry_arc(shape); arc++)
        beliefs[arc] = (Belief){-1, -1, 0};
    return beliefs;
}

void old_step_ways(const CarryFunction *function, const Step *step, double ways[2])
{
    const Shape *shape = function->shape;
    if (step->kind == STEP_SELECT) {
        ways[0] = (double)function->record->counters[shape->counters.counted.count + step->index];
        ways[1] = MAX((double)flow_through(shape, function->flow, step->block) - ways[0], 0);
    } else {
        ways[0] = (double)function->flow[shape->flow.first[step->block]];
        ways[1] = (double)function->flow[shape->flow.first[step->block] + 1];
    }
}

double old_decision_count(const CarryFunction *function)
{
    double sum = 0;
    ARRAY_EACH (step, &function->shape->steps)
        sum += step_is_decision(step) ? (double)flow_through(function->shape, function->flow, step->block) : 0;
    return sum;
}

static double count_of(const Listing *old, const Item *item)
{
    const Frame *frame = &old->frames.items[item->frame];
    const CarryFunction *function = frame->function;
    return frame->scale ? frame->scale * (double)flow_through(function->shape, function->flow, item->step->block) : 0;
}

/* A callee's counts are those of all its callers, so a part of them is an estimate. */
static uint8_t trust_in(const Listing *old, const Item *was)
{
    double scale = old->frames.items[was->frame].scale;
    int trust = was->score * FULL_TRUST / SURE_SCORE;
    return (uint8_t)MAX(scale > 0 && scale < 1 ? trust / 2 : trust, 2);
}

/* The items of a block, with those of the callees that are unfolded in it. */
typedef struct {
    uint32_t first, end;
} Span;

static Span span_behind(const Listing *listing, const Item *decision, uint32_t edge)
{
    const Frame *frame = &listing->frames.items[decision->frame];
    const Shape *shape = frame->function->shape;
    const ShapeBlock *block = &shape->blocks[shape_skip_empty_blocks(shape, shape->flow.target[edge])];
    return (Span){block->first_step < shape->steps.count ? frame->of_step[block->first_step] : frame->end,
                  block[1].first_step < shape->steps.count ? frame->of_step[block[1].first_step] : frame->end};
}

/* The old counterpart of the first thing that is recognised behind an edge, or NO_NODE. */
static uint32_t landing_of(const Listing *new, const Item *decision, uint32_t edge)
{
    Span span = span_behind(new, decision, edge);
    for (uint32_t item = span.first; item < span.end; item++)
        if (new->items.items[item].match != NO_NODE)
            return new->items.items[item].match;
    return NO_NODE;
}

static uint32_t first_edge(const Listing *listing, const Item *decision)
{
    return item_shape(listing, decision)->flow.first[decision->step->block];
}

/* Whether way 0 of the new step is way 1 of the old. An equal test knows best: it follows an inverted condition. */
static bool ways_are_crossed(const Gathering *g, const Item *was, const Item *is)
{
    bool signs_differ = (was->step->flags ^ is->step->flags) & STEP_NEGATED;
    bool same_comparison = was->test.comparison == is->test.comparison;
    bool same_detail = was->test.detail == is->test.detail && is->test.detail != VAGUE_DETAIL;
    int by_test = same_comparison && same_detail
                      ? 20
                      : 3 * same_comparison + 3 * same_detail + 2 * (was->test.outline == is->test.outline);
    int straight = (signs_differ ? -by_test : by_test) * 2 + 1;
    if (was->kind != STEP_BRANCH || is->kind != STEP_BRANCH)
        return straight < 0;
    for (uint32_t way = 0; way < 2; way++) {
        uint32_t landing = landing_of(&g->new, is, first_edge(&g->new, is) + way);
        for (uint32_t old_way = 0; old_way < 2; old_way++) {
            Span span = span_behind(&g->old, was, first_edge(&g->old, was) + old_way);
            int votes = 6 * (landing >= span.first && landing < span.end) +
                        3 * (is->sides[way ^ (is->step->flags & STEP_NEGATED)] ==
                             was->sides[old_way ^ (was->step->flags & STEP_NEGATED)]);
            straight += way == old_way ? votes : -votes;
        }
    }
    return straight < 0;
}

/* Whether a way is also taken without the step's test being made. */
static bool is_shared_way(const Step *step, uint32_t way)
{
    return step->flags & (way == (step->flags & STEP_NEGATED) ? STEP_ONLY_NO : STEP_ONLY_YES);
}

static void carry_two_ways(const Gathering *g, const Item *was, const Item *is, Belief ways[2])
{
    const Frame *frame = &g->old.frames.items[was->frame];
    if (!frame->function->flow)
        return;
    double counts[2];
    old_step_ways(frame->function, was->step, counts);
    bool is_crossed = ways_are_crossed(g, was, is);
    for (uint32_t way = 0; way < 2; way++) {
        double count = counts[way ^ is_crossed];
        if (counts[0] + counts[1] > 0)
            ways[way].share = (float)(count / (counts[0] + counts[1]));
        if (is_shared_way(is->step, way) != is_shared_way(was->step, way ^ is_crossed))
            continue;
        ways[way].count = count * frame->scale;
        ways[way].trust = trust_in(&g->old, was);
    }
}

/* The block of `frame` that an item is in, itself or through unfolded calls; NO_NODE if it is outside the frame. */
static uint32_t block_in_frame(const Listing *listing, uint32_t item, uint32_t frame)
{
    while (item != NO_NODE && listing->items.items[item].frame != frame)
        item = listing->frames.items[listing->items.items[item].frame].call;
    return item == NO_NODE ? NO_NODE : listing->items.items[item].step->block;
}

/* The old edges of a switch or computed goto, by their case and by where they lead. */
typedef struct {
    const Shape *shape;
    uint32_t first, count;
    IntMap by_case, by_target; /* slots; the first that is not taken yet, of those with a target */
    uint32_t *next_with_target;
} OldWays;

static OldWays index_ways(const Gathering *g, const Item *was)
{
    const Shape *shape = item_shape(&g->old, was);
    OldWays ways = {shape, first_edge(&g->old, was), graph_degree(&shape->flow, was->step->block)};
    ways.next_with_target = ARENA_ARRAY(g->scratch, uint32_t, ways.count);
    for (uint32_t slot = ways.count; slot--;) {
        bool is_new;
        uint32_t target = shape_skip_empty_blocks(shape, shape->flow.target[ways.first + slot]);
        MapValue *first = int_map_put(g->scratch, &ways.by_target, target, &is_new);
        ways.next_with_target[slot] = is_new ? NO_NODE : (uint32_t)first->number;
        first->number = slot;
        if (slot && was->kind == STEP_SWITCH)
            int_map_put(g->scratch, &ways.by_case, (uint32_t)shape->cases[ways.first + slot], NULL)->number = slot;
    }
    return ways;
}

/* By new slot: the old one, or NO_NODE. Cases go by their values, unless their targets show them to be renumbered. */
static uint32_t *pair_ways(const Gathering *g, const Item *was, const Item *is, OldWays *old, bool *by_value)
{
    const Shape *shape = item_shape(&g->new, is);
    uint32_t first = first_edge(&g->new, is), count = graph_degree(&shape->flow, is->step->block);
    uint32_t *slots = graph_no_nodes(count, g->scratch), *landings = graph_no_nodes(count, g->scratch);
    size_t agreeing = 0, clashing = 0;
    bool have_cases = was->kind == STEP_SWITCH && is->kind == STEP_SWITCH;
    for (uint32_t slot = 0; slot < count; slot++) {
        uint32_t block = block_in_frame(&g->old, landing_of(&g->new, is, first + slot), was->frame);
        landings[slot] = int_map_find(&old->by_target, block) ? block : NO_NODE;
        const MapValue *same_case = int_map_find(&old->by_case, (uint32_t)shape->cases[first + slot]);
        if (have_cases && (!slot || same_case))
            slots[slot] = slot ? (uint32_t)same_case->number : 0;
        if (slot && landings[slot] != NO_NODE) {
            uint32_t target = old->shape->flow.target[old->first + (slots[slot] == NO_NODE ? 0 : slots[slot])];
            (shape_skip_empty_blocks(old->shape, target) == landings[slot] ? &agreeing : &clashing)[0]++;
        }
    }
    *by_value = have_cases && 4 * clashing <= agreeing;
    for (uint32_t slot = 0; !*by_value && slot < count; slot++) {
        MapValue *free_slot = landings[slot] == NO_NODE ? NULL : int_map_find(&old->by_target, landings[slot]);
        slots[slot] = free_slot ? (uint32_t)free_slot->number : NO_NODE;
        if (slots[slot] != NO_NODE)
            free_slot->number = old->next_with_target[slots[slot]];
    }
    return slots;
}

static void carry_many_ways(const Gathering *g, const Item *was, const Item *is, Belief *edges)
{
    const Frame *frame = &g->old.frames.items[was->frame];
    OldWays old = index_ways(g, was);
    if (!frame->function->flow || !old.count)
        return;
    bool by_value;
    const uint32_t *slots = pair_ways(g, was, is, &old, &by_value);
    const uint64_t *counts = frame->function->flow + old.first;
    uint32_t count = graph_degree(&item_shape(&g->new, is)->flow, is->step->block);
    double left = count_of(&g->old, was);
    bool has_new_cases = false;
    for (uint32_t slot = by_value; slot < count; slot++) {
        has_new_cases |= slots[slot] == NO_NODE;
        if (slots[slot] == NO_NODE)
            continue;
        edges[slot] =
            (Belief){frame->scale * (double)counts[slots[slot]], -1, trust_in(&g->old, was) / (by_value ? 1 : 2)};
        left -= edges[slot].count;
    }
    if (by_value && !has_new_cases) /* the default takes the cases that are gone */
        edges[0] = (Belief){MAX(left, 0), -1, trust_in(&g->old, was)};
}

/* What a callee does on entry also tells how often its call runs. */
static void believe_block(const Gathering *g, const Item *is, double count, uint8_t trust)
{
    for (const Item *item = is;;) {
        const Sighting *sighting = &g->evidence->sightings[item->frame];
        Belief *belief = &sighting->beliefs[shape_block_arc(sighting->function->shape, item->step->block)];
        if (trust > belief->trust)
            *belief = (Belief){count, -1, trust};
        uint32_t call = g->new.frames.items[item->frame].call;
        if (item->step->block != 0 || call == NO_NODE)
            return;
        item = &g->new.items.items[call];
    }
}

static void carry_item(const Gathering *g, const Item *was, const Item *is)
{
    const Sighting *sighting = &g->evidence->sightings[is->frame];
    const Frame *frame = &g->old.frames.items[was->frame];
    Origin *origin = &sighting->origins[is->step - sighting->function->shape->steps.items];
    *origin = (Origin){frame->function, was->step, frame->scale, {{-1, -1}, {-1, -1}}};
    Belief *edges = sighting->beliefs + first_edge(&g->new, is);
    bool runs_as_often = true;
    if (step_is_two_way(is->step)) {
        Belief *ways = is->kind == STEP_SELECT ? origin->way : edges;
        carry_two_ways(g, was, is, ways);
        runs_as_often = was->kind == is->kind && ways[0].trust && ways[1].trust;
    } else if (step_is_decision(is->step)) {
        carry_many_ways(g, was, is, edges);
    }
    if (runs_as_often)
        believe_block(g, is, count_of(&g->old, was), trust_in(&g->old, was) / 2);
}

/* By frame: whether its code has moved to or from its caller. Otherwise its call is still just that call. */
static bool *find_moved_frames(const Listing *listing, const Listing *other, Arena *arena)
{
    uint64_t *scores = ARENA_ZEROED(arena, uint64_t, listing->items.count + 1); /* running sums */
    for (size_t i = 0; i < listing->items.count; i++)
        scores[i + 1] = scores[i] + listing->items.items[i].score;
    bool *has_moved = ARENA_ZEROED(arena, bool, listing->frames.count);
    has_moved[0] = true;
    for (size_t index = 1; index < listing->frames.count; index++) {
        const Frame *frame = &listing->frames.items[index];
        const Item *call = &listing->items.items[frame->call];
        uint64_t score = scores[frame->end] - scores[frame->call + 1];
        has_moved[index] = has_moved[frame->parent] && score &&
                           (call->match == NO_NODE || other->items.items[call->match].callee != call->callee) &&
                           score >= MIN(SCORE_PER_STEP * (uint64_t)(frame->end - frame->call - 1), CONVINCING_SCORE);
    }
    return has_moved;
}

static void open_sightings(Gathering *g)
{
    const bool *has_moved = find_moved_frames(&g->new, &g->old, g->scratch);
    g->evidence->sightings = ARENA_ZEROED(g->arena, Sighting, g->new.frames.count);
    for (size_t index = 0; index < g->new.frames.count; index++) {
        if (!has_moved[index])
            continue;
        const Frame *frame = &g->new.frames.items[index];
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
    const bool *has_moved = find_moved_frames(&g->old, &g->new, g->scratch);
    double found = 0, total = 0;
    for (size_t index = 0; index < g->old.frames.count; index++) {
        const Frame *frame = &g->old.frames.items[index];
        if (!has_moved[index] || !frame->scale)
            continue;
        Intake intake = {frame->function, index ? count_of(&g->old, &g->old.items.items[frame->call]) : 0};
        for (size_t step = 0; step < frame->function->shape->steps.count; step++) {
            const Item *item = &g->old.items.items[frame->of_step[step]];
            double count = count_of(&g->old, item);
            intake.decisions += step_is_decision(item->step) && item->match != NO_NODE ? count : 0;
            found += count > 0 && item->match != NO_NODE ? item->score : 0;
            total += count > 0 && frame->callee[step] == NO_NODE ? SURE_SCORE : 0;
        }
        ARRAY_PUSH(g->arena, &g->evidence->intakes, intake);
    }
    double new_found = 0, new_total = 0;
    ARRAY_EACH (item, &g->new.items) {
        new_found += item->frame ? 0 : item->score;
        new_total += item->frame ? 0 : SURE_SCORE;
    }
    g->evidence->recognised = (float)MIN(MAX(total ? found / total : 1, new_total ? new_found / new_total : 1), 1);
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
    Evidence evidence = {.decides_alike = shapes_decide_alike(was->shape, function->shape), .recognised = 1};
    if (evidence.decides_alike && make_the_same_calls(was, function))
        return evidence;
    Gathering g = {.evidence = &evidence, .arena = arena, .scratch = scratch};
    listings_unfold(was, function, &g.old, &g.new, scratch);
    listings_align(&g.old, &g.new, scratch);
    open_sightings(&g);
    ARRAY_EACH (item, &g.new.items)
        if (item->match != NO_NODE && evidence.sightings[item->frame].function)
            carry_item(&g, &g.old.items.items[item->match], item);
    list_intakes(&g);
    return evidence;
}
