#include "report/survey/drift.h"

#include "ir/debug.h"
#include "passes/sample/anchors.h"
#include "support/saturate.h"

/* Optimisation misplaces a few samples even in a fresh profile. */
enum { TOLERATED_STRAY_PERCENT = 10 };

typedef struct {
    IntMap lines, callees, calls; /* sets; a call is a callee and a line */
} Layout;

static const MdNode *outermost(const MdNode *location)
{
    for (int depth = 0; depth < SAMPLE_DEPTH_LIMIT; depth++) {
        const MdNode *outer = ir_location(location).inlined_at;
        if (!outer)
            break;
        location = outer;
    }
    return location;
}

static Layout layout_of(SampleLookup *lookup, const IrFunction *function, Arena *arena)
{
    Layout layout = {0};
    const MdNode *previous = NULL;
    int_set_add(arena, &layout.lines, 0); /* the prologue */
    IR_EACH_BLOCK (block, function)
        IR_EACH_INST (inst, block) {
            if (!inst->location || inst->location == previous)
                continue;
            previous = inst->location;
            int_set_add(arena, &layout.lines, sample_location_line(lookup_line(lookup, outermost(previous), false)));
        }
    Anchors anchors = anchors_in_function(lookup, function, arena);
    ARRAY_EACH (anchor, &anchors) {
        if (!anchor->callee)
            continue;
        uint64_t callee = sample_name_guid(anchor->callee);
        int_set_add(arena, &layout.callees, callee);
        int_set_add(arena, &layout.calls, hash_mix(callee, sample_location_line(anchor->location)));
    }
    return layout;
}

static bool is_stray(const Layout *layout, const SampleRecord *record)
{
    uint32_t line = sample_location_line(record->location);
    if (!int_map_find(&layout->lines, line))
        return true;
    bool has_moved_call = false;
    for (uint32_t i = 0; i < record->target_count; i++) {
        uint64_t callee = sample_name_guid(record->targets[i].name);
        if (int_map_find(&layout->calls, hash_mix(callee, line)))
            return false;
        has_moved_call |= int_map_find(&layout->callees, callee) != NULL;
    }
    return has_moved_call;
}

bool lines_have_drifted(SampleLookup *lookup, const IrFunction *function, const FunctionSamples *samples)
{
    Arena arena = {0};
    Layout layout = layout_of(lookup, function, &arena);
    uint64_t total = 0, stray = 0;
    ARRAY_EACH (record, &samples->body) {
        /* Code without a line comes out as a negative offset. */
        if (sample_location_line(record->location) > INT16_MAX)
            continue;
        total = saturating_add(total, record->count);
        stray = saturating_add(stray, is_stray(&layout, record) ? record->count : 0);
    }
    arena_free(&arena);
    return stray > saturating_mul_div(total, TOLERATED_STRAY_PERCENT, 100);
}
