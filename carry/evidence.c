#include "carry/evidence.h"

#include "carry/align.h"

/* The scores in a callee must add up to this much for each step, or to the second number. */
enum { SCORE_PER_STEP = 10, CONVINCING_SCORE = 70, SURVIVOR_SCORE_PER_STEP = 14 };

enum { MOST_ALIGNMENTS = 3, LOPSIDED = 2000, MOST_CASES_SEARCHED = 512 };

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

/* Whether way 0 of the new step is way 1 of the old. An equal test knows best: it follows an inverted condition. But
 * where one way was hardly ever taken, it is likelier that the data were inverted with it. */
static bool ways_are_crossed(const Gathering *g, const Item *was, const Item *is, bool is_lopsided)
{
    bool signs_differ = (was->step->flags ^ is->step->flags) & STEP_NEGATED;
    bool same_comparison = was->test.comparison == is->test.comparison;
    bool same_detail = was->test.detail == is->test.detail && is->test.detail != VAGUE_DETAIL;
    int by_test = same_comparison && same_detail
                      ? (is_lopsided ? 4 : 20)
                      : 2 * same_comparison + 2 * same_detail + (was->test.outline == is->test.outline);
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

/* In `a && b` as two branches, a's way out leads where one of b's ways does. Returns that edge of a if a, the branch
 * just before, has no counterpart; else NO_NODE. */
static uint32_t unmatched_shortcut(const Listing *listing, const Item *item, uint32_t way)
{
    const Frame *frame = &listing->frames.items[item->frame];
    const Shape *shape = frame->function->shape;
    uint32_t before = shape->blocks[item->step->block].first_step;
    if (item->kind != STEP_BRANCH || !before--)
        return NO_NODE;
    const Item *first = &listing->items.items[frame->of_step[before]];
    if (first->kind != STEP_BRANCH || first->match != NO_NODE)
        return NO_NODE;
    const uint32_t *targets = shape->flow.target;
    uint32_t edge = first_edge(listing, first) + (targets[first_edge(listing, first)] == item->step->block);
    bool leads_here = targets[2 * first_edge(listing, first) + 1 - edge] == item->step->block;
    return leads_here && shape_skip_empty_blocks(shape, targets[edge]) ==
                             shape_skip_empty_blocks(shape, targets[first_edge(listing, item) + way])
               ? edge
               : NO_NODE;
}

static void carry_two_ways(const Gathering *g, const Item *was, const Item *is, Belief ways[2])
{
    const Frame *frame = &g->old.frames.items[was->frame];
    if (!frame->function->flow)
        return;
    double counts[2];
    old_step_ways(frame->function, was->step, counts);
    bool is_crossed = ways_are_crossed(g, was, is, MIN(counts[0], counts[1]) * LOPSIDED <= MAX(counts[0], counts[1]));
    for (uint32_t way = 0; way < 2; way++) {
        double count = counts[way ^ is_crossed];
        if (counts[0] + counts[1] > 0)
            ways[way].share = (float)(count / (counts[0] + counts[1]));
        uint32_t shortcut = unmatched_shortcut(&g->old, was, way ^ is_crossed);
        bool has_shortcut = unmatched_shortcut(&g->new, is, way) != NO_NODE;
        bool was_shared = step_way_is_shared(was->step, way ^ is_crossed),
             is_shared = step_way_is_shared(is->step, way);
        if (shortcut != NO_NODE && !has_shortcut && !is_shared)
            count += (double)frame->function->flow[shortcut];
        else if (is_shared != was_shared || (has_shortcut && shortcut == NO_NODE && was_shared))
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
    *origin = (Origin){frame->function, was->step, frame->scale, 0, {{-1, -1}, {-1, -1}}};
    Belief *edges = sighting->beliefs + first_edge(&g->new, is);
    bool runs_as_often = true;
    if (step_is_two_way(is->step)) {
        Belief *ways = is->kind == STEP_SELECT ? origin->way : edges;
        carry_two_ways(g, was, is, ways);
        runs_as_often = was->kind == STEP_SELECT && is->kind == STEP_SELECT;
        if (is->kind == STEP_BRANCH && ways[0].trust && ways[1].trust)
            believe_block(g, is, ways[0].count + ways[1].count, trust_in(&g->old, was) / 2);
    } else if (step_is_decision(is->step)) {
        carry_many_ways(g, was, is, edges);
    }
    if (runs_as_often)
        believe_block(g, is, count_of(&g->old, was), trust_in(&g->old, was) / 2);
}

/* The share of a switch's runs in which its value was in the range; negative unless each value in it has a case. */
static float share_in_range(const Listing *old, const Item *was, ValueRange range)
{
    const CarryFunction *function = old->frames.items[was->frame].function;
    const Shape *shape = function->shape;
    double inside = 0;
    uint32_t cases = 0;
    for (uint32_t edge = first_edge(old, was) + 1; edge < shape->flow.first[was->step->block + 1]; edge++) {
        if ((uint32_t)shape->cases[edge] - (uint32_t)range.first < range.count) {
            inside += (double)function->flow[edge];
            cases++;
        }
    }
    return cases != range.count ? -1
                                : (float)MIN(inside / (double)flow_through(shape, function->flow, was->step->block), 1);
}

/* A switch has counted its value's cases, which answers a new test of that value. */
static void answer_from_switches(const Gathering *g)
{
    IntMap switches = {0}; /* by operand: the one that ran most */
    ARRAY_EACH (was, &g->old.items) {
        if (was->kind != STEP_SWITCH || !was->step->range.operand || count_of(&g->old, was) == 0 ||
            graph_degree(&item_shape(&g->old, was)->flow, was->step->block) > MOST_CASES_SEARCHED)
            continue;
        MapValue *slot = int_map_put(g->scratch, &switches, was->step->range.operand, NULL);
        if (!slot->pointer || count_of(&g->old, was) > count_of(&g->old, slot->pointer))
            slot->pointer = was;
    }
    ARRAY_EACH (is, &g->new.items) {
        const Sighting *sighting = &g->evidence->sightings[is->frame];
        const Step *step = is->step;
        const MapValue *found = int_map_find(&switches, step->range.operand);
        const Item *was = found ? found->pointer : NULL;
        if (!was || !sighting->function || is->match != NO_NODE || !step_is_two_way(step) ||
            (step->flags & (STEP_ONLY_YES | STEP_ONLY_NO)))
            continue;
        float yes = share_in_range(&g->old, was, step->range);
        if (yes < 0)
            continue;
        Origin *origin = &sighting->origins[step - sighting->function->shape->steps.items];
        Belief *ways = step->kind == STEP_SELECT ? origin->way : sighting->beliefs + first_edge(&g->new, is);
        ways[step->flags & STEP_NEGATED] = (Belief){-1, yes};
        ways[!(step->flags & STEP_NEGATED)] = (Belief){-1, 1 - yes};
        origin->values_counted = count_of(&g->old, was);
    }
}

/* A callee in which nothing that was recognised ever ran is likely not to be called. */
static void believe_idle_callees(const Gathering *g)
{
    for (size_t index = 1; index < g->new.frames.count; index++) {
        const Frame *frame = &g->new.frames.items[index];
        bool is_idle = g->evidence->sightings[index].function != NULL;
        for (const Item *item = g->new.items.items + frame->call + 1; is_idle && item < g->new.items.items + frame->end;
             item++)
            is_idle = item->match == NO_NODE || count_of(&g->old, &g->old.items.items[item->match]) == 0;
        if (is_idle)
            believe_block(g, &g->new.items.items[frame->call], 0, FULL_TRUST / 8);
    }
}

/* By frame: whether its code has moved to or from its caller. Otherwise its call is still just that call. Of old code,
 * only what ran and is now in a sighting counts; and a function that lives on loses counts only if much of it has
 * moved. */
static bool *find_moved_frames(const Gathering *g, const Listing *listing)
{
    bool is_old = listing == &g->old;
    const Listing *other = is_old ? &g->new : &g->old;
    struct {
        uint64_t score, steps;
    } *sums = arena_zeroed(g->scratch, (listing->items.count + 1) * sizeof *sums);
    for (size_t i = 0; i < listing->items.count; i++) {
        const Item *item = &listing->items.items[i];
        bool counts = !is_old || count_of(listing, item) > 0;
        bool is_found = item->match != NO_NODE &&
                        (!is_old || g->evidence->sightings[other->items.items[item->match].frame].function);
        sums[i + 1].score = sums[i].score + (counts && is_found ? item->score : 0);
        sums[i + 1].steps = sums[i].steps + counts;
    }
    bool *has_moved = ARENA_ZEROED(g->scratch, bool, listing->frames.count);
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
    const bool *has_moved = find_moved_frames(g, &g->new);
    g->evidence->sightings = ARENA_ZEROED(g->arena, Sighting, g->new.frames.count);
    g->evidence->sighting_count = g->new.frames.count;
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
    const bool *has_moved = find_moved_frames(g, &g->old);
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
    listings_open(was, function, &g.old, &g.new, scratch);
    int rounds = 0;
    do
        listings_align(&g.old, &g.new, scratch);
    while (++rounds < MOST_ALIGNMENTS && listings_unfold_unmatched(&g.old, &g.new, scratch));
    open_sightings(&g);
    ARRAY_EACH (item, &g.new.items)
        if (item->match != NO_NODE && evidence.sightings[item->frame].function)
            carry_item(&g, &g.old.items.items[item->match], item);
    answer_from_switches(&g);
    believe_idle_callees(&g);
    list_intakes(&g);
    return evidence;
}
