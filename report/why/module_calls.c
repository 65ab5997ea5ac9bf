#include "report/why/module_calls.h"

#include "ir/debug.h"
#include "report/why/facts.h"

static bool is_surely_inlined(const Call *call)
{
    return call_is_inlined(call) && call->steps[STEP_INLINING]->is_recorded;
}

void module_calls_begin_phase(ModuleCalls *list)
{
    list->occurrences = (IntMap){0};
    list->callers_met = (IntMap){0};
    list->earlier_count = list->own.count;
    ARRAY_EACH (call, &list->own) {
        if (is_surely_inlined(*call))
            continue;
        MapValue *slot = int_map_put(&list->scratch, &list->earlier, (*call)->site, NULL);
        if (!slot->pointer)
            slot->pointer = ARENA_NEW(&list->scratch, Calls);
        ARRAY_PUSH(&list->scratch, (Calls *)slot->pointer, *call);
    }
}

/* The earlier call at that site whose count is nearest. That it is still there refutes a prediction of inlining. */
static Call *take_earlier(ModuleCalls *list, const Call *call)
{
    const MapValue *slot = call->copied_by ? NULL : int_map_find(&list->earlier, call->site);
    Calls *candidates = slot ? slot->pointer : NULL;
    Call **best = NULL;
    uint64_t least = UINT64_MAX;
    for (size_t i = 0; candidates && i < candidates->count && least; i++) {
        Call **earlier = &candidates->items[i];
        uint64_t distance = MAX((*earlier)->count, call->count) - MIN((*earlier)->count, call->count);
        if (distance < least && (!call_is_inlined(*earlier) || counts_are_close((*earlier)->count, call->count))) {
            best = earlier;
            least = distance;
        }
    }
    if (!best)
        return NULL;
    Call *taken = *best;
    *best = ARRAY_POP(candidates);
    int_set_add(&list->scratch, &list->met_again, (uintptr_t)taken);
    return taken;
}

static void locate(ModuleCalls *list, Call *call, const MdNode *location)
{
    const MdNode *outermost = location_in_own_source(location);
    RemarkPlace place = remark_place(outermost);
    if (place.known && place.line) {
        call->file = bytes_set_keep(&list->scratch, &list->files, place.file, list->arena);
        call->line = place.line;
        call->column = place.column;
    }
    if (outermost != location) {
        IrLocation innermost = ir_location(location);
        Bytes origin = ir_subprogram_symbol(ir_scope_subprogram(innermost.scope));
        call->origin = bytes_set_keep(&list->scratch, &list->files, origin, list->arena);
        call->origin_line = innermost.line;
    }
    call->site = hash_mix(hash_mix(call->caller->index, hash_bytes(call->callee_name)),
                          location_chain_hash(location, &list->text));
}

Call *module_calls_add(ModuleCalls *list, Call call, const MdNode *location)
{
    locate(list, &call, location);
    int_set_add(&list->scratch, &list->callers_met, (uintptr_t)call.caller);
    uint64_t key =
        hash_mix(call.site + (call.steps[STEP_PROMOTION] != NULL), call.copied_by ? call.copied_by->identity : 0);
    call.identity = hash_mix(key, int_map_put(&list->scratch, &list->occurrences, key, NULL)->number++);
    Call *kept = take_earlier(list, &call);
    if (!kept) {
        call.has_trained_count = call.has_count && !call.copied_by && !list->earlier_count;
        call.trained_count = call.count;
        kept = ARENA_COPY(list->arena, Call, &call, 1);
        ARRAY_PUSH(&list->scratch, &list->own, kept);
        return kept;
    }
    const CallStep *promotion = kept->steps[STEP_PROMOTION];
    if (!call.steps[STEP_PROMOTION] && promotion && promotion->passed)
        call.steps[STEP_PROMOTION] = kept->steps[STEP_PROMOTION];
    call.copied_by = kept->copied_by;
    call.has_trained_count = kept->has_trained_count;
    call.trained_count = kept->trained_count;
    *kept = call;
    return kept;
}

void module_calls_finish(ModuleCalls *list)
{
    IntMap listed = {0};
    for (size_t i = 0; i < list->own.count; i++) {
        Call *call = list->own.items[i];
        bool is_current = i >= list->earlier_count || int_map_find(&list->met_again, (uintptr_t)call);
        bool has_origin =
            !call->copied_by || (call_is_inlined(call->copied_by) && int_map_find(&listed, (uintptr_t)call->copied_by));
        if (is_current && !has_origin)
            call->copied_by = NULL;
        /* What the link does not meet again in a caller that it has, the compile has optimised away. */
        bool is_gone = !call_is_inlined(call) && int_map_find(&list->callers_met, (uintptr_t)call->caller);
        if (!is_current && (!has_origin || is_gone))
            continue;
        call->is_left_to_callers = !is_current && !call_is_inlined(call);
        int_set_add(&list->scratch, &listed, (uintptr_t)call);
        ARRAY_PUSH(list->arena, list->calls, call);
    }
    buffer_free(&list->text);
    arena_free(&list->scratch);
}
