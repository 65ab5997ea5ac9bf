#include "carry/counts.h"

#include "carry/passage.h"
#include "support/saturate.h"

enum { LATE_ROUNDS = 4 };

/* The calls of a function that it has no counts for yet. */
typedef struct {
    double calls;
    double sure_calls; /* those that do not rest on a guess */
} Demand;

typedef struct {
    Ledger ledger;
    Guesser guesser;
    Demand *demands;
    double *guessed_calls;
    CarriedCounts out;
} Carrier;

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
        ValueCount *values = ARENA_ARRAY(&c->guesser.scratch, ValueCount, from->count);
        for (uint32_t i = 0; i < from->count; i++)
            values[i] = (ValueCount){from->values[i].value,
                                     (uint64_t)MIN((double)from->values[i].count * runs / old_runs + 0.5, 0x1p62)};
        site_add(to, &(ValueSite){values, from->count}, 1, &c->out.arena);
    }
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
        Origin origin = passage_origin(passage, i);
        counts->decisions += step_is_decision(step) ? runs : 0;
        counts->placed += step_is_decision(step) && origin.function ? runs : 0;
        if (step->kind == STEP_SELECT)
            counts->selects[step->index] += runs * passage_select_share(&c->guesser, passage, step, &origin, runs);
        else if (origin.function)
            add_values(c, passage->function, step, &origin, runs);
    }
}

/* Recurses no deeper than a listing does. */
static void follow_calls(Carrier *c, const Passage *passage)
{
    const CarryFunction *function = passage->function;
    const bool *is_sure = passage_sure_blocks(passage, &c->guesser.scratch);
    for (size_t i = 0; !function->is_copy && i < function->shape->steps.count; i++) {
        const Step *step = &function->shape->steps.items[i];
        double runs = (double)flow_through(function->shape, passage->flow, step->block);
        const CarryFunction *callee = step->kind == STEP_CALL ? function->callees[step->index] : NULL;
        if (!callee || !callee->shape || runs == 0)
            continue;
        if (!passage->sighting || passage->sighting->callee[i] == NO_NODE) {
            c->demands[callee->index].calls += runs;
            if (!c->guesser.guessed_calls && passage_guessed_callee(passage, i))
                c->guessed_calls[callee->index] += runs;
            c->demands[callee->index].sure_calls += is_sure[step->block] ? runs : 0;
            continue;
        }
        ArenaMark mark = arena_mark(&c->guesser.scratch);
        Passage inner = {callee, passage->evidence, &passage->evidence->sightings[passage->sighting->callee[i]],
                         passage->scale, is_sure[step->block]};
        passage_infer(&c->guesser, &inner, runs);
        add_counts(c, &inner);
        follow_calls(c, &inner);
        arena_rewind(&c->guesser.scratch, mark);
    }
}

static double entries_so_far(const Carrier *c, const CarryFunction *function)
{
    const uint64_t *flow = c->out.of_new[function->index].flow;
    return flow ? (double)flow[shape_entry_arc(function->shape)] : 0;
}

static double old_entries(const CarryFunction *function)
{
    return (double)function->flow[shape_entry_arc(function->shape)];
}

/* Its count was measured, so it stands, less the calls that were inlined. Counts of calls are partly guesses, and a
 * wrong one would spread to all that it calls. */
static double expected_entries(const Carrier *c, const CarryFunction *function)
{
    double entries = old_entries(function->partner),
           inlined = c->ledger.accounts[function->partner->index].inlined_calls;
    return MAX(entries - inlined, MIN(c->demands[function->index].sure_calls, entries));
}

static void count_from_partner(Carrier *c, const CarryFunction *function)
{
    const Evidence *evidence = &c->ledger.evidence[function->index];
    const CarryFunction *was = function->partner;
    NewCounts *counts = &c->out.of_new[function->index];
    double before = old_entries(was), entries = expected_entries(c, function);
    counts->is_kept = evidence->decides_alike && counts_are_near(entries + entries_so_far(c, function), before);
    Passage passage = {function, evidence, evidence->sightings, counts->is_kept || before == 0 ? 1 : entries / before,
                       true};
    if (counts->is_kept)
        passage.flow = was->flow;
    else if (evidence->decides_alike)
        passage_scale(&c->guesser, &passage, was->flow, passage.scale);
    else
        passage_infer(&c->guesser, &passage, entries);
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
    Passage passage = {function, .is_sure = c->demands[function->index].sure_calls >= calls / 2};
    if (sighted == 0) {
        passage_infer(&c->guesser, &passage, calls);
        add_counts(c, &passage);
    } else {
        double scale = calls / sighted;
        passage_scale(&c->guesser, &passage, counts->flow, scale);
        for (uint32_t arc = 0; arc <= shape_entry_arc(shape); arc++)
            counts->flow[arc] = saturating_add(counts->flow[arc], passage.flow[arc]);
        for (uint32_t select = 0; select < shape->select_count; select++)
            counts->selects[select] *= 1 + scale;
        counts->decisions *= 1 + scale;
    }
    follow_calls(c, &passage);
}

/* The functions, callers first. Node 0 of the graph stands for the outside. */
static U32Array order_top_down(const Carrier *c, Arena *arena)
{
    GraphEdges calls = {0};
    ARRAY_EACH (function, &c->ledger.new->functions) {
        ARRAY_PUSH(arena, &calls, (GraphEdge){0, function->index + 1});
        for (size_t i = 0; function->shape && i < function->shape->callees.count; i++)
            if (function->callees[i])
                ARRAY_PUSH(arena, &calls, (GraphEdge){function->index + 1, function->callees[i]->index + 1});
    }
    Graph graph = graph_from_edges((uint32_t)c->ledger.new->functions.count + 1, &calls, arena);
    DepthFirstWalk walk = graph_walk(&graph, 0, arena);
    U32Array order = {0};
    for (uint32_t place = walk.count - 1; place--;)
        ARRAY_PUSH(arena, &order, walk.postorder[place] - 1);
    return order;
}

static void count_functions(Carrier *c, U32Array order)
{
    arena_reset(&c->out.arena);
    c->out.of_new = ARENA_ZEROED(&c->out.arena, NewCounts, order.count);
    c->demands = ARENA_ZEROED(&c->out.arena, Demand, order.count);
    /* In a cycle, some callers come later. A function that has only those gets another turn. */
    for (int round = 0; round <= LATE_ROUNDS; round++) {
        ARRAY_EACH (index, &order) {
            const CarryFunction *function = &c->ledger.new->functions.items[*index];
            Demand *demand = &c->demands[*index];
            /* A guess does not overrule that it never ran. */
            double calls = function->partner && !function->partner->weight ? demand->sure_calls : demand->calls;
            if (c->ledger.evidence[*index].is_usable) {
                if (round == 0)
                    count_from_partner(c, function);
            } else if (calls > 0) {
                count_from_callers(c, function, MIN(calls, MAX(demand->sure_calls, (double)c->out.limits.largest)));
                *demand = (Demand){0};
            }
            arena_reset(&c->guesser.scratch);
        }
    }
}

static void infer_counts(Carrier *c)
{
    U32Array order = order_top_down(c, &c->ledger.arena);
    c->guessed_calls = ARENA_ZEROED(&c->ledger.arena, double, order.count);
    count_functions(c, order);
    /* That run shows how the guessed calls are spread, which improves the guesses. */
    for (size_t i = 0; i < order.count && !c->guesser.guessed_calls; i++)
        if (c->guessed_calls[i] > 0 && c->ledger.new->functions.items[i].partner)
            c->guesser.guessed_calls = c->guessed_calls;
    if (c->guesser.guessed_calls)
        count_functions(c, order);
}

CarriedCounts counts_carry(const Program *old, const Program *new, bool may_infer, GuessLimits limits, uint32_t threads)
{
    Carrier c = {.guesser = {&c.ledger, {old}, .limits = limits}, .out.limits = limits};
    ledger_open(&c.ledger, old, new, threads);
    if (may_infer) {
        infer_counts(&c);
    } else {
        c.out.of_new = ARENA_ZEROED(&c.out.arena, NewCounts, new->functions.count);
        for (size_t i = 0; i < new->functions.count; i++)
            c.out.of_new[i].is_kept = c.ledger.evidence[i].decides_alike;
    }
    c.out.share_used = ARENA_ARRAY(&c.out.arena, float, old->functions.count);
    ARRAY_EACH (function, &old->functions)
        c.out.share_used[function->index] = ledger_share_used(&c.ledger, function);
    ledger_free(&c.ledger);
    arena_free(&c.guesser.habits.arena);
    arena_free(&c.guesser.scratch);
    return c.out;
}
