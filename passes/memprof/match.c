#include "passes/memprof/match.h"

#include "analysis/library.h"
#include "ir/call.h"
#include "ir/debug.h"

Allocators allocators_find(IrModule *module, bool with_hinted, Arena *arena)
{
    static const char *const names[] = {"_Znwm",
                                        "_ZnwmRKSt9nothrow_t",
                                        "_ZnwmSt11align_val_t",
                                        "_ZnwmSt11align_val_tRKSt9nothrow_t",
                                        "_Znam",
                                        "_ZnamRKSt9nothrow_t",
                                        "_ZnamSt11align_val_t",
                                        "_ZnamSt11align_val_tRKSt9nothrow_t",
                                        "__size_returning_new",
                                        "__size_returning_new_aligned"};
    Allocators allocators = {0};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        bool returns_size = names[i][1] == '_';
        const char *suffixes[] = {"", returns_size ? "_hot_cold" : "12__hot_cold_t"};
        for (int form = 0; form <= with_hinted && (!returns_size || module->release.memory_hints_size_returning_new);
             form++) {
            IrFunction *function = library_function(module, arena_printf(arena, "%s%s", names[i], suffixes[form]));
            if (function)
                ARRAY_PUSH(arena, &allocators.functions, function);
        }
    }
    return allocators;
}

bool allocators_include(const Allocators *allocators, const IrInst *call)
{
    ARRAY_EACH (function, &allocators->functions)
        if (*function == ir_called_function(call))
            return true;
    return false;
}

Frame frame_at(const MdNode *location, IntMap *guid_cache, Arena *arena)
{
    IrLocation place = ir_location(location);
    const MdNode *subprogram = ir_scope_subprogram(place.scope);
    bool is_new;
    MapValue *guid = int_map_put(arena, guid_cache, (uintptr_t)subprogram, &is_new);
    if (is_new)
        guid->number = hash_md5(ir_subprogram_symbol(subprogram));
    uint32_t first_line = (uint32_t)md_as_number(md_get(subprogram, KEY_LINE));
    return (Frame){guid->number, (place.line - first_line) & UINT16_MAX, place.column};
}

/* Part of a call site: the IR may have inlined fewer of its frames than the profiled binary did. */
typedef struct {
    CallStack stack;
    const uint64_t *callees;
    size_t callee_count;
} SiteTail;

/* What starts with one frame. */
typedef struct {
    AllocationList allocations;
    ARRAY(SiteTail) tails;
} Leaf;

static uint64_t frame_key(const Frame *frame)
{
    return call_stack_hash((CallStack){frame, 1});
}

static Leaf *leaf_for(RecordMatcher *matcher, const Frame *frame)
{
    matcher->has_columns |= frame->column != 0;
    MapValue *leaf = int_map_put(matcher->arena, &matcher->leaves, frame_key(frame), NULL);
    return leaf->pointer = leaf->pointer ? leaf->pointer : ARENA_NEW(matcher->arena, Leaf);
}

static void index_call_site(RecordMatcher *matcher, const MemoryCallSite *site, uint64_t guid)
{
    const Frame *frames = site->stack.frames;
    for (size_t i = 0; i < site->stack.length && (i == 0 || frames[i - 1].function != guid); i++) {
        SiteTail tail = {{frames + i, site->stack.length - i}, site->callees.items, site->callees.count};
        if (i > 0 && matcher->release->memory_callees_gathered) {
            tail.callees = &frames[i - 1].function;
            tail.callee_count = 1;
        }
        Leaf *leaf = leaf_for(matcher, &frames[i]);
        ARRAY_PUSH(matcher->arena, &leaf->tails, tail);
    }
}

RecordMatcher record_matcher(const MemoryRecord *record, const Release *release, Arena *arena)
{
    RecordMatcher matcher = {arena, release};
    ARRAY_EACH (allocation, &record->allocations) {
        Leaf *leaf = allocation->stack.length ? leaf_for(&matcher, allocation->stack.frames) : NULL;
        if (leaf)
            ARRAY_PUSH(arena, &leaf->allocations, allocation);
    }
    ARRAY_EACH (site, &record->call_sites)
        index_call_site(&matcher, site, record->guid);
    return matcher;
}

CallMatch record_match_call(RecordMatcher *matcher, const IrInst *inst)
{
    if (!ir_is_call(inst) || ir_called_intrinsic(inst) != INTRINSIC_NONE)
        return (CallMatch){0};
    /* The binary's debug info may lack inner frames, and its columns may have been turned off. */
    const Leaf *leaf = NULL;
    ARRAY(Frame) frames = {0};
    size_t depth = 0;
    for (const MdNode *at = inst->location; at && depth < LONGEST_CALL_STACK;
         at = ir_location(at).inlined_at, depth++) {
        Frame frame = frame_at(at, &matcher->guids, matcher->arena);
        frame.column = matcher->has_columns ? frame.column : 0;
        const MapValue *found = leaf ? NULL : int_map_find(&matcher->leaves, frame_key(&frame));
        if ((leaf = found ? found->pointer : leaf))
            ARRAY_PUSH(matcher->arena, &frames, frame);
    }
    if (!leaf)
        return (CallMatch){0};
    CallMatch match = {{frames.items, frames.count}, leaf->allocations};
    ARRAY_EACH (tail, &leaf->tails) {
        if (!call_stack_starts_with(tail->stack, match.frames))
            continue;
        match.is_call_site = true;
        if (ir_called_function(inst))
            break;
        for (size_t i = 0; i < tail->callee_count; i++)
            ARRAY_PUSH(matcher->arena, &match.callees, tail->callees[i]);
        if (!matcher->release->memory_callees_gathered)
            break;
    }
    return match;
}

AllocationList allocations_that_count(AllocationList all, const Schema *schema, const HeatThresholds *thresholds,
                                      const Release *release, Arena *arena)
{
    if (!release->memory_largest_context_wins)
        return all;
    AllocationList kept = {0};
    IntMap positions = {0};
    ARRAY_EACH (allocation, &all) {
        bool is_new;
        MapValue *position = int_map_put(arena, &positions, call_stack_hash((*allocation)->stack), &is_new);
        if (is_new) {
            position->number = kept.count;
            ARRAY_PUSH(arena, &kept, *allocation);
            continue;
        }
        const Allocation **best = &kept.items[position->number];
        uint64_t size = stat_get(schema, (*allocation)->stats, STAT_TOTAL_SIZE);
        uint64_t best_size = stat_get(schema, (*best)->stats, STAT_TOTAL_SIZE);
        if (size > best_size ||
            (size == best_size && stats_heat(schema, (*allocation)->stats, thresholds) == HEAT_NOT_COLD))
            *best = *allocation;
    }
    return kept;
}
