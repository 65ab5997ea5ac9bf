#include "report/survey/drift.h"

#include "ir/debug.h"
#include "passes/sample/anchors.h"
#include "support/saturate.h"

/* Optimisation misplaces a few samples even in a fresh profile. */
enum { TOLERATED_STRAY_PERCENT = 10, TOLERATED_EMPTY_LINES = 1 };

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
    const MdNode *subprogram = md_attached(function->global.attachments, ATTACH_DBG);
    uint64_t brace = md_as_number(md_get(subprogram, KEY_SCOPE_LINE)) - sample_function_line(function);
    int_set_add(arena, &layout.lines, 0);
    int_set_add(arena, &layout.lines, brace); /* the prologue's line */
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

static bool has_moved_call(const Layout *layout, const SampleRecord *record)
{
    bool is_called_elsewhere = false;
    for (uint32_t i = 0; i < record->target_count; i++) {
        uint64_t callee = sample_name_guid(record->targets[i].name);
        if (int_map_find(&layout->calls, hash_mix(callee, sample_location_line(record->location))))
            return false;
        is_called_elsewhere |= int_map_find(&layout->callees, callee) != NULL;
    }
    return is_called_elsewhere;
}

bool lines_have_drifted(SampleLookup *lookup, const IrFunction *function, const FunctionSamples *samples)
{
    Arena arena = {0};
    Layout layout = layout_of(lookup, function, &arena);
    uint64_t total = 0, stray = 0;
    IntMap empty_lines = {0};
    bool a_call_has_moved = false;
    ARRAY_EACH (record, &samples->body) {
        uint32_t line = sample_location_line(record->location);
        /* Code without a line comes out as a negative offset. */
        if (line > INT16_MAX || !record->count)
            continue;
        bool is_empty = !int_map_find(&layout.lines, line), has_moved = has_moved_call(&layout, record);
        if (is_empty)
            int_set_add(&arena, &empty_lines, line);
        a_call_has_moved |= has_moved;
        total = saturating_add(total, record->count);
        stray = saturating_add(stray, is_empty || has_moved ? record->count : 0);
    }
    bool is_evident = a_call_has_moved || empty_lines.count > TOLERATED_EMPTY_LINES;
    arena_free(&arena);
    return is_evident && stray > saturating_mul_div(total, TOLERATED_STRAY_PERCENT, 100);
}
