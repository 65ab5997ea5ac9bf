#include "report/why/recorder.h"

#include "report/why/steps.h"

static const SurveyFunction *definition_of(Recorder *recorder, const IrFunction *function)
{
    bool is_new;
    MapValue *slot = int_map_put(&recorder->scratch, &recorder->definitions, (uintptr_t)function, &is_new);
    if (is_new) {
        Bytes name = function->global.name;
        const SurveyFunction *promoted = bytes_map_get(&recorder->link->promoted, name);
        slot->pointer = (void *)(promoted ? promoted : program_resolve(recorder->program, recorder->module, name));
    }
    return slot->pointer;
}

/* The calls in an imported function are told where that function is at home. */
static bool is_wanted(const Recorder *recorder, const SurveyFunction *caller, const SurveyFunction *callee)
{
    if (!caller || caller->module != recorder->module)
        return false;
    bool is_first_copy = !caller->is_copy || ir_linkage_is_local(survey_ir_function(caller)->global.linkage);
    return caller == recorder->subject ||
           (is_first_copy && (!recorder->subject || function_is_same(callee, recorder->subject)));
}

static Bytes keep_file_name(Recorder *recorder, Bytes name)
{
    return bytes_set_keep(&recorder->scratch, &recorder->files, name, recorder->arena);
}

static Call *add_call(Recorder *recorder, Call call, const MdNode *location)
{
    RemarkPlace place = remark_place(location_in_own_source(location));
    call.module = recorder->module;
    if (place.known && place.line) {
        call.file = keep_file_name(recorder, place.file);
        call.line = place.line;
        call.column = place.column;
    }
    uint64_t key =
        hash_mix(hash_mix(call.caller->index, hash_bytes(call.callee_name)), (uint64_t)call.line << 32 | call.column);
    key = hash_mix(hash_mix(key, call.copied_by ? call.copied_by->identity : 0), call.steps[STEP_PROMOTION] != NULL);
    call.identity = hash_mix(key, int_map_put(&recorder->scratch, &recorder->occurrences, key, NULL)->number++);
    Call *kept = ARENA_COPY(recorder->arena, Call, &call, 1);
    ARRAY_PUSH(recorder->arena, recorder->calls, kept);
    return kept;
}

static CallStep *explain_import(const Recorder *recorder, const SurveyFunction *callee)
{
    const LinkIndex *index = recorder->link->index;
    if (!callee || callee->module == recorder->module)
        return NULL;
    if (!index)
        return step_create((CallStep){false, "it is in another module, and only -flto=thin imports"}, &(Remedy){0},
                           recorder->arena);
    uint32_t module = (uint32_t)(recorder->module - recorder->program->survey->modules);
    ImportVerdict verdict = thin_link_explain(index, module, program_link_guid(recorder->link, callee));
    return import_step(&verdict, &recorder->options->link.import, recorder->arena);
}

static void hear_promotion(void *context, const IrInst *inst, const IcallTarget *targets, uint32_t count)
{
    Recorder *recorder = context;
    const SurveyFunction *caller = definition_of(recorder, inst->block->function);
    for (uint32_t rank = 0; rank < count; rank++) {
        const IcallTarget *target = &targets[rank];
        const SurveyFunction *callee = target->function ? definition_of(recorder, target->function)
                                                        : program_target(recorder->program, target->name_hash);
        if (!is_wanted(recorder, caller, callee))
            continue;
        Call call = {.caller = caller, .callee = callee, .has_count = true, .count = target->count};
        call.callee_name = callee ? callee->name : program_target_name(recorder->program, target->name_hash);
        call.steps[STEP_PROMOTION] =
            promotion_step(targets, rank, &recorder->options->icall, &recorder->thresholds, recorder->arena);
        call.steps[STEP_IMPORT] = explain_import(recorder, callee);
        Call *kept = add_call(recorder, call, inst->location);
        if (target->direct)
            pointer_map_set(&recorder->scratch, &recorder->by_inst, target->direct, kept);
    }
}

static bool watches(void *context, const IrFunction *caller, const IrFunction *callee)
{
    return is_wanted(context, definition_of(context, caller), definition_of(context, callee));
}

/* The memory of a deleted body may hold another function's instructions by now. */
static Call *known_call(const Recorder *recorder, const IrInst *inst, const SurveyFunction *caller)
{
    Call *call = inst ? pointer_map_get(&recorder->by_inst, inst) : NULL;
    return call && call->caller == caller ? call : NULL;
}

static Call *add_direct_call(Recorder *recorder, const InlineDecision *decision, const Call *copied_by)
{
    const SurveyFunction *callee = definition_of(recorder, decision->callee);
    Call call = {.caller = definition_of(recorder, decision->caller),
                 .callee = callee,
                 .callee_name = callee ? callee->name : arena_bytes(recorder->arena, decision->callee->global.name),
                 .copied_by = copied_by,
                 .has_count = decision->count.known,
                 .count = decision->count.value};
    return add_call(recorder, call, decision->location);
}

static void hear_inlining(void *context, const IrInst *inst, const IrInst *copied_by, const InlineDecision *decision)
{
    Recorder *recorder = context;
    const SurveyFunction *caller = definition_of(recorder, decision->caller);
    Call *call = known_call(recorder, inst, caller);
    if (!call || call_is_inlined(call)) {
        call = add_direct_call(recorder, decision, known_call(recorder, copied_by, caller));
        call->steps[STEP_IMPORT] = explain_import(recorder, call->callee);
        pointer_map_set(&recorder->scratch, &recorder->by_inst, inst, call);
    }
    call->steps[STEP_INLINING] =
        inlining_step(decision, &recorder->options->inliner.cost, &recorder->thresholds, recorder->arena);
}

static void hear_loader(void *context, const Remark *remark)
{
    Recorder *recorder = context;
    const InlineDecision *decision = remark->decision;
    if (!decision || !decision->inlined || !watches(recorder, decision->caller, decision->callee))
        return;
    CallStep step = {true, "the sample loader found it hot where it was sampled"};
    Call *call = add_direct_call(recorder, decision, NULL);
    call->has_count = true;
    call->count = decision->samples;
    call->steps[STEP_INLINING] = step_create(step, &(Remedy){0}, recorder->arena);
}

RemarkListener recorder_of_loader(Recorder *recorder)
{
    return (RemarkListener){hear_loader, recorder};
}

IcallListener recorder_of_promotion(Recorder *recorder)
{
    return (IcallListener){hear_promotion, recorder};
}

InlineListener recorder_of_inlining(Recorder *recorder)
{
    return (InlineListener){watches, hear_inlining, recorder};
}

void recorder_free(Recorder *recorder)
{
    arena_free(&recorder->scratch);
}
