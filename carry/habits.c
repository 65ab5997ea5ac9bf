#include "carry/habits.h"

#include "carry/ways.h"

/* What a guessed switch spreads over all its ways, so that none is ruled out. */
#define SHARE_FOR_ALL 0.02

struct Tally {
    double yes, no;
};

enum { LIKENESS_COUNT = 5, CLOSE_LIKENESS_COUNT = 3, PLACED_LIKENESS_COUNT = 2 };

/* From the closest likeness to the loosest; 0 where debug info is needed and missing. */
static void keys_of(const Step *step, uint64_t keys[LIKENESS_COUNT])
{
    uint64_t form = step->flags & (STEP_ONLY_YES | STEP_ONLY_NO), test = test_print(step->test);
    uint64_t place = (uint64_t)step->place.function << 8 | step->place.column;
    const uint64_t parts[LIKENESS_COUNT] = {place << 24 | test, place << 8 | step->test.comparison,
                                            step->test.detail == VAGUE_DETAIL ? 0 : test,
                                            (uint64_t)step->place.function << 16 | test >> 8, test >> 8};
    for (uint64_t i = 0; i < LIKENESS_COUNT; i++)
        keys[i] = parts[i] && (step->place.function || i == 2 || i == 4) ? parts[i] << 8 | i << 4 | form : 0;
}

static void collect_step(Habits *habits, const CarryFunction *function, const Step *step)
{
    double ways[2];
    old_step_ways(function, step, ways);
    uint64_t keys[LIKENESS_COUNT];
    keys_of(step, keys);
    for (size_t i = 0; ways[0] + ways[1] > 0 && i < LIKENESS_COUNT; i++) {
        if (!keys[i])
            continue;
        MapValue *slot = int_map_put(&habits->arena, &habits->by_key, keys[i], NULL);
        if (!slot->number) {
            slot->number = habits->tallies.count;
            ARRAY_PUSH(&habits->arena, &habits->tallies, (struct Tally){0});
        }
        habits->tallies.items[slot->number].yes += ways[step->flags & STEP_NEGATED];
        habits->tallies.items[slot->number].no += ways[!(step->flags & STEP_NEGATED)];
    }
}

typedef struct {
    const uint64_t *counts; /* by slot */
    uint64_t total;
} OldSwitch;

static uint64_t key_of_switch(const Shape *shape, const Step *step)
{
    uint64_t key = hash_mix(graph_degree(&shape->flow, step->block), test_print(step->test) >> 8);
    GRAPH_EACH_EDGE (edge, &shape->flow, step->block)
        key = hash_mix(key, (uint32_t)shape->cases[edge]);
    return key;
}

static void collect_switch(Habits *habits, const CarryFunction *function, const Step *step)
{
    const Shape *shape = function->shape;
    OldSwitch found = {function->flow + shape->flow.first[step->block],
                       flow_through(shape, function->flow, step->block)};
    if (!found.total)
        return;
    MapValue *slot = int_map_put(&habits->arena, &habits->switches, key_of_switch(shape, step), NULL);
    if (!slot->pointer || found.total > ((const OldSwitch *)slot->pointer)->total)
        slot->pointer = ARENA_COPY(&habits->arena, OldSwitch, &found, 1);
}

static void collect(Habits *habits)
{
    if (habits->tallies.count)
        return;
    ARRAY_PUSH(&habits->arena, &habits->tallies, (struct Tally){0}); /* so that no real one has number 0 */
    ARRAY_EACH (function, &habits->old->functions) {
        for (size_t i = 0; function->flow && i < function->shape->steps.count; i++) {
            const Step *step = &function->shape->steps.items[i];
            if (step_is_two_way(step))
                collect_step(habits, function, step);
            else if (step->kind == STEP_SWITCH)
                collect_switch(habits, function, step);
        }
    }
}

void habits_share_cases(Habits *habits, const Shape *shape, const Step *step, Belief *edges)
{
    collect(habits);
    const MapValue *found = int_map_find(&habits->switches, key_of_switch(shape, step));
    const OldSwitch *old = found ? found->pointer : NULL;
    uint32_t ways = graph_degree(&shape->flow, step->block);
    for (uint32_t slot = 0; old && slot < ways; slot++)
        edges[slot].share =
            (float)((1 - SHARE_FOR_ALL) * (double)old->counts[slot] / (double)old->total + SHARE_FOR_ALL / ways);
}

Habit habits_find(Habits *habits, const Step *step)
{
    collect(habits);
    uint64_t keys[LIKENESS_COUNT];
    keys_of(step, keys);
    for (size_t i = 0; i < LIKENESS_COUNT; i++) {
        const MapValue *found = keys[i] ? int_map_find(&habits->by_key, keys[i]) : NULL;
        if (!found)
            continue;
        const struct Tally *tally = &habits->tallies.items[found->number];
        return (Habit){(float)((step->flags & STEP_NEGATED ? tally->no : tally->yes) / (tally->yes + tally->no)),
                       i < CLOSE_LIKENESS_COUNT, i < PLACED_LIKENESS_COUNT};
    }
    return (Habit){-1};
}
