#include "carry/ways.h"

#include "carry/align.h"

enum { LOPSIDED = 2000 };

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

double old_item_count(const Listing *old, const Item *item)
{
    const Frame *frame = &old->frames.items[item->frame];
    const CarryFunction *function = frame->function;
    return frame->scale ? frame->scale * (double)flow_through(function->shape, function->flow, item->step->block) : 0;
}

/* A callee's counts are those of all its callers, so a part of them is an estimate. */
uint8_t old_item_trust(const Listing *old, const Item *was)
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

uint32_t item_first_edge(const Listing *listing, const Item *decision)
{
    return item_shape(listing, decision)->flow.first[decision->step->block];
}

/* Whether way 0 of the new step is way 1 of the old. An equal test knows best: it follows an inverted condition. But
 * where one way was hardly ever taken, it is likelier that the data were inverted with it. */
static bool ways_are_crossed(const Alignment *a, const Item *was, const Item *is, bool is_lopsided)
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
        uint32_t landing = landing_of(&a->new, is, item_first_edge(&a->new, is) + way);
        for (uint32_t old_way = 0; old_way < 2; old_way++) {
            Span span = span_behind(&a->old, was, item_first_edge(&a->old, was) + old_way);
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
    uint32_t edge = item_first_edge(listing, first) + (targets[item_first_edge(listing, first)] == item->step->block);
    bool leads_here = targets[2 * item_first_edge(listing, first) + 1 - edge] == item->step->block;
    return leads_here && shape_skip_empty_blocks(shape, targets[edge]) ==
                             shape_skip_empty_blocks(shape, targets[item_first_edge(listing, item) + way])
               ? edge
               : NO_NODE;
}

void ways_carry_two(const Alignment *a, const Item *was, const Item *is, Belief ways[2])
{
    const Frame *frame = &a->old.frames.items[was->frame];
    if (!frame->function->flow)
        return;
    double counts[2];
    old_step_ways(frame->function, was->step, counts);
    bool is_crossed = ways_are_crossed(a, was, is, MIN(counts[0], counts[1]) * LOPSIDED <= MAX(counts[0], counts[1]));
    for (uint32_t way = 0; way < 2; way++) {
        double count = counts[way ^ is_crossed];
        if (counts[0] + counts[1] > 0)
            ways[way].share = (float)(count / (counts[0] + counts[1]));
        uint32_t shortcut = unmatched_shortcut(&a->old, was, way ^ is_crossed);
        bool has_shortcut = unmatched_shortcut(&a->new, is, way) != NO_NODE;
        bool was_shared = step_way_is_shared(was->step, way ^ is_crossed),
             is_shared = step_way_is_shared(is->step, way);
        if (shortcut != NO_NODE && !has_shortcut && !is_shared)
            count += (double)frame->function->flow[shortcut];
        else if (is_shared != was_shared || (has_shortcut && shortcut == NO_NODE && was_shared))
            continue;
        ways[way].count = count * frame->scale;
        ways[way].trust = old_item_trust(&a->old, was);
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

static OldWays index_ways(const Alignment *a, const Item *was)
{
    const Shape *shape = item_shape(&a->old, was);
    OldWays ways = {shape, item_first_edge(&a->old, was), graph_degree(&shape->flow, was->step->block)};
    ways.next_with_target = ARENA_ARRAY(a->scratch, uint32_t, ways.count);
    for (uint32_t slot = ways.count; slot--;) {
        bool is_new;
        uint32_t target = shape_skip_empty_blocks(shape, shape->flow.target[ways.first + slot]);
        MapValue *first = int_map_put(a->scratch, &ways.by_target, target, &is_new);
        ways.next_with_target[slot] = is_new ? NO_NODE : (uint32_t)first->number;
        first->number = slot;
        if (slot && was->kind == STEP_SWITCH)
            int_map_put(a->scratch, &ways.by_case, (uint32_t)shape->cases[ways.first + slot], NULL)->number = slot;
    }
    return ways;
}

/* By new slot: the old one, or NO_NODE. Cases go by their values, unless their targets show them to be renumbered. */
static uint32_t *pair_ways(const Alignment *a, const Item *was, const Item *is, OldWays *old, bool *by_value)
{
    const Shape *shape = item_shape(&a->new, is);
    uint32_t first = item_first_edge(&a->new, is), count = graph_degree(&shape->flow, is->step->block);
    uint32_t *slots = graph_no_nodes(count, a->scratch), *landings = graph_no_nodes(count, a->scratch);
    size_t agreeing = 0, clashing = 0;
    bool have_cases = was->kind == STEP_SWITCH && is->kind == STEP_SWITCH;
    for (uint32_t slot = 0; slot < count; slot++) {
        uint32_t block = block_in_frame(&a->old, landing_of(&a->new, is, first + slot), was->frame);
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

void ways_carry_many(const Alignment *a, const Item *was, const Item *is, Belief *edges)
{
    const Frame *frame = &a->old.frames.items[was->frame];
    OldWays old = index_ways(a, was);
    if (!frame->function->flow || !old.count)
        return;
    bool by_value;
    const uint32_t *slots = pair_ways(a, was, is, &old, &by_value);
    const uint64_t *counts = frame->function->flow + old.first;
    uint32_t count = graph_degree(&item_shape(&a->new, is)->flow, is->step->block);
    double left = old_item_count(&a->old, was);
    bool has_new_cases = false;
    for (uint32_t slot = by_value; slot < count; slot++) {
        has_new_cases |= slots[slot] == NO_NODE;
        if (slots[slot] == NO_NODE)
            continue;
        edges[slot] =
            (Belief){frame->scale * (double)counts[slots[slot]], -1, old_item_trust(&a->old, was) / (by_value ? 1 : 2)};
        left -= edges[slot].count;
    }
    if (by_value && !has_new_cases) /* the default takes the cases that are gone */
        edges[0] = (Belief){MAX(left, 0), -1, old_item_trust(&a->old, was)};
}

float ways_share_in_range(const Listing *old, const Item *was, ValueRange range)
{
    const CarryFunction *function = old->frames.items[was->frame].function;
    const Shape *shape = function->shape;
    double inside = 0;
    uint32_t cases = 0;
    for (uint32_t edge = item_first_edge(old, was) + 1; edge < shape->flow.first[was->step->block + 1]; edge++) {
        if ((uint32_t)shape->cases[edge] - (uint32_t)range.first < range.count) {
            inside += (double)function->flow[edge];
            cases++;
        }
    }
    return cases != range.count ? -1
                                : (float)MIN(inside / (double)flow_through(shape, function->flow, was->step->block), 1);
}
