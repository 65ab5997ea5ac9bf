#include "report/why/trials.h"

enum { MOST_ROUNDS = 8, LEAST_RUNS = 2, MOST_RUNS = 200, SPARE_BYTES = 1 << 20 };
enum { SPARE_VALUES = 50000, BODY_BYTES_PER_VALUE = 30 };

typedef struct {
    const Pipeline *pipeline;
    FlagReader *read_flags;
    const Calls *calls;
    TrialBudget left;
    IntMap own_remedies; /* of the steps that have borrowed one */
    Arena *arena, scratch;
} Trials;

TrialBudget trials_affordable(const Survey *survey)
{
    uint64_t size = 1;
    for (size_t i = 0; i < survey->module_count; i++)
        size += survey->modules[i].ir->input.contents.size;
    uint64_t bodies = 0;
    ARRAY_EACH (function, &survey->functions)
        bodies += (*function)->size;
    return (TrialBudget){(uint32_t)MIN(LEAST_RUNS + SPARE_BYTES / size, MOST_RUNS),
                         SPARE_VALUES + bodies / BODY_BYTES_PER_VALUE};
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

/* Fills `outcome` with the module's calls by identity. */
static bool run_with(Trials *trials, const Remedy *remedy, const SurveyModule *module, IntMap *outcome, Error *err)
{
    Pipeline pipeline = *trials->pipeline;
    PipelineOptions options = *pipeline.options;
    StringArray flags = {0};
    for (uint32_t i = 0; i < remedy->count; i++)
        ARRAY_PUSH(&trials->scratch, &flags, flag_text(remedy->flags[i], &trials->scratch));
    if (!trials->read_flags(&options, &flags, err))
        return false;
    ProgramLink link = {0};
    if (pipeline.link->index && changes_link(remedy)) {
        if (!program_link(pipeline.program, &options, &link, err))
            return false;
        pipeline.link = &link;
    }
    pipeline.options = &options;
    pipeline.inspect = NULL;
    pipeline.allowance = &trials->left.inlined_values;
    Calls calls = {0};
    bool ok = pipeline_run(&pipeline, module, &calls, &trials->scratch, err);
    program_link_free(&link);
    ARRAY_EACH (call, &calls)
        int_map_put(&trials->scratch, outcome, (*call)->identity, NULL)->pointer = *call;
    return ok;
}

static const CallStep *step_in(const IntMap *outcome, const Call *call, StepKind kind)
{
    const MapValue *found = int_map_find(outcome, call->identity);
    return found ? ((const Call *)found->pointer)->steps[kind] : NULL;
}

/* Another call's value for the same flag will do for a step whose own turn never comes. */
static void confirm_reversed(Trials *trials, const IntMap *outcome, const SurveyModule *module, StepKind kind,
                             const Remedy *remedy)
{
    ARRAY_EACH (call, trials->calls) {
        CallStep *step = (*call)->steps[kind];
        const CallStep *tried = (*call)->module == module ? step_in(outcome, *call, kind) : NULL;
        if (!step || !step->remedy || !tried || tried->passed == step->passed || step->check == REMEDY_CONFIRMED ||
            !step->needs_trial || strcmp(step->remedy->flags->name, remedy->flags->name) != 0)
            continue;
        pointer_map_set(trials->arena, &trials->own_remedies, step, step->remedy);
        step->remedy = ARENA_COPY(trials->arena, Remedy, remedy, 1);
        step->check = REMEDY_CONFIRMED;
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
        IntMap outcome = {0};
        if (!run_with(trials, &remedy, call->module, &outcome, err))
            return false;
        if (!trials->left.inlined_values) {
            trials->left.runs = 0;
            break;
        }
        confirm_reversed(trials, &outcome, call->module, kind, &remedy);
        const CallStep *tried = step_in(&outcome, call, kind);
        if (tried && tried->passed != step->passed) {
            step->remedy = ARENA_COPY(trials->arena, Remedy, &remedy, 1);
            step->check = REMEDY_CONFIRMED;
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
            if (step && step->remedy && urgency_of(step) == urgency && !try_step(trials, *call, kind, err))
                return false;
        }
    }
    return true;
}

bool trials_run(const Pipeline *pipeline, FlagReader *read_flags, const Calls *calls, TrialBudget budget, Arena *arena,
                Error *err)
{
    Trials trials = {pipeline, read_flags, calls, budget, .arena = arena};
    bool ok = true;
    for (Urgency urgency = 0; ok && urgency < URGENCY_COUNT; urgency++)
        ok = try_steps(&trials, urgency, err);
    arena_free(&trials.scratch);
    return ok;
}
