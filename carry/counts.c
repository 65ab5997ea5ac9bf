#include "carry/counts.h"

#include "carry/evidence.h"
#include "carry/habits.h"
#include "support/parallel.h"
#include "support/saturate.h"
#include "support/tasks.h"

#include <math.h>

/* A partner of which less is recognised has only the name in common. */
#define LEAST_RECOGNISED 0.12F
/* Counts are measured and calls are inferred, so the calls must differ by this factor to overrule them. */
#define LEAST_RESCALING 1.3
/* No guess is quite sure: see flow_from_beliefs. */
#define LEAST_GUESSED_SHARE 0.004F

enum { FUNCTIONS_PER_WORKER = 128, LATE_ROUNDS = 4 };

typedef struct {
    Evidence evidence;
    bool has_source; /* its partner's counts are of use */
    bool is_recursive;
    double calls; /* that it has no counts for yet */
} NewState;

typedef struct {
    double inlined_calls; /* whose code is now in the caller */
    double seen_calls;    /* from callers whose new code is known, and will say how many there are now */
    double decisions;     /* that were found again */
    bool is_unseen;       /* the new code does not show what became of it */
    bool is_called;
} OldState;

typedef struct {
    const Program *old, *new;
    NewState *news;
    OldState *olds;
    Arena *evidence_arenas; /* by worker */
    Habits habits;
    CarriedCounts out;
    Arena scratch;
} Carrier;

static bool gather_one(void *context, size_t index, uint32_t worker, Arena *scratch, Error *err)
{
    (void)err;
    const Carrier *c = context;
    const CarryFunction *function = &c->new->functions.items[index];
    if (function->shape && function->partner && function->partner->flow) {
        NewState *state = &c->news[index];
        state->evidence = evidence_gather(function, &c->evidence_arenas[worker], scratch);
        state->has_source = state->evidence.decides_alike || state->evidence.recognised >= LEAST_RECOGNISED;
    }
    return true;
}

static double old_entries(const CarryFunction *function)
{
    return (double)function->flow[shape_entry_arc(function->shape)];
}

/* The callee of a step of old code that ran, or NULL. */
static const CarryFunction *called_by(const CarryFunction *caller, const Step *step)
{
    bool has_run = step->kind == STEP_CALL && flow_through(caller->shape, caller->flow, step->block);
    return has_run && caller->callees[step->index] && caller->callees[step->index]->flow ? caller->callees[step->index]
                                                                                         : NULL;
}

/* Only some modules may have been given. A function that is missing has gone only if all its callers can be seen, and
 * none of them names it any more. */
static void find_unseen(Carrier *c)
{
    IntMap named = {0};
    ARRAY_EACH (function, &c->new->functions)
        for (size_t i = 0; function->shape && i < function->shape->callees.count; i++)
            if (!function->callees[i])
                int_set_add(&c->scratch, &named, symbol_key_number(function->shape->callees.items[i]));
    ARRAY_EACH (function, &c->old->functions)
        for (size_t i = 0; function->flow && i < function->shape->steps.count; i++)
            if (called_by(function, &function->shape->steps.items[i]))
                c->olds[called_by(function, &function->shape->steps.items[i])->index].is_called = true;
    U32Array pending = {0};
    ARRAY_EACH (function, &c->old->functions) {
        OldState *state = &c->olds[function->index];
        state->is_unseen =
            function->flow &&
            (function->partner ? !c->news[function->partner->index].has_source
                               : !state->is_called || int_map_find(&named, symbol_key_number(function->key)));
        if (state->is_unseen)
            ARRAY_PUSH(&c->scratch, &pending, function->index);
    }
    while (pending.count) {
        const CarryFunction *function = &c->old->functions.items[ARRAY_POP(&pending)];
        ARRAY_EACH (step, &function->shape->steps) {
            const CarryFunction *callee = called_by(function, step);
            if (callee && !callee->partner && !c->olds[callee->index].is_unseen) {
                c->olds[callee->index].is_unseen = true;
                ARRAY_PUSH(&c->scratch, &pending, callee->index);
            }
        }
    }
}

static void account_for_old_code(Carrier *c)
{
    find_unseen(c);
    ARRAY_EACH (function, &c->old->functions)
        for (size_t i = 0; function->flow && !c->olds[function->index].is_unseen && i < function->shape->steps.count;
             i++) {
            const Step *step = &function->shape->steps.items[i];
            if (called_by(function, step))
                c->olds[called_by(function, step)->index].seen_calls +=
                    (double)flow_through(function->shape, function->flow, step->block);
        }
    ARRAY_EACH (function, &c->new->functions) {
        const NewState *state = &c->news[function->index];
        if (!state->has_source || function->is_copy)
            continue;
        if (state->evidence.decides_alike)
            c->olds[function->partner->index].decisions = INFINITY;
        ARRAY_EACH (intake, &state->evidence.intakes) {
            c->olds[intake->function->index].inlined_calls += intake->calls;
            c->olds[intake->function->index].decisions += intake->decisions;
        }
    }
    ARRAY_EACH (function, &c->old->functions) {
        double total = function->flow ? old_decision_count(function) : 0;
        const OldState *state = &c->olds[function->index];
        c->out.share_used[function->index] =
            total > 0 ? (float)MIN(state->decisions / total, 1) : (float)(function->flow && !state->is_unseen);
    }
}

/* One run of counts through a function. */
typedef struct {
    const CarryFunction *function;
    const Evidence *evidence; /* may be NULL */
    const Sighting *sighting; /* may be NULL */
    double scale;             /* of the old counts */
    const uint64_t *flow;
} Passage;

static Belief *beliefs_from_flow(const Shape *shape, const uint64_t *flow, double scale, Arena *arena)
{
    Belief *beliefs = ARENA_ARRAY(arena, Belief, shape_entry_arc(shape) + 1);
    for (uint32_t arc = 0; arc <= shape_entry_arc(shape); arc++)
        beliefs[arc] = (Belief){scale * (double)flow[arc], 0.5F, FULL_TRUST};
    return beliefs;
}

static float guess_share(Carrier *c, const Step *step, float expected)
{
    /* The compiler is sure only of what cannot go on, or is marked as unlikely. */
    bool is_sure = expected < LEAST_GUESSED_SHARE || expected > 1 - LEAST_GUESSED_SHARE;
    float share = is_sure ? -1 : habits_share(&c->habits, step);
    return share < 0 ? expected : MIN(MAX(share, LEAST_GUESSED_SHARE), 1 - LEAST_GUESSED_SHARE);
}

static void guess_shares(Carrier *c, const CarryFunction *function, Belief *beliefs)
{
    const Shape *shape = function->shape;
    ARRAY_EACH (step, &shape->steps) {
        uint32_t edge = shape->flow.first[step->block];
        if (step->kind == STEP_BRANCH && beliefs[edge].share < 0 &&
            (beliefs[edge].count < 0 || beliefs[edge + 1].count < 0)) {
            beliefs[edge].share = guess_share(c, step, function->odds[edge]);
            beliefs[edge + 1].share = 1 - beliefs[edge].share;
        }
    }
    for (uint32_t edge = 0; edge < graph_edge_count(&shape->flow); edge++)
        if (beliefs[edge].share < 0)
            beliefs[edge].share = function->odds[edge];
}

static const uint64_t *infer_flow(Carrier *c, const Passage *passage, Belief entry)
{
    const Shape *shape = passage->function->shape;
    Belief *beliefs = beliefs_create(shape, &c->scratch);
    for (uint32_t arc = 0; passage->sighting && arc < shape_entry_arc(shape); arc++) {
        beliefs[arc] = passage->sighting->beliefs[arc];
        beliefs[arc].count *= beliefs[arc].count > 0 ? passage->scale : 1;
    }
    beliefs[shape_entry_arc(shape)] = entry;
    guess_shares(c, passage->function, beliefs);
    return flow_from_beliefs(shape, beliefs, c->out.least_warm, &c->scratch);
}

static NewCounts *counts_of(Carrier *c, const CarryFunction *function)
{
    NewCounts *counts = &c->out.of_new[function->index];
    const Shape *shape = function->shape;
    if (!counts->flow) {
        counts->flow = ARENA_ZEROED(&c->out.arena, uint64_t, shape_entry_arc(shape) + 1);
        counts->selects = ARENA_ZEROED(&c->out.arena, double, shape->select_count);
        counts->sites = ARENA_ZEROED(&c->out.arena, ValueSite,
                                     shape->site_count[VALUE_CALL_TARGET] + shape->site_count[VALUE_MEMOP_SIZE] +
                                         shape->site_count[VALUE_VTABLE]);
    }
    return counts;
}

static double share_of_select(Carrier *c, const Passage *passage, const Step *step, const Origin *origin, double runs)
{
    if (!origin->function || origin->way[0].share < 0)
        return guess_share(c, step, 0.5F);
    if ((origin->way[0].count < 0) == (origin->way[1].count < 0))
        return origin->way[0].share;
    return origin->way[0].count < 0 ? MAX(1 - origin->way[1].count * passage->scale / runs, 0)
                                    : MIN(origin->way[0].count * passage->scale / runs, 1);
}

/* The values keep their shares of the runs of their step. */
static void add_values(Carrier *c, const CarryFunction *function, const Step *step, const Origin *origin, double runs)
{
    const CarryFunction *was = origin->function;
    double old_runs = was->flow ? (double)flow_through(was->shape, was->flow, origin->step->block) : 0;
    ValueSite *sites = c->out.of_new[function->index].sites;
    for (int kind = 0; old_runs && kind < VALUE_KIND_COUNT; sites += function->shape->site_count[kind++]) {
        if (step->site[kind] == NO_NODE || was->record->site_count[kind] != was->shape->site_count[kind] ||
            origin->step->site[kind] == NO_NODE)
            continue;
        const ValueSite *from = &record_sites(was->record, (ValueKind)kind)[origin->step->site[kind]];
        ValueSite *to = &sites[step->site[kind]];
        ValueCount *values = ARENA_ARRAY(&c->scratch, ValueCount, from->count);
        for (uint32_t i = 0; i < from->count; i++)
            values[i] = (ValueCount){from->values[i].value,
                                     (uint64_t)MIN((double)from->values[i].count * runs / old_runs + 0.5, 0x1p62)};
        site_add(to, &(ValueSite){values, from->count}, 1, &c->out.arena);
    }
}

static Origin origin_of(const Passage *passage, size_t step)
{
    if (passage->sighting)
        return passage->sighting->origins[step];
    if (!passage->evidence)
        return (Origin){0};
    const CarryFunction *was = passage->function->partner;
    Origin origin = {was, &was->shape->steps.items[step], 1};
    double ways[2] = {0, 0};
    if (origin.step->kind == STEP_SELECT)
        old_step_ways(was, origin.step, ways);
    origin.way[0].share = ways[0] + ways[1] > 0 ? (float)(ways[0] / (ways[0] + ways[1])) : -1;
    return origin;
}

static void add_counts(Carrier *c, const Passage *passage)
{
    const Shape *shape = passage->function->shape;
    NewCounts *counts = counts_of(c, passage->function);
    for (uint32_t arc = 0; arc <= shape_entry_arc(shape); arc++)
        counts->flow[arc] = saturating_add(counts->flow[arc], passage->flow[arc]);
    counts->is_measured |= passage->evidence != NULL;
    for (size_t i = 0; i < shape->steps.count; i++) {
        const Step *step = &shape->steps.items[i];
        double runs = (double)flow_through(shape, passage->flow, step->block);
        if (runs == 0)
            continue;
        Origin origin = origin_of(passage, i);
        counts->decisions += step_is_decision(step) ? runs : 0;
        counts->placed += step_is_decision(step) && origin.function ? runs : 0;
        if (step->kind == STEP_SELECT)
            counts->selects[step->index] += runs * share_of_select(c, passage, step, &origin, runs);
        else if (origin.function)
            add_values(c, passage->function, step, &origin, runs);
    }
}

/* Recurses no deeper than a listing does. */
static void follow_calls(Carrier *c, const Passage *passage)
{
    const CarryFunction *function = passage->function;
    for (size_t i = 0; !function->is_copy && i < function->shape->steps.count; i++) {
        const Step *step = &function->shape->steps.items[i];
        double runs = (double)flow_through(function->shape, passage->flow, step->block);
        const CarryFunction *callee = step->kind == STEP_CALL ? function->callees[step->index] : NULL;
        if (!callee || !callee->shape || runs == 0)
            continue;
        if (!passage->sighting || passage->sighting->callee[i] == NO_NODE) {
            c->news[callee->index].calls += runs;
            continue;
        }
        ArenaMark mark = arena_mark(&c->scratch);
        Passage inner = {callee, passage->evidence, &passage->evidence->sightings[passage->sighting->callee[i]],
                         passage->scale};
        inner.flow = infer_flow(c, &inner, (Belief){runs, -1, FULL_TRUST});
        add_counts(c, &inner);
        follow_calls(c, &inner);
        arena_rewind(&c->scratch, mark);
    }
}

static bool is_near(double a, double b)
{
    return a <= b * LEAST_RESCALING && b <= a * LEAST_RESCALING;
}

static double entries_so_far(const Carrier *c, const CarryFunction *function)
{
    const uint64_t *flow = c->out.of_new[function->index].flow;
    return flow ? (double)flow[shape_entry_arc(function->shape)] : 0;
}

/* How often it is entered now, but for the calls that sightings have covered. Under its own name a function keeps its
 * count, less the calls that were inlined. Under another it may have taken over more work, or less. */
static double expected_entries(const Carrier *c, const CarryFunction *function)
{
    const NewState *state = &c->news[function->index];
    const OldState *old = &c->olds[function->partner->index];
    double entries = old_entries(function->partner),
           kept = MAX(entries - old->inlined_calls, MIN(state->calls, entries));
    if (state->is_recursive || function->is_copy ||
        (state->evidence.decides_alike && functions_have_one_name(function, function->partner)))
        return kept;
    double by_callers = MAX(entries - old->seen_calls, 0) + state->calls;
    return is_near(by_callers, kept) || by_callers + entries_so_far(c, function) == 0 ? kept : by_callers;
}

static void count_from_partner(Carrier *c, const CarryFunction *function)
{
    const Evidence *evidence = &c->news[function->index].evidence;
    const CarryFunction *was = function->partner;
    NewCounts *counts = &c->out.of_new[function->index];
    double before = old_entries(was), entries = expected_entries(c, function);
    counts->is_kept = evidence->decides_alike && is_near(entries + entries_so_far(c, function), before);
    Passage passage = {function, evidence, evidence->sightings, counts->is_kept || before == 0 ? 1 : entries / before};
    if (counts->is_kept)
        passage.flow = was->flow;
    else if (evidence->decides_alike)
        passage.flow = flow_from_beliefs(
            function->shape, beliefs_from_flow(was->shape, was->flow, passage.scale, &c->scratch), 0, &c->scratch);
    else
        passage.flow = infer_flow(c, &passage, (Belief){entries, -1, FULL_TRUST});
    /* Its sites are those of its partner's record, unless its calls have changed. */
    if (counts->is_kept && evidence->sightings)
        *counts = (NewCounts){true};
    if (!counts->is_kept || evidence->sightings)
        add_counts(c, &passage);
    follow_calls(c, &passage);
}

/* It goes as it does where it was sighted; failing that, as its tests do elsewhere. */
static void count_from_callers(Carrier *c, const CarryFunction *function, double calls)
{
    NewCounts *counts = &c->out.of_new[function->index];
    const Shape *shape = function->shape;
    double sighted = entries_so_far(c, function);
    Passage passage = {function};
    if (sighted == 0) {
        passage.flow = infer_flow(c, &passage, (Belief){calls, -1, FULL_TRUST});
        add_counts(c, &passage);
    } else {
        double scale = calls / sighted;
        passage.flow =
            flow_from_beliefs(shape, beliefs_from_flow(shape, counts->flow, scale, &c->scratch), 0, &c->scratch);
        for (uint32_t arc = 0; arc <= shape_entry_arc(shape); arc++)
            counts->flow[arc] = saturating_add(counts->flow[arc], passage.flow[arc]);
        for (uint32_t select = 0; select < shape->select_count; select++)
            counts->selects[select] *= 1 + scale;
        counts->decisions *= 1 + scale;
    }
    follow_calls(c, &passage);
}

/* The functions, callers first. Node 0 of the graph stands for the outside. */
static U32Array order_top_down(Carrier *c, Arena *arena)
{
    GraphEdges calls = {0};
    ARRAY_EACH (function, &c->new->functions) {
        ARRAY_PUSH(arena, &calls, (GraphEdge){0, function->index + 1});
        for (size_t i = 0; function->shape && i < function->shape->callees.count; i++) {
            if (function->callees[i])
                ARRAY_PUSH(arena, &calls, (GraphEdge){function->index + 1, function->callees[i]->index + 1});
            c->news[function->index].is_recursive |= function->callees[i] == function;
        }
    }
    Graph graph = graph_from_edges((uint32_t)c->new->functions.count + 1, &calls, arena);
    Components cycles = graph_components(&graph, 0, arena);
    DepthFirstWalk walk = graph_walk(&graph, 0, arena);
    U32Array order = {0};
    for (uint32_t place = walk.count - 1; place--;) {
        uint32_t node = walk.postorder[place];
        c->news[node - 1].is_recursive |= graph_degree(&cycles.members, cycles.component[node]) > 1;
        ARRAY_PUSH(arena, &order, node - 1);
    }
    return order;
}

static void count_functions(Carrier *c)
{
    U32Array order = order_top_down(c, &c->out.arena);
    /* In a cycle, some callers come later. A function that has only those gets another turn. */
    for (int round = 0; round <= LATE_ROUNDS; round++) {
        ARRAY_EACH (index, &order) {
            const CarryFunction *function = &c->new->functions.items[*index];
            NewState *state = &c->news[*index];
            double calls = state->calls;
            if (state->has_source && round == 0) {
                count_from_partner(c, function);
            } else if (!state->has_source && calls > 0) {
                count_from_callers(c, function, calls);
                state->calls = 0;
            }
            arena_reset(&c->scratch);
        }
    }
}

CarriedCounts counts_carry(const Program *old, const Program *new, bool may_infer, uint64_t least_warm,
                           uint32_t threads)
{
    Carrier c = {old, new, .habits = {old}, .out.least_warm = least_warm};
    Arena *arena = &c.out.arena;
    c.out.of_new = ARENA_ZEROED(arena, NewCounts, new->functions.count);
    c.out.share_used = ARENA_ZEROED(arena, float, old->functions.count);
    c.news = ARENA_ZEROED(arena, NewState, new->functions.count);
    c.olds = ARENA_ZEROED(arena, OldState, old->functions.count);
    uint32_t workers = parallel_workers(threads, new->functions.count / FUNCTIONS_PER_WORKER);
    c.evidence_arenas = ARENA_ZEROED(arena, Arena, workers);
    Error never;
    tasks_run(new->functions.count, workers, gather_one, &c, &never);
    account_for_old_code(&c);
    if (may_infer)
        count_functions(&c);
    for (size_t i = 0; !may_infer && i < new->functions.count; i++)
        c.out.of_new[i].is_kept = c.news[i].evidence.decides_alike;
    for (uint32_t worker = 0; worker < workers; worker++)
        arena_free(&c.evidence_arenas[worker]);
    arena_free(&c.habits.arena);
    arena_free(&c.scratch);
    return c.out;
}
