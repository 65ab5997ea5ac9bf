#include "carry/habits.h"

#include "carry/evidence.h"

struct Habit {
    double yes, no;
};

enum { LIKENESS_COUNT = 5 };

/* From the closest likeness to the loosest; 0 where debug info is needed and missing. */
static void keys_of(const Step *step, uint64_t keys[LIKENESS_COUNT])
{
    uint64_t form = step->flags & ~STEP_NEGATED, test = test_print(step->test);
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
            slot->number = habits->habits.count;
            ARRAY_PUSH(&habits->arena, &habits->habits, (struct Habit){0});
        }
        habits->habits.items[slot->number].yes += ways[step->flags & STEP_NEGATED];
        habits->habits.items[slot->number].no += ways[!(step->flags & STEP_NEGATED)];
    }
}

static void collect(Habits *habits)
{
    ARRAY_PUSH(&habits->arena, &habits->habits, (struct Habit){0}); /* so that no real one has number 0 */
    ARRAY_EACH (function, &habits->old->functions)
        for (size_t i = 0; function->flow && i < function->shape->steps.count; i++)
            if (step_is_two_way(&function->shape->steps.items[i]))
                collect_step(habits, function, &function->shape->steps.items[i]);
}

float habits_share(Habits *habits, const Step *step)
{
    if (!habits->habits.count)
        collect(habits);
    uint64_t keys[LIKENESS_COUNT];
    keys_of(step, keys);
    for (size_t i = 0; i < LIKENESS_COUNT; i++) {
        const MapValue *found = keys[i] ? int_map_find(&habits->by_key, keys[i]) : NULL;
        if (!found)
            continue;
        const struct Habit *habit = &habits->habits.items[found->number];
        return (float)((step->flags & STEP_NEGATED ? habit->no : habit->yes) / (habit->yes + habit->no));
    }
    return -1;
}
