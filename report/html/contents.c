#include "report/html/contents.h"

#include "report/stale/tally.h"
#include "support/saturate.h"

/* The same for all copies. */
static uint64_t key_of_copies(const SurveyFunction *function)
{
    return hash_mix(hash_bytes(function->name), function->hash);
}

int64_t contents_function_number(const Contents *contents, const SurveyFunction *function)
{
    if (!function)
        return -1;
    const MapValue *found =
        int_map_find(&contents->function_numbers, function->is_copy ? key_of_copies(function) : (uintptr_t)function);
    return found ? (int64_t)found->number : -1;
}

void put_call_site(JsonWriter *json, const Contents *contents, const Call *call)
{
    json_put_signed(json, NULL, contents_function_number(contents, call->caller));
    json_put_number(json, NULL, contents_call_position(contents, call));
}

const ProfileRecord *listed_record(const SurveyFunction *function)
{
    return function_is_unprofiled(function) ? NULL : function->record;
}

static void list_function(Contents *contents, const SurveyFunction *function, const FunctionFlow *flow)
{
    Arena *arena = &contents->arena;
    int_map_put(arena, &contents->function_numbers, (uintptr_t)function, NULL)->number = contents->functions.count;
    int_map_put(arena, &contents->function_numbers, key_of_copies(function), NULL)->number = contents->functions.count;
    ARRAY_PUSH(arena, &contents->functions, (Listed){function, flow});
    SourceFile *file = flow->file ? sources_file(&contents->sources, flow->file) : NULL;
    if (file && listed_record(function))
        file->weight = saturating_add(file->weight, function->record->weight);
    sources_add_lines(&contents->sources, flow);
}

/* A call of a library is no missed chance, nor is one that the link decides anew. */
static bool is_missed(const Call *call)
{
    return call->count && !call_is_inlined(call) && !call->is_left_to_callers &&
           (call->callee || call->steps[STEP_PROMOTION]);
}

static void list_call(Contents *contents, Call *call)
{
    Arena *arena = &contents->arena;
    Calls *calls = &contents->functions.items[contents_function_number(contents, call->caller)].calls;
    int_map_put(arena, &contents->call_positions, (uintptr_t)call, NULL)->number = calls->count;
    ARRAY_PUSH(arena, calls, call);
    int64_t callee = contents_function_number(contents, call->callee);
    if (callee >= 0)
        ARRAY_PUSH(arena, &contents->functions.items[callee].callers, call);
    if (is_missed(call))
        ARRAY_PUSH(arena, &contents->missed, call);
}

void contents_fill(Contents *contents, FunctionFlow *const *flows, const Calls *calls)
{
    Calls all = {0};
    for (size_t m = 0; m < contents->survey->module_count; m++) {
        const SurveyModule *module = &contents->survey->modules[m];
        for (size_t i = 0; i < module->function_count; i++)
            if (!module->functions[i].is_copy)
                list_function(contents, &module->functions[i], &flows[m][i]);
        ARRAY_EACH (call, &calls[m])
            if (!(*call)->caller->is_copy)
                ARRAY_PUSH(&contents->arena, &all, *call);
    }
    calls_sort(&all);
    ARRAY_EACH (call, &all)
        list_call(contents, *call);
}

void contents_free(Contents *contents)
{
    arena_free(&contents->sources.arena);
    arena_free(&contents->arena);
}
