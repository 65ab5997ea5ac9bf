#include "report/why/trials.h"

#include "report/why/linking.h"

enum { MOST_ROUNDS = 8, LEAST_RUNS = 2, MOST_RUNS = 200, SPARE_BYTES = 1 << 20, PRICING_BYTES = 64 << 20 };
enum { SPARE_VALUES = 50000, BODY_BYTES_PER_VALUE = 30 };

typedef struct {
    const Pipeline *pipeline;
    const Calls *calls;
    Tally *baselines;
    TrialBudget left;
    IntMap own_remedies; /* of the steps that have borrowed one */
    Arena *arena, scratch;
} Trials;

TrialBudget trials_affordable(const Survey *survey, const SurveyModule *module)
{
    uint64_t size = 0, bodies = 0;
    for (size_t i = 0; i < survey->module_count; i++)
        size += survey->modules[i].size;
    ARRAY_EACH (function, &survey->functions)
        bodies += (*function)->size;
    uint64_t runs = (LEAST_RUNS * size + SPARE_BYTES) / MAX(module->size, 1);
    return (TrialBudget){MIN(runs, MOST_RUNS), SPARE_VALUES + bodies / BODY_BYTES_PER_VALUE, PRICING_BYTES};
}

static bool changes_link(const Remedy *remedy)
{
    for (uint32_t i = 0; i < remedy->count; i++) {
        Bytes name = bytes_of(remedy->flags[i].name);
        if (bytes_starts_with(name, BYTES("import-")) || bytes_starts_with(name, BYTES("profile-summary-")))
            return true;
    }
    return false;
}

/* The flags of a remedy, for the modules of one group. */
typedef struct {
    WhatIf what_if;
    ProgramLink link;
    const LinkGroup *linked; /* that `link` is of */
} Attempt;

static void attempt_begin(Attempt *attempt, Trials *trials, const Remedy *remedy, uint64_t *allowance)
{
    *attempt = (Attempt){{.allowance = allowance}};
    for (uint32_t i = 0; i < remedy->count; i++)
        ARRAY_PUSH(&trials->scratch, &attempt->what_if.flags, flag_text(remedy->flags[i], &trials->scratch));
}

static bool relink(Attempt *attempt, const Program *program, const LinkGroup *group, Error *err)
{
    if (attempt->linked == group)
        return true;
    program_link_free(&attempt->link);
    attempt->linked = group;
    attempt->what_if.link = &attempt->link;
    PipelineOptions options = link_group_options(program, group);
    return options.read_flags(&options, &attempt->what_if.flags, err) &&
           link_group_run(program, group, &options, &attempt->link, err);
}

/* Adds what changes in the module to `price`. */
static bool attempt_run(Attempt *attempt, Trials *trials, const Remedy *remedy, const SurveyModule *module,
                        Calls *calls, RemedyPrice *price, Error *err)
{
    const Program *program = trials->pipeline->program;
    const LinkGroup *group = program_place(program, module)->group;
    if (group && group->link.index && changes_link(remedy) && !relink(attempt, program, group, err))
        return false;
    Tally *before = &trials->baselines[build_module_number(&program->build, module)], after = {0};
    Pipeline pipeline = {program, trials->pipeline->subject, trials->pipeline->threads, .tally = before};
    if (!before->is_complete && !pipeline_run(&pipeline, module, NULL, NULL, err))
        return false;
    attempt->what_if.baseline = before;
    pipeline.what_if = &attempt->what_if;
    pipeline.tally = &after;
    bool ok = pipeline_run(&pipeline, module, calls, &trials->scratch, err);
    price->changed_calls += tally_changes(before, &after);
    price->size_before += before->instructions;
    price->size_after += after.instructions;
    arena_free(&after.arena);
    return ok;
}

/* A module's calls by identity, and the price in that module. */
typedef struct {
    IntMap calls;
    RemedyPrice price;
} Outcome;

static bool run_with(Trials *trials, const Remedy *remedy, const SurveyModule *module, Outcome *outcome, Error *err)
{
    const Program *program = trials->pipeline->program;
    Attempt attempt;
    attempt_begin(&attempt, trials, remedy, &trials->left.inlined_values);
    *outcome = (Outcome){.price = {true, program->survey->module_count == 1}};
    Calls calls = {0};
    bool ok = attempt_run(&attempt, trials, remedy, module, &calls, &outcome->price, err);
    program_link_free(&attempt.link);
    ARRAY_EACH (call, &calls)
        int_map_put(&trials->scratch, &outcome->calls, (*call)->identity, NULL)->pointer = *call;
    return ok;
}

static void confirm(Trials *trials, const Call *call, StepKind kind, const Remedy *remedy, const Outcome *outcome)
{
    CallStep *step = call->steps[kind];
    step->remedy = ARENA_COPY(trials->arena, Remedy, remedy, 1);
    step->check = REMEDY_CONFIRMED;
    step->price = outcome->price;
    step->price.changes_own =
        call_is_inlined(int_map_find(&outcome->calls, call->identity)->pointer) != call_is_inlined(call);
}

static const CallStep *step_in(const Outcome *outcome, const Call *call, StepKind kind)
{
    const MapValue *found = int_map_find(&outcome->calls, call->identity);
    return found ? ((const Call *)found->pointer)->steps[kind] : NULL;
}

/* Another call's value for the same flag will do for a step whose own turn never comes, if it keeps that one's margin.
 */
static void confirm_reversed(Trials *trials, const Outcome *outcome, const SurveyModule *module, StepKind kind,
                             const Remedy *remedy)
{
    ARRAY_EACH (call, trials->calls) {
        CallStep *step = (*call)->steps[kind];
        const CallStep *tried = (*call)->module == module ? step_in(outcome, *call, kind) : NULL;
        if (!step || !step->remedy || !tried || tried->passed == step->passed || step->check == REMEDY_CONFIRMED ||
            !step->needs_trial || step->is_beyond_model ||
            strcmp(step->remedy->flags->name, remedy->flags->name) != 0 ||
            (step->is_recorded && !step->passed && remedy->flags->value < step->remedy->flags->value))
            continue;
        pointer_map_set(trials->arena, &trials->own_remedies, step, step->remedy);
        confirm(trials, *call, kind, remedy, outcome);
    }
}

static bool is_inlining_threshold(FlagValue flag)
{
    Bytes name = bytes_of(flag.name);
    return bytes_starts_with(name, BYTES("inline")) && bytes_ends_with(name, BYTES("-threshold"));
}

/* Goes further each round, since the cost keeps moving away. */
static void take_next_values(Remedy *remedy, const Remedy *next, uint32_t round, bool is_raising)
{
    for (uint32_t i = 0; i < next->count; i++) {
        FlagValue flag = next->flags[i];
        int64_t margin = flag.is_switch ? 0 : flag.value * round / MOST_ROUNDS;
        flag.value = is_raising ? MIN(flag.value + 2 * margin, INT32_MAX) : flag.value - margin;
        remedy_set(remedy, flag);
        /* The threshold for what is cold cannot exceed the ordinary one. */
        for (FlagValue *other = remedy->flags; is_raising && other < remedy->flags + remedy->count; other++)
            if (is_inlining_threshold(flag) && is_inlining_threshold(*other))
                other->value = MAX(other->value, flag.value);
    }
}

static bool try_step(Trials *trials, const Call *call, StepKind kind, Error *err)
{
    CallStep *step = call->steps[kind];
    const Remedy *own = pointer_map_get(&trials->own_remedies, step);
    Remedy remedy = own ? *own : *step->remedy;
    if (own && strcmp(remedy_text(own, trials->arena), remedy_text(step->remedy, trials->arena)) == 0)
        return true;
    for (uint32_t round = 0; round < MOST_ROUNDS; round++) {
        if (!trials->left.runs)
            break;
        trials->left.runs--;
        arena_reset(&trials->scratch);
        Outcome outcome;
        if (!run_with(trials, &remedy, call->module, &outcome, err))
            return false;
        if (!trials->left.inlined_values) {
            trials->left.runs = 0;
            break;
        }
        confirm_reversed(trials, &outcome, call->module, kind, &remedy);
        const CallStep *tried = step_in(&outcome, call, kind);
        if (tried && tried->passed != step->passed) {
            confirm(trials, call, kind, &remedy, &outcome);
            return true;
        }
        if (!tried || !tried->remedy || round + 1 == MOST_ROUNDS) {
            step->check = step->check == REMEDY_CONFIRMED ? REMEDY_CONFIRMED : REMEDY_FAILED;
            return true;
        }
        take_next_values(&remedy, tried->remedy, kind == STEP_PROMOTION ? 0 : round + 1, !step->passed);
    }
    if (step->check == REMEDY_UNTRIED)
        step->remedy = ARENA_COPY(trials->arena, Remedy, &remedy, 1);
    return true;
}

typedef enum { DOUBTFUL_REFUSAL, OTHER_REFUSAL, NO_REFUSAL, URGENCY_COUNT } Urgency;

static Urgency urgency_of(const CallStep *step)
{
    return step->passed ? NO_REFUSAL : step->needs_trial ? DOUBTFUL_REFUSAL : OTHER_REFUSAL;
}

static bool try_steps(Trials *trials, Urgency urgency, Error *err)
{
    ARRAY_EACH (call, trials->calls) {
        for (StepKind kind = 0; kind < STEP_COUNT && trials->left.runs; kind++) {
            const CallStep *step = (*call)->steps[kind];
            if (step && step->remedy && !step->is_beyond_model && urgency_of(step) == urgency &&
                !try_step(trials, *call, kind, err))
                return false;
        }
    }
    return true;
}

/* Those of the module's program that are ready to run, if that is all that the flags would reach. */
static bool list_reached(Trials *trials, const SurveyModule *module, bool is_of_link, U64Array *reached)
{
    const Program *program = trials->pipeline->program;
    const ModulePlace *own = program_place(program, module);
    uint64_t size = 0;
    for (size_t i = 0; i < program->survey->module_count; i++) {
        const ModulePlace *place = &program->places[i];
        if (place->target != own->target || (is_of_link && place->group != own->group))
            continue;
        if (place->group && !place->group->link.index)
            return false;
        size += program->survey->modules[i].size;
        ARRAY_PUSH(&trials->scratch, reached, i);
    }
    if (size > trials->left.pricing_bytes)
        return false;
    trials->left.pricing_bytes -= size;
    return true;
}

static bool price_for_program(Trials *trials, const Call *call, StepKind kind, RemedyPrice *price, Error *err)
{
    const CallStep *step = call->steps[kind];
    const Survey *survey = trials->pipeline->program->survey;
    arena_reset(&trials->scratch);
    U64Array reached = {0};
    if (!list_reached(trials, call->module, step->is_of_link, &reached))
        return true;
    uint64_t allowance = trials_affordable(survey, call->module).inlined_values;
    Attempt attempt;
    attempt_begin(&attempt, trials, step->remedy, &allowance);
    bool ok = true;
    for (size_t i = 0; ok && allowance && i < reached.count; i++)
        ok = attempt_run(&attempt, trials, step->remedy, &survey->modules[reached.items[i]], NULL, price, err);
    program_link_free(&attempt.link);
    price->is_known = price->is_program_wide = allowance > 0;
    return ok;
}

/* Only for the flags that would let something through, as those are the ones that people follow. */
static bool price_remedies(Trials *trials, Error *err)
{
    BytesMap prices = {0};
    ARRAY_EACH (call, trials->calls) {
        for (StepKind kind = 0; kind < STEP_COUNT; kind++) {
            CallStep *step = (*call)->steps[kind];
            if (!step || step->passed || step->check != REMEDY_CONFIRMED || step->price.is_program_wide)
                continue;
            bool is_new;
            MapValue *slot =
                bytes_map_put(trials->arena, &prices, bytes_of(remedy_text(step->remedy, trials->arena)), &is_new);
            RemedyPrice *price = slot->pointer = is_new ? ARENA_NEW(trials->arena, RemedyPrice) : slot->pointer;
            if (is_new && !price_for_program(trials, *call, kind, price, err))
                return false;
            price->changes_own = step->price.changes_own;
            if (price->is_known)
                step->price = *price;
        }
    }
    return true;
}

bool trials_run(const Pipeline *pipeline, const Calls *calls, Tally *baselines, TrialBudget budget, Arena *arena,
                Error *err)
{
    Trials trials = {pipeline, calls, baselines, budget, .arena = arena};
    bool ok = true;
    for (Urgency urgency = 0; ok && urgency < URGENCY_COUNT; urgency++)
        ok = try_steps(&trials, urgency, err);
    ok = ok && price_remedies(&trials, err);
    arena_free(&trials.scratch);
    return ok;
}
