#include "report/why/calls.h"

#include "ir/debug.h"
#include "support/sort.h"

#include <assert.h>
#include <inttypes.h>

const char *step_outcome(StepKind kind, bool passed)
{
    static const char *const words[STEP_COUNT][2] = {
        {"not promoted", "promoted"}, {"not imported", "imported"}, {"not inlined", "inlined"}};
    return words[kind][passed];
}

const MdNode *location_in_own_source(const MdNode *location)
{
    for (uint32_t depth = 0; depth < DEEPEST_INLINING && ir_location(location).inlined_at; depth++)
        location = ir_location(location).inlined_at;
    return location;
}

typedef Call *CallPointer;

static bool is_hotter(const CallPointer *a, const CallPointer *b)
{
    return (*a)->count > (*b)->count;
}

DEFINE_STABLE_SORT(sort_by_heat, CallPointer, is_hotter)

void calls_sort(Calls *calls)
{
    sort_by_heat(calls->items, calls->count);
}

void remedy_set(Remedy *remedy, FlagValue flag)
{
    uint32_t at = 0;
    while (at < remedy->count && strcmp(remedy->flags[at].name, flag.name) != 0)
        at++;
    assert(at < MOST_REMEDY_FLAGS);
    remedy->flags[at] = flag;
    remedy->count = MAX(remedy->count, at + 1);
}

bool remedy_suits(const Remedy *remedy, const Release *release)
{
    const struct {
        const char *part;
        bool is_known;
    } newer[] = {
        {"-max-stacksize", release->has_stack_limit_flags},
        {"-profitable-multiplier", release->has_profitable_multiplier_flag},
        {"icp-allow-", release->has_icp_allow_flags},
        {"-all-viable-calls", release->has_all_viable_calls_flag},
    };
    for (uint32_t i = 0; i < remedy->count; i++)
        for (size_t j = 0; j < COUNT_OF(newer); j++)
            if (!newer[j].is_known && strstr(remedy->flags[i].name, newer[j].part))
                return false;
    return true;
}

const char *flag_text(FlagValue flag, Arena *arena)
{
    if (flag.is_switch)
        return arena_printf(arena, "-%s=%s", flag.name, flag.value ? "true" : "false").data;
    return arena_printf(arena, "-%s=%" PRId64, flag.name, flag.value).data;
}

const char *remedy_text(const Remedy *remedy, Arena *arena)
{
    const char *text = "";
    for (uint32_t i = 0; i < remedy->count; i++)
        text = arena_printf(arena, "%s%s%s", text, i ? " " : "", flag_text(remedy->flags[i], arena)).data;
    return text;
}
