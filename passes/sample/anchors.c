#include "passes/sample/anchors.h"

#include "ir/call.h"
#include "ir/debug.h"
#include "passes/sample/probe.h"
#include "support/sort.h"

static bool anchor_precedes(const Anchor *a, const Anchor *b)
{
    return a->location < b->location;
}

DEFINE_STABLE_SORT(sort_anchors, Anchor, anchor_precedes)

/* Always by text: as in LLVM, no call matches a hashed name. */
static const SampleName *anchor_name(SampleBinding *binding, Bytes text)
{
    return text.size ? sample_names_intern(&binding->names, text) : NULL;
}

static const SampleName *any_callee(SampleBinding *binding)
{
    return anchor_name(binding, BYTES("unknown.indirect.callee"));
}

/* Of several anchors at one location the first stays, and takes the name `several` unless that is NULL. */
static void settle(Anchors *anchors, const SampleName *several)
{
    sort_anchors(anchors->items, anchors->count);
    size_t kept = 0;
    ARRAY_EACH (anchor, anchors) {
        if (!kept || anchors->items[kept - 1].location != anchor->location)
            anchors->items[kept++] = *anchor;
        else if (several)
            anchors->items[kept - 1].callee = several;
    }
    anchors->count = kept;
}

static Anchor outermost_call(SampleLookup *lookup, IrLocation inner)
{
    IrLocation outer = ir_location(inner.inlined_at);
    for (int depth = 0; outer.inlined_at && depth < SAMPLE_DEPTH_LIMIT; depth++) {
        inner = outer;
        outer = ir_location(inner.inlined_at);
    }
    return (Anchor){lookup_site(lookup, inner.inlined_at, lookup->binding->profile.traits.flow_sensitive),
                    anchor_name(lookup->binding, ir_subprogram_symbol(ir_scope_subprogram(inner.scope)))};
}

static bool anchor_of(SampleLookup *lookup, const IrInst *call, Anchor *anchor)
{
    SampleBinding *binding = lookup->binding;
    const SampleTraits *traits = &binding->profile.traits;
    bool is_intrinsic = ir_is_intrinsic_call(call);
    Probe probe;
    if (traits->probe_based ? !probe_of(call, &probe) : is_intrinsic)
        return false;
    IrLocation location = ir_location(call->location);
    if (location.inlined_at) {
        *anchor = outermost_call(lookup, location);
        return true;
    }
    *anchor = (Anchor){traits->probe_based ? sample_location(probe.index, 0)
                                           : lookup_line(lookup, call->location, traits->flow_sensitive)};
    const IrFunction *callee = ir_called_function(call);
    if (!callee)
        anchor->callee = any_callee(binding);
    else if (!is_intrinsic)
        anchor->callee = anchor_name(
            binding, sample_canonical_name(callee->global.name, SUFFIX_ELIDE_SELECTED, traits->unique_suffixes));
    return true;
}

Anchors anchors_in_function(SampleLookup *lookup, const IrFunction *function, Arena *arena)
{
    Anchors anchors = {0};
    Anchor anchor;
    IR_EACH_BLOCK (block, function)
        IR_EACH_INST (inst, block)
            if (ir_is_call(inst) && inst->location && anchor_of(lookup, inst, &anchor))
                ARRAY_PUSH(arena, &anchors, anchor);
    settle(&anchors, NULL);
    return anchors;
}

/* A line before the function's first has a negative 16-bit offset. */
static void add_sampled_call(Anchors *anchors, SampleLocation location, const SampleName *callee, Arena *arena)
{
    if (!(sample_location_line(location) & 0x8000))
        ARRAY_PUSH(arena, anchors, (Anchor){location, callee});
}

Anchors anchors_in_samples(SampleBinding *binding, const FunctionSamples *samples, Arena *arena)
{
    Anchors anchors = {0};
    ARRAY_EACH (record, &samples->body)
        for (uint32_t i = 0; i < record->target_count; i++)
            add_sampled_call(&anchors, record->location, record->targets[i].name, arena);
    ARRAY_EACH (inlinee, &samples->inlinees)
        add_sampled_call(&anchors, inlinee->location, inlinee->callee->name, arena);
    settle(&anchors, any_callee(binding));
    return anchors;
}

Anchors anchors_of_calls(const Anchors *anchors, Arena *arena)
{
    Anchors calls = {0};
    ARRAY_EACH (anchor, anchors)
        if (anchor->callee)
            ARRAY_PUSH(arena, &calls, *anchor);
    return calls;
}

/* Myers's diff. After `edits` edits, of which `taken` skipped a call in the IR, the search lies on the diagonal
 * 2 * taken - edits; `reach[edits][taken]` is how far it got in the IR. */
typedef int32_t *Reach;

static bool skipped_in_profile(const int32_t *before, int32_t edits, int32_t taken)
{
    return taken == 0 || (taken != edits && before[taken - 1] < before[taken]);
}

static int32_t start_of_run(const Reach *reach, int32_t edits, int32_t taken)
{
    if (!edits)
        return 0;
    const int32_t *before = reach[edits - 1];
    return skipped_in_profile(before, edits, taken) ? before[taken] : before[taken - 1] + 1;
}

static IntMap trace_back(const Anchors *in_ir, const Anchors *in_profile, const Reach *reach, int32_t edits,
                         int32_t taken, Arena *arena)
{
    IntMap aligned = {0};
    for (; edits >= 0; edits--) {
        for (int32_t x = start_of_run(reach, edits, taken); x < reach[edits][taken]; x++)
            int_map_put(arena, &aligned, in_ir->items[x].location, NULL)->number =
                in_profile->items[x - (2 * taken - edits)].location;
        if (edits && !skipped_in_profile(reach[edits - 1], edits, taken))
            taken--;
    }
    return aligned;
}

IntMap anchors_align(const Anchors *in_ir, const Anchors *in_profile, SameCallee *same, void *context, Arena *arena)
{
    int32_t width = (int32_t)in_ir->count, height = (int32_t)in_profile->count;
    int32_t most_edits = MIN(width + height, ALIGNMENT_EDIT_LIMIT);
    Reach *reach = ARENA_ARRAY(arena, Reach, most_edits + 1);
    for (int32_t edits = 0; edits <= most_edits; edits++) {
        reach[edits] = ARENA_ARRAY(arena, int32_t, edits + 1);
        for (int32_t taken = 0; taken <= edits; taken++) {
            int32_t x = start_of_run(reach, edits, taken), y = x - (2 * taken - edits);
            for (; x < width && y < height && same(context, in_ir->items[x].callee, in_profile->items[y].callee); y++)
                x++;
            reach[edits][taken] = x;
            if (x >= width && y >= height)
                return trace_back(in_ir, in_profile, reach, edits, taken, arena);
        }
    }
    return (IntMap){0};
}

/* The first move of a location stands. */
static void add_move(IntMap *moves, SampleLocation from, SampleLocation to, Arena *arena)
{
    if (from != to && !int_map_find(moves, from))
        int_map_put(arena, moves, from, NULL)->number = to;
}

static void shift(IntMap *moves, SampleLocation from, uint32_t lines, Arena *arena)
{
    add_move(moves, from, from + sample_location(lines, 0), arena);
}

void anchors_interpolate(const Anchors *in_ir, const IntMap *aligned, IntMap *moves, Arena *arena)
{
    uint32_t lines = 0;
    size_t gap_start = 0;
    for (size_t i = 0; i < in_ir->count; i++) {
        SampleLocation location = in_ir->items[i].location;
        const MapValue *match = int_map_find(aligned, location);
        if (!match) {
            shift(moves, location, lines, arena);
            continue;
        }
        add_move(moves, location, match->number, arena);
        lines = sample_location_line(match->number) - sample_location_line(location);
        for (size_t behind = gap_start + (i - gap_start + 1) / 2; behind < i; behind++)
            shift(moves, in_ir->items[behind].location, lines, arena);
        gap_start = i + 1;
    }
}
