/* The figures of -report-profile-staleness and -persist-profile-staleness. */
#include "passes/sample/matcher.h"
#include "support/saturate.h"

#include <inttypes.h>

typedef struct {
    bool matched_before, matched_after;
} CallState;

/* A function's calls in the profile. */
typedef struct {
    IntMap places; /* by location: an index into `states` */
    CallState *states;
    size_t count;
} CallStates;

static CallStates *call_states(Matcher *m, const IrFunction *function, const Anchors *in_profile, bool fresh)
{
    const SampleName *name = sample_binding_names(m->binding, function)->called;
    if (!fresh)
        return pointer_map_get(&m->call_states, name);
    CallStates *calls = ARENA_NEW(&m->arena, CallStates);
    calls->states = ARENA_ZEROED(&m->arena, CallState, in_profile->count);
    ARRAY_EACH (anchor, in_profile)
        int_map_put(&m->arena, &calls->places, anchor->location, NULL)->number = calls->count++;
    pointer_map_set(&m->arena, &m->call_states, name, calls);
    return calls;
}

void staleness_note(Matcher *matcher, const IrFunction *function, const Anchors *in_ir, const Anchors *in_profile,
                    const IntMap *moves)
{
    CallStates *calls = call_states(matcher, function, in_profile, !moves);
    for (size_t i = 0; i < calls->count; i++)
        calls->states[i].matched_after = false;
    ARRAY_EACH (anchor, in_ir) {
        const MapValue *moved = moves ? int_map_find(moves, anchor->location) : NULL;
        const MapValue *place = int_map_find(&calls->places, moved ? moved->number : anchor->location);
        if (!place || in_profile->items[place->number].callee != anchor->callee)
            continue;
        calls->states[place->number].matched_before |= !moves;
        calls->states[place->number].matched_after = true;
    }
}

typedef struct {
    uint64_t calls, samples;
} Amount;

typedef struct {
    const Matcher *matcher;
    IntMap former_names; /* a set */
    uint64_t functions, samples, calls;
    uint64_t stale_functions, stale_samples;
    uint64_t renamed_functions, renamed_samples;
    Amount lost, recovered;
} Figures;

static void add(uint64_t *sum, uint64_t count)
{
    *sum = saturating_add(*sum, count);
}

/* NULL for a call that matched all along. */
static Amount *account_of(Figures *f, CallState state)
{
    if (!state.matched_after)
        return &f->lost;
    return state.matched_before ? NULL : &f->recovered;
}

static Amount *account_at(Figures *f, const CallStates *calls, SampleLocation location)
{
    const MapValue *place = int_map_find(&calls->places, location);
    return place ? account_of(f, calls->states[place->number]) : NULL;
}

static void count_call_samples(Figures *f, const FunctionSamples *samples)
{
    const CallStates *calls = pointer_map_get(&f->matcher->call_states, samples->name);
    if (!calls || !calls->count)
        return;
    ARRAY_EACH (record, &samples->body) {
        Amount *account = account_at(f, calls, record->location);
        if (account)
            add(&account->samples, record->count);
    }
    ARRAY_EACH (inlinee, &samples->inlinees) {
        Amount *account = account_at(f, calls, inlinee->location);
        if (account)
            add(&account->samples, inlinee->callee->total);
        if (account != &f->lost)
            count_call_samples(f, inlinee->callee);
    }
}

/* True if the function's own checksum differs. */
static bool count_stale_samples(Figures *f, const FunctionSamples *samples)
{
    uint64_t checksum;
    if (!sample_binding_checksum(f->matcher->binding, samples->name, &checksum))
        return false;
    if (checksum != samples->checksum) {
        add(&f->stale_samples, samples->total);
        return true;
    }
    ARRAY_EACH (inlinee, &samples->inlinees)
        count_stale_samples(f, inlinee->callee);
    return false;
}

static void count_renamed_samples(Figures *f, const FunctionSamples *samples)
{
    if (int_map_find(&f->former_names, (uintptr_t)samples->name)) {
        add(&f->renamed_samples, samples->total);
        return;
    }
    ARRAY_EACH (inlinee, &samples->inlinees)
        count_renamed_samples(f, inlinee->callee);
}

static void count_function(Figures *f, const FunctionSamples *samples)
{
    f->functions++;
    add(&f->samples, samples->total);
    f->stale_functions += count_stale_samples(f, samples);
    count_renamed_samples(f, samples);
    count_call_samples(f, samples);
    const CallStates *calls = pointer_map_get(&f->matcher->call_states, samples->name);
    for (size_t i = 0; calls && i < calls->count; i++) {
        Amount *account = account_of(f, calls->states[i]);
        f->calls++;
        if (account)
            account->calls++;
    }
}

/* The linker adds up the modules' figures, so imported copies are left out. */
static void count_module(Figures *f, Arena *scratch)
{
    const SampleBinding *binding = f->matcher->binding;
    ARRAY_EACH (function, &binding->module->functions) {
        const SampleName *former = pointer_map_get(&f->matcher->former_names, *function);
        if (former)
            int_set_add(scratch, &f->former_names, (uintptr_t)former);
        f->renamed_functions += former && (*function)->global.linkage != LINKAGE_AVAILABLE_EXTERNALLY;
    }
    ARRAY_EACH (function, &binding->module->functions) {
        bool counts = sample_is_requested(*function) && (*function)->global.linkage != LINKAGE_AVAILABLE_EXTERNALLY;
        const FunctionSamples *samples = counts ? sample_binding_top_samples(binding, *function) : NULL;
        if (samples)
            count_function(f, samples);
    }
}

static void print_line(const Diagnostics *diagnostics, Amount part, Amount whole, const char *what, const char *fate)
{
    diagnostics_printf(diagnostics, SEVERITY_DUMP,
                       "(%" PRIu64 "/%" PRIu64 ") of %s and (%" PRIu64 "/%" PRIu64 ") of samples are %s.\n", part.calls,
                       whole.calls, what, part.samples, whole.samples, fate);
}

static void print_figures(const Figures *f, const Diagnostics *diagnostics)
{
    Amount functions = {f->functions, f->samples};
    Amount mismatched = {f->lost.calls + f->recovered.calls, saturating_add(f->lost.samples, f->recovered.samples)};
    if (f->matcher->binding->is_probed)
        print_line(diagnostics, (Amount){f->stale_functions, f->stale_samples}, functions,
                   "functions' profile are invalid", "discarded due to function hash mismatch");
    if (f->matcher->options->salvage_unused.on)
        print_line(diagnostics, (Amount){f->renamed_functions, f->renamed_samples}, functions,
                   "functions' profile are matched", "reused by call graph matching");
    print_line(diagnostics, mismatched, (Amount){f->calls, f->samples}, "callsites' profile are invalid",
               "discarded due to callsite location mismatch");
    print_line(diagnostics, f->recovered, mismatched, "callsites", "recovered by stale profile matching");
}

static void persist_figures(const Figures *f)
{
    IrModule *module = f->matcher->binding->module;
    bool probed = f->matcher->binding->is_probed, renames = f->matcher->options->salvage_unused.on;
    const struct {
        bool applies;
        const char *name;
        uint64_t value;
    } rows[] = {
        {probed, "NumStaleProfileFunc", f->stale_functions},
        {probed, "TotalProfiledFunc", f->functions},
        {probed, "MismatchedFunctionSamples", f->stale_samples},
        {probed, "TotalFunctionSamples", f->samples},
        {renames, "NumCallGraphRecoveredProfiledFunc", f->renamed_functions},
        {renames, "NumCallGraphRecoveredFuncSamples", f->renamed_samples},
        {true, "NumMismatchedCallsites", f->lost.calls},
        {true, "NumRecoveredCallsites", f->recovered.calls},
        {true, "TotalProfiledCallsites", f->calls},
        {true, "MismatchedCallsiteSamples", f->lost.samples},
        {true, "RecoveredCallsiteSamples", f->recovered.samples},
    };
    MdField fields[2 * COUNT_OF(rows)];
    uint32_t count = 0;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        if (rows[i].applies) {
            fields[count++] = md_string_field(bytes_of(rows[i].name));
            fields[count++] = md_int_field(module, 64, rows[i].value);
        }
    }
    IrNamedMetadata *statistics = ir_named_metadata(module, BYTES("llvm.stats"));
    ARRAY_PUSH(&module->arena, &statistics->nodes, md_tuple(module, fields, count));
}

void staleness_publish(const Matcher *matcher, const Diagnostics *diagnostics)
{
    Arena scratch = {0};
    Figures figures = {.matcher = matcher};
    count_module(&figures, &scratch);
    if (matcher->options->report)
        print_figures(&figures, diagnostics);
    if (matcher->options->persist)
        persist_figures(&figures);
    arena_free(&scratch);
}
