#include "passes/memprof/drift.h"

#include "ir/call.h"
#include "ir/debug.h"
#include "passes/sample/anchors.h"
#include "passes/sweep.h"
#include "support/sort.h"

/* An allocator has no frame in the profile, and so stands under this callee on both sides. */
enum { ALLOCATOR = 0 };

typedef struct {
    Arena *arena;
    SampleNames names;
    IntMap in_profile, in_ir; /* by function: the Anchors of its calls */
    U64Array functions;       /* those in the IR */
    const Allocators *allocators;
    IntMap guids;
} Search;

static SampleLocation place_of(const Frame *frame)
{
    return sample_location(frame->line_offset, frame->column);
}

/* True if it is the function's first. */
static bool add_call(Search *s, IntMap *calls, const Frame *frame, uint64_t callee)
{
    bool is_new;
    MapValue *slot = int_map_put(s->arena, calls, frame->function, &is_new);
    Anchors *anchors = slot->pointer = is_new ? ARENA_NEW(s->arena, Anchors) : slot->pointer;
    ARRAY_PUSH(s->arena, anchors, (Anchor){place_of(frame), sample_names_intern_guid(&s->names, callee)});
    return is_new;
}

static bool list_profile_calls(Search *s, const AppliedMemory *memory, Error *err)
{
    MemoryRecordArray records = {0};
    if (!memory_section_records(&(MemoryLookup){&memory->section, s->arena}, &records, err))
        return error_prefix(err, "%s", memory->path);
    IntMap seen = {0};
    ARRAY_EACH (record, &records) {
        ARRAY_EACH (allocation, &record->allocations) {
            const Frame *frames = allocation->stack.frames;
            for (size_t i = 0; i < allocation->stack.length; i++) {
                uint64_t callee = i ? frames[i - 1].function : ALLOCATOR;
                if (int_set_add(s->arena, &seen, hash_mix(call_stack_hash((CallStack){frames + i, 1}), callee)))
                    add_call(s, &s->in_profile, &frames[i], callee);
            }
        }
    }
    return true;
}

static void list_frames(Search *s, const IrInst *call)
{
    /* What was inlined around an allocator, and is unknown to the profile, counts as part of it. */
    bool is_in_allocator = allocators_include(s->allocators, call);
    uint64_t callee = memory_function_guid(ir_called_function(call)->global.name);
    size_t depth = 0;
    for (const MdNode *at = call->location; at && depth < LONGEST_CALL_STACK;
         at = ir_location(at).inlined_at, depth++) {
        Frame frame = frame_at(at, &s->guids, s->arena);
        is_in_allocator &= depth == 0 || !int_map_find(&s->in_profile, callee);
        if (add_call(s, &s->in_ir, &frame, is_in_allocator ? ALLOCATOR : callee))
            ARRAY_PUSH(s->arena, &s->functions, frame.function);
        callee = frame.function;
    }
}

static bool list_ir_calls(void *search, const BodyVisit *visit, Error *err)
{
    (void)err;
    IR_EACH_BLOCK (block, visit->function)
        IR_EACH_INST (inst, block)
            if (ir_is_call(inst) && ir_called_function(inst) && ir_called_intrinsic(inst) == INTRINSIC_NONE)
                list_frames(search, inst);
    return true;
}

static bool comes_first(const Anchor *a, const Anchor *b)
{
    return a->location != b->location ? a->location < b->location : a->callee->guid < b->callee->guid;
}

DEFINE_STABLE_SORT(sort_anchors, Anchor, comes_first)

static const Anchors *sorted_once_each(Anchors *anchors)
{
    sort_anchors(anchors->items, anchors->count);
    size_t kept = 0;
    ARRAY_EACH (anchor, anchors)
        if (kept == 0 || comes_first(&anchors->items[kept - 1], anchor))
            anchors->items[kept++] = *anchor;
    anchors->count = kept;
    return anchors;
}

static bool is_same_callee(void *context, const SampleName *a, const SampleName *b)
{
    (void)context;
    return a == b;
}

/* A place may have several callees, and then the last that finds a partner decides. */
static IntMap *align(const Anchors *old, const Anchors *now, Arena *arena)
{
    Anchors numbered = {ARENA_COPY(arena, Anchor, old->items, old->count), old->count};
    for (size_t i = 0; i < numbered.count; i++)
        numbered.items[i].location = i;
    IntMap partners = anchors_align(&numbered, now, is_same_callee, NULL, arena), *moves = ARENA_NEW(arena, IntMap);
    for (size_t i = 0; i < old->count; i++) {
        const MapValue *place = int_map_find(&partners, i);
        if (place)
            *int_map_put(arena, moves, old->items[i].location, NULL) = *place;
    }
    return moves;
}

bool drift_find(Drift *drift, IrModule *module, const AppliedMemory *memory, const Allocators *allocators, Arena *arena,
                Error *err)
{
    Search s = {arena, .allocators = allocators};
    bool ok = list_profile_calls(&s, memory, err) &&
              sweep_bodies(module, &(BodySweep){list_ir_calls, &s, IR_DEPTH_FULL, .in_order = true}, NULL, err);
    for (size_t i = 0; ok && i < s.functions.count; i++) {
        uint64_t function = s.functions.items[i];
        const MapValue *old = int_map_find(&s.in_profile, function);
        if (!old)
            continue;
        int_map_put(arena, &drift->moves, function, NULL)->pointer =
            align(sorted_once_each(old->pointer), sorted_once_each(int_map_find(&s.in_ir, function)->pointer), arena);
    }
    sample_names_free(&s.names);
    return ok;
}

static void move_stack(const Drift *drift, CallStack *stack, Arena *arena)
{
    Frame *frames = ARENA_COPY(arena, Frame, stack->frames, stack->length);
    for (Frame *frame = frames; frame < frames + stack->length; frame++) {
        const MapValue *moves = int_map_find(&drift->moves, frame->function);
        const MapValue *place = moves ? int_map_find(moves->pointer, place_of(frame)) : NULL;
        if (place)
            *frame =
                (Frame){frame->function, (uint32_t)(place->number >> 32), (uint32_t)place->number, frame->is_inline};
    }
    stack->frames = frames;
}

void drift_undo(const Drift *drift, MemoryRecord *record, Arena *arena)
{
    if (drift->moves.count == 0)
        return;
    ARRAY_EACH (allocation, &record->allocations)
        move_stack(drift, &allocation->stack, arena);
    ARRAY_EACH (site, &record->call_sites)
        move_stack(drift, &site->stack, arena);
}
