#include "report/why/recorder.h"

#include "ir/read.h"
#include "report/why/linking.h"
#include "report/why/steps.h"

static const Program *program_of(const Recorder *recorder)
{
    return recorder->pipeline->program;
}

static const SurveyFunction *definition_of(Recorder *recorder, const IrFunction *function)
{
    bool is_new;
    MapValue *slot = int_map_put(&recorder->scratch, &recorder->definitions, (uintptr_t)function, &is_new);
    if (is_new) {
        Bytes name = function->global.name;
        const SurveyFunction *promoted = recorder->link ? bytes_map_get(&recorder->link->promoted, name) : NULL;
        slot->pointer = (void *)(promoted ? promoted : program_resolve(program_of(recorder), recorder->module, name));
    }
    return slot->pointer;
}

/* The calls in an imported function are told where that function is at home. */
static bool is_wanted(const Recorder *recorder, const SurveyFunction *caller, const SurveyFunction *callee)
{
    const SurveyFunction *subject = recorder->pipeline->subject;
    if (!recorder->calls || !caller || caller->module != recorder->module)
        return false;
    if (!subject)
        return !caller->is_copy || ir_linkage_is_local(caller->linkage);
    return caller == subject ||
           (function_is_same(callee, subject) && program_kept_copy(program_of(recorder), caller) == caller);
}

/* A build that is known is compared with the real compiler, which has simplified more than the model. */
static StepContext step_context(const Recorder *recorder)
{
    return (StepContext){recorder->options, &recorder->thresholds,
                         build_unit(&program_of(recorder)->build, recorder->module) != NULL, recorder->arena};
}

static void set_step(const Recorder *recorder, Call *call, StepKind kind, CallStep *step)
{
    call->steps[kind] = step;
    if (!step)
        return;
    step->is_of_link =
        recorder->link && program_place(program_of(recorder), recorder->module)->group->inputs == LINK_OF_OBJECTS;
    /* Undoing a step of a real build takes every phase, and depends on amounts that only the compiler knows. */
    if (recorder->phase == PHASE_BEFORE_OBJECT || (step->passed && step_context(recorder).is_rough))
        step->remedy = NULL;
    const Release *release = &recorder->module->release;
    if (!step->remedy || remedy_suits(step->remedy, release))
        return;
    step->remedy = NULL;
    if (!step->passed)
        step->reason =
            arena_printf(recorder->arena, "%s; LLVM %u has no flag for that", step->reason, release->number).data;
}

static const char *why_out_of_reach(const Recorder *recorder, const SurveyFunction *callee)
{
    const Program *program = program_of(recorder);
    const ModulePlace *own = program_place(program, recorder->module), *other = program_place(program, callee->module);
    const BuildRecord *unit = build_unit(&program->build, recorder->module);
    const BuildRecord *other_unit = build_unit(&program->build, callee->module);
    if (recorder->link && own->group == other->group)
        return NULL;
    if (unit && unit->crate && other_unit && other_unit->crate && strcmp(unit->crate, other_unit->crate) != 0)
        return "it is in another crate, and only #[inline] or LTO reaches across crates";
    if (own->target != other->target || !own->target)
        return "it is not in the same link";
    if (own->group)
        return recorder->link ? "its module was compiled without LTO" : "the modules do not link";
    return unit && unit->crate ? "it is in another codegen unit, and LTO is off"
                               : "it is in another module, and only -flto=thin imports";
}

/* The summary says only that something stands in the way. */
static const char *obstacle_in(Recorder *recorder, const SurveyFunction *callee)
{
    bool is_new;
    MapValue *slot = int_map_put(&recorder->scratch, &recorder->obstacles, (uintptr_t)callee, &is_new);
    Error unreadable;
    IrModule *ir = is_new ? ir_read_file(callee->module->path,
                                         (IrReadOptions){program_of(recorder)->survey->options.release, 1}, &unreadable)
                          : NULL;
    if (ir) {
        IrFunction *function = ir->functions.items[callee->index];
        slot->pointer = ir_body_load(function, &unreadable) ? (void *)inline_hazard(function) : NULL;
        ir_module_destroy(ir);
    }
    return slot->pointer;
}

/* `called` is the callee in this module's IR, and may be NULL. `is_there` says whether the build had its body here. */
static CallStep *explain_import(Recorder *recorder, const SurveyFunction *callee, const IrFunction *called,
                                Answer is_there)
{
    const Program *program = program_of(recorder);
    if (!callee || callee->module == recorder->module || recorder->phase == PHASE_BEFORE_LINK ||
        recorder->phase == PHASE_BEFORE_OBJECT)
        return NULL;
    const char *obstacle = why_out_of_reach(recorder, callee);
    StepContext context = step_context(recorder);
    if (obstacle && is_there == ANSWER_YES)
        return NULL;
    if (obstacle) {
        bool is_recorded = build_relevance(&program->build, recorder->module) == BUILD_APPLIES;
        return step_create((CallStep){false, obstacle, .is_recorded = is_recorded}, &(Remedy){0}, recorder->arena);
    }
    const ModulePlace *place = program_place(program, recorder->module);
    if (place->group->lto == LTO_FULL)
        return NULL;
    ImportVerdict verdict =
        thin_link_explain(recorder->link->index, place->position,
                          program_link_guid_as(recorder->link, callee, called ? called->global.name : callee->symbol));
    bool is_ineligible = verdict.fate == CALLEE_REFUSED && verdict.failure == IMPORT_FAILED_NOT_ELIGIBLE;
    context.is_rough = place->group->inputs == LINK_OF_COMPILED;
    return import_step(&verdict, is_ineligible ? obstacle_in(recorder, callee) : NULL, is_there, &context);
}

static Answer has_body(Fact fact)
{
    return !fact.decision || fact.decision->kind == DECIDED_REMAINS ? ANSWER_UNKNOWN
           : fact.decision->kind == DECIDED_UNDEFINED               ? ANSWER_NO
                                                                    : ANSWER_YES;
}

static void set_inlining(Recorder *recorder, Call *call, const InlineDecision *model, Fact fact)
{
    StepContext context = step_context(recorder);
    context.call_is_warm = call->has_count && !count_is_cold(context.thresholds, call->count);
    set_step(recorder, call, STEP_IMPORT,
             explain_import(recorder, call->callee, model ? model->callee : NULL, has_body(fact)));
    set_step(recorder, call, STEP_INLINING, inlining_step(model, fact.decision, &context));
    if (fact.is_disputed)
        ARRAY_PUSH(&recorder->scratch, &recorder->disputable,
                   (DisputableStep){call->steps[STEP_INLINING], fact.is_disputed});
}

static void hear_target(Recorder *recorder, const IrInst *inst, const IcallTarget *targets, uint32_t rank)
{
    const IcallTarget *target = &targets[rank];
    const SurveyFunction *caller = definition_of(recorder, inst->block->function);
    const SurveyFunction *callee = target->function ? definition_of(recorder, target->function)
                                                    : program_target(program_of(recorder), target->name_hash);
    if (!is_wanted(recorder, caller, callee))
        return;
    Call call = {.module = recorder->module, caller, callee, .has_count = true, .count = target->count};
    call.callee_name = callee ? callee->name : program_target_name(program_of(recorder), target->name_hash);
    Answer was_promoted =
        facts_on_promotion(&recorder->facts, callee ? callee->symbol : call.callee_name, target->count, inst->location);
    /* Without a place the remark may be about any call of the target. */
    if (was_promoted == ANSWER_YES && !target->direct && !inst->location)
        was_promoted = ANSWER_UNKNOWN;
    StepContext context = step_context(recorder);
    context.follows_compile =
        recorder->link && program_place(program_of(recorder), recorder->module)->group->inputs != LINK_OF_IR;
    set_step(recorder, &call, STEP_PROMOTION, promotion_step(targets, rank, was_promoted, &context));
    set_step(recorder, &call, STEP_IMPORT,
             explain_import(recorder, callee, NULL, was_promoted == ANSWER_YES ? ANSWER_YES : ANSWER_UNKNOWN));
    Call *kept = module_calls_add(&recorder->list, call, inst->location);
    if (target->direct) {
        pointer_map_set(&recorder->scratch, &recorder->by_inst, target->direct, kept);
    } else if (was_promoted == ANSWER_YES && callee) {
        Fact fact = facts_on_call(&recorder->facts, kept, caller->symbol, callee->symbol, inst->location);
        if (fact.decision)
            set_inlining(recorder, kept, NULL, fact);
    }
}

static void hear_promotion(void *context, const IrInst *inst, const IcallTarget *targets, uint32_t count)
{
    for (uint32_t rank = 0; rank < count; rank++)
        hear_target(context, inst, targets, rank);
}

static bool watches(void *context, const IrFunction *caller, const IrFunction *callee)
{
    const Recorder *recorder = context;
    return recorder->calls && is_wanted(context, definition_of(context, caller), definition_of(context, callee));
}

static bool judge(void *context, const IrInst *inst, const InlineDecision *decision, bool model_inlines)
{
    Recorder *recorder = context;
    const Pipeline *pipeline = recorder->pipeline;
    recorder->judged = inst;
    recorder->fact = facts_on_inlining(&recorder->facts, inst, decision);
    bool inlines = recorder->fact.decision ? recorder->fact.decision->kind == DECIDED_INLINED : model_inlines;
    if (!pipeline->tally || recorder->phase == PHASE_BEFORE_OBJECT)
        return inlines;
    uint64_t key = tally_key(decision, &recorder->facts.text);
    const TalliedCalls *before = pipeline->what_if ? tally_find(pipeline->what_if->baseline, key) : NULL;
    if (before && before->is_overruled)
        inlines = before->was_inlined;
    TalliedCalls *tallied = tally_put(pipeline->tally, key);
    tallied->inlined += inlines && decision->caller->global.linkage != LINKAGE_AVAILABLE_EXTERNALLY;
    if (inlines != model_inlines)
        *tallied = (TalliedCalls){key, tallied->inlined, true, inlines};
    return inlines;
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
    Call call = {.module = recorder->module,
                 .caller = definition_of(recorder, decision->caller),
                 .callee = callee,
                 .callee_name = callee ? callee->name : arena_bytes(recorder->arena, decision->callee->global.name),
                 .copied_by = copied_by,
                 .has_count = decision->count.known,
                 .count = decision->count.value};
    return module_calls_add(&recorder->list, call, decision->location);
}

/* The finished code lacks it, though the build had no body to inline. */
static bool is_optimised_away(Recorder *recorder, const InlineDecision *decision)
{
    if (ir_has_body(decision->callee) ||
        !facts_lack_call(&recorder->facts, decision->caller->global.name, decision->callee->global.name))
        return false;
    if (!recorder->link)
        return true;
    const SurveyFunction *callee = definition_of(recorder, decision->callee);
    /* rustc's LTO takes in the standard library too. */
    return callee ? why_out_of_reach(recorder, callee) != NULL
                  : program_place(program_of(recorder), recorder->module)->group->lto == LTO_CRATE;
}

static void hear_inlining(void *context, const IrInst *inst, const IrInst *copied_by, const InlineDecision *decision)
{
    Recorder *recorder = context;
    const SurveyFunction *caller = definition_of(recorder, decision->caller);
    if (is_optimised_away(recorder, decision))
        return;
    Call *call = known_call(recorder, inst, caller);
    if (!call || call_is_inlined(call)) {
        call = add_direct_call(recorder, decision, known_call(recorder, copied_by, caller));
        pointer_map_set(&recorder->scratch, &recorder->by_inst, inst, call);
    }
    Fact fact = recorder->judged == inst ? recorder->fact : facts_on_inlining(&recorder->facts, inst, decision);
    recorder->judged = NULL;
    set_inlining(recorder, call, decision, fact);
}

static void hear_loader(void *context, const Remark *remark)
{
    Recorder *recorder = context;
    const InlineDecision *decision = remark->decision;
    if (!decision || !decision->inlined || !watches(recorder, decision->caller, decision->callee))
        return;
    Call *call = add_direct_call(recorder, decision, NULL);
    call->has_count = true;
    call->count = decision->samples;
    const Decision *fact = facts_on_inlining(&recorder->facts, call, decision).decision;
    CallStep step = {true, "the sample loader found it hot where it was sampled",
                     .is_recorded = fact && fact->kind == DECIDED_INLINED};
    call->steps[STEP_INLINING] = step_create(step, &(Remedy){0}, recorder->arena);
}

void recorder_begin_phase(Recorder *recorder, Phase phase, const ProgramLink *link, const PipelineOptions *options)
{
    recorder->phase = phase;
    recorder->link = link;
    recorder->options = options;
    recorder->list.calls = recorder->calls;
    recorder->list.arena = recorder->arena;
    module_calls_begin_phase(&recorder->list);
}

void recorder_end_phase(Recorder *recorder)
{
    ARRAY_EACH (disputable, &recorder->disputable)
        disputable->step->is_recorded &= !*disputable->is_disputed;
    recorder->disputable.count = 0;
    recorder->definitions = recorder->by_inst = (IntMap){0};
    recorder->judged = NULL;
    facts_free(&recorder->facts);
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
    return (InlineListener){watches, hear_inlining, recorder, .judge = judge};
}

void recorder_free(Recorder *recorder)
{
    module_calls_finish(&recorder->list);
    facts_free(&recorder->facts);
    arena_free(&recorder->scratch);
}
