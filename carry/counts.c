#include "carry/counts.h"

#include "carry/evidence.h"
#include "carry/habits.h"
#include "support/parallel.h"
#include "support/saturate.h"
#include "support/tasks.h"

#include <math.h>

/* A partner of which less is recognised has only the name in common. */
#define LEAST_RECOGNISED 0.12F
/* An unchanged function keeps its counts unless inlining changes them by more than this factor. */
#define NEAR_FACTOR 1.3
/* No guess is quite sure: see flow_from_beliefs. */
#define LEAST_GUESSED_SHARE 0.004F

/* The compiler gives a way out of a loop less than this. */
#define LOOP_EXIT_ODDS 0.04F

enum {
    FUNCTIONS_PER_WORKER = 128,
    LATE_ROUNDS = 4,
    CALLEE_TRUST = 3,
    PROVEN_TRUST = 20 * FULL_TRUST,
    MOST_GUESSED_TURNS = 4
};

typedef struct {
    Evidence evidence;
    bool has_source;      /* its partner's counts are of use */
    double calls;         /* that it has no counts for yet */
    double sure_calls;    /* those of them that do not rest on a guess */
    double guessed_calls; /* in the trial run */
} NewState;

typedef struct {
    double inlined_calls; /* whose code is now in the caller */
    double seen_calls;    /* from callers whose new code is known, and will say how many there are now */
    double kept_calls;    /* those of them that the new code still makes in the same place */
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
    bool is_trial; /* only to learn how the guessed calls are spread */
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

static bool is_near(double a, double b)
{
    return a <= b * NEAR_FACTOR && b <= a * NEAR_FACTOR;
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

/* `sighting` is NULL for a function that makes the calls that it made. */
static void count_kept_calls(Carrier *c, const CarryFunction *function, const Sighting *sighting)
{
    for (size_t i = 0; i < function->shape->steps.count; i++) {
        const Step *step = &function->shape->steps.items[i];
        const CarryFunction *callee = step->kind == STEP_CALL ? function->callees[step->index] : NULL;
        Origin origin = sighting ? sighting->origins[i] : (Origin){function->partner, step, 1};
        if (callee && callee->partner && origin.scale && (!sighting || sighting->callee[i] == NO_NODE))
            c->olds[callee->partner->index].kept_calls +=
                origin.scale * (double)flow_through(origin.function->shape, origin.function->flow, origin.step->block);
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
        if (!state->evidence.sightings)
            count_kept_calls(c, function, NULL);
        for (size_t i = 0; i < state->evidence.sighting_count; i++)
            if (state->evidence.sightings[i].function)
                count_kept_calls(c, state->evidence.sightings[i].function, &state->evidence.sightings[i]);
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
    bool is_sure;             /* of how often it is entered */
    const uint64_t *flow;
    const Belief *beliefs; /* that the flow was inferred from; NULL if it was not */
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
    if (is_sure)
        return expected;
    Habit habit = habits_find(&c->habits, step);
    float share = habit.share < 0 ? expected : habit.is_close ? habit.share : (habit.share + expected) / 2;
    /* The compiler expects 31 turns of any loop, which is far more than most take. */
    bool ends_loop = MIN(expected, 1 - expected) < LOOP_EXIT_ODDS;
    float least =
        habit.has_place || (habit.is_close && !ends_loop) ? LEAST_GUESSED_SHARE : 1.0F / (MOST_GUESSED_TURNS + 1);
    return MIN(MAX(share, least), 1 - least);
}

static void guess_shares(Carrier *c, const CarryFunction *function, Belief *beliefs)
{
    const Shape *shape = function->shape;
    ARRAY_EACH (step, &shape->steps) {
        uint32_t edge = shape->flow.first[step->block];
        if (step->kind == STEP_BRANCH && beliefs[edge].share < 0 &&
            (beliefs[edge].count < 0 || beliefs[edge + 1].count < 0)) {
            beliefs[edge].share = function->odds[edge].is_counted ? function->odds[edge].value
                                                                  : guess_share(c, step, function->odds[edge].value);
            beliefs[edge + 1].share = 1 - beliefs[edge].share;
        }
    }
    for (uint32_t arc = 0; arc < shape_entry_arc(shape); arc++)
        if (beliefs[arc].share < 0)
            beliefs[arc].share = function->odds[arc].value;
}

/* The callee of a step that only a guess says how often it runs; else NULL. */
static const CarryFunction *guessed_callee(const Passage *passage, const Belief *beliefs, size_t index)
{
    const Shape *shape = passage->function->shape;
    const Step *step = &shape->steps.items[index];
    bool is_guess = step->kind == STEP_CALL && beliefs[shape_block_arc(shape, step->block)].trust <= CALLEE_TRUST &&
                    (!passage->sighting ||
                     (passage->sighting->callee[index] == NO_NODE && !passage->sighting->origins[index].function));
    return is_guess ? passage->function->callees[step->index] : NULL;
}

/* The old calls of a function that nothing accounts for are likely to be made by the calls that are guessed. They share
 * them as the trial run did. Returns whether there is one. */
static bool believe_callees(const Carrier *c, const Passage *passage, Belief *beliefs)
{
    const Shape *shape = passage->function->shape;
    double entries = beliefs[shape_entry_arc(shape)].count;
    bool has_any = false;
    for (size_t i = 0; !c->is_trial && i < shape->steps.count; i++) {
        const CarryFunction *callee = guessed_callee(passage, beliefs, i);
        if (!callee || !callee->partner || c->news[callee->index].guessed_calls == 0)
            continue;
        const OldState *old = &c->olds[callee->partner->index];
        uint32_t block = shape->steps.items[i].block;
        double runs = (double)flow_through(shape, passage->flow, block);
        double missing = MAX(old->seen_calls - old->kept_calls - old->inlined_calls, 0);
        double count = missing * MIN(runs / c->news[callee->index].guessed_calls, 1);
        double most = passage->sighting ? MOST_GUESSED_TURNS * MAX(runs, entries) : MAX(runs, entries);
        beliefs[shape_block_arc(shape, block)] = (Belief){MIN(count, most), -1, CALLEE_TRUST};
        has_any = true;
    }
    return has_any;
}

/* A new test of a value that an old switch has counted is no guess, if it runs as often as the switch did. It outweighs
 * the old counts behind it, which are from when nothing guarded that code. Returns whether there is one. */
static bool believe_values(const Passage *passage, Belief *beliefs)
{
    const Shape *shape = passage->function->shape;
    bool has_any = false;
    for (size_t i = 0; i < shape->steps.count; i++) {
        const Step *step = &shape->steps.items[i];
        double counted = passage->sighting->origins[i].values_counted * passage->scale;
        double runs = (double)flow_through(shape, passage->flow, step->block);
        if (step->kind != STEP_BRANCH || counted == 0 || !is_near(runs, counted))
            continue;
        GRAPH_EACH_EDGE (edge, &shape->flow, step->block)
            beliefs[edge] = (Belief){runs * beliefs[edge].share, beliefs[edge].share, PROVEN_TRUST};
        has_any = true;
    }
    return has_any;
}

static void infer_flow(Carrier *c, Passage *passage, double entries)
{
    const Shape *shape = passage->function->shape;
    Belief *beliefs = beliefs_create(shape, &c->scratch);
    for (uint32_t arc = 0; passage->sighting && arc < shape_entry_arc(shape); arc++) {
        beliefs[arc] = passage->sighting->beliefs[arc];
        beliefs[arc].count *= beliefs[arc].count > 0 ? passage->scale : 1;
    }
    beliefs[shape_entry_arc(shape)] = (Belief){entries, -1, passage->is_sure ? 2 * FULL_TRUST : FULL_TRUST / 8};
    guess_shares(c, passage->function, beliefs);
    passage->beliefs = beliefs;
    passage->flow = flow_from_beliefs(shape, beliefs, c->out.least_warm, &c->scratch);
    bool knows_values = passage->sighting && believe_values(passage, beliefs);
    if (believe_callees(c, passage, beliefs) || knows_values)
        passage->flow = flow_from_beliefs(shape, beliefs, c->out.least_warm, &c->scratch);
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

/* In `a && b`, a holds at least as often as the branch on the whole says that both do. */
static double guess_select(Carrier *c, const Passage *passage, const Step *step, double runs)
{
    const Shape *shape = passage->function->shape;
    double share = guess_share(c, step, 0.5F);
    const Step *last = &shape->steps.items[shape->blocks[step->block + 1].first_step - 1];
    if (!(step->flags & (STEP_GOES_ON_IF_TRUE | STEP_GOES_ON_IF_FALSE)) || last->kind != STEP_BRANCH ||
        step_way_is_shared(last, 0) == step_way_is_shared(last, 1))
        return share;
    double both = (double)passage->flow[shape->flow.first[step->block] + step_way_is_shared(last, 0)] / runs;
    return step->flags & STEP_GOES_ON_IF_TRUE ? both + (1 - both) * share : (1 - both) * share;
}

static double share_of_select(Carrier *c, const Passage *passage, const Step *step, const Origin *origin, double runs)
{
    if ((!origin->function && origin->values_counted == 0) || origin->way[0].share < 0)
        return guess_select(c, passage, step, runs);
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

/* By block: whether its count follows from old counts. That holds where it was matched, behind edges that were, and
 * where ways meet again. */
static bool *find_sure_blocks(const Passage *passage, Arena *arena)
{
    const Shape *shape = passage->function->shape;
    bool *is_sure = ARENA_ARRAY(arena, bool, shape->flow.node_count);
    memset(is_sure, passage->is_sure, shape->flow.node_count);
    if (!passage->beliefs)
        return is_sure;
    uint64_t *sure_flow = ARENA_ZEROED(arena, uint64_t, shape->flow.node_count);
    sure_flow[0] = passage->is_sure ? passage->flow[shape_entry_arc(shape)] : 0;
    uint64_t last_sure = 0;
    DepthFirstWalk walk = graph_walk(&shape->flow, 0, arena);
    for (uint32_t place = walk.count; place--;) {
        uint32_t block = walk.postorder[place];
        uint64_t runs = flow_through(shape, passage->flow, block);
        is_sure[block] = passage->beliefs[shape_block_arc(shape, block)].trust > CALLEE_TRUST ||
                         sure_flow[block] >= runs - runs / 8 || runs == last_sure;
        last_sure = is_sure[block] && runs ? runs : last_sure;
        GRAPH_EACH_EDGE (edge, &shape->flow, block)
            if (passage->beliefs[edge].trust ||
                (is_sure[block] && passage->beliefs[edge].share > 1 - LEAST_GUESSED_SHARE / 2))
                sure_flow[shape->flow.target[edge]] += passage->flow[edge];
    }
    return is_sure;
}

/* Recurses no deeper than a listing does. */
static void follow_calls(Carrier *c, const Passage *passage)
{
    const CarryFunction *function = passage->function;
    const bool *is_sure = find_sure_blocks(passage, &c->scratch);
    for (size_t i = 0; !function->is_copy && i < function->shape->steps.count; i++) {
        const Step *step = &function->shape->steps.items[i];
        double runs = (double)flow_through(function->shape, passage->flow, step->block);
        const CarryFunction *callee = step->kind == STEP_CALL ? function->callees[step->index] : NULL;
        if (!callee || !callee->shape || runs == 0)
            continue;
        if (!passage->sighting || passage->sighting->callee[i] == NO_NODE) {
            c->news[callee->index].calls += runs;
            if (c->is_trial && passage->beliefs && guessed_callee(passage, passage->beliefs, i))
                c->news[callee->index].guessed_calls += runs;
            c->news[callee->index].sure_calls += is_sure[step->block] ? runs : 0;
            continue;
        }
        ArenaMark mark = arena_mark(&c->scratch);
        Passage inner = {callee, passage->evidence, &passage->evidence->sightings[passage->sighting->callee[i]],
                         passage->scale, is_sure[step->block]};
        infer_flow(c, &inner, runs);
        add_counts(c, &inner);
        follow_calls(c, &inner);
        arena_rewind(&c->scratch, mark);
    }
}

static double entries_so_far(const Carrier *c, const CarryFunction *function)
{
    const uint64_t *flow = c->out.of_new[function->index].flow;
    return flow ? (double)flow[shape_entry_arc(function->shape)] : 0;
}

/* Its count was measured, so it stands, less the calls that were inlined. Counts of calls are partly guesses, and a
 * wrong one would spread to all that it calls. */
static double expected_entries(const Carrier *c, const CarryFunction *function)
{
    double entries = old_entries(function->partner), inlined = c->olds[function->partner->index].inlined_calls;
    return MAX(entries - inlined, MIN(c->news[function->index].sure_calls, entries));
}

static void count_from_partner(Carrier *c, const CarryFunction *function)
{
    const Evidence *evidence = &c->news[function->index].evidence;
    const CarryFunction *was = function->partner;
    NewCounts *counts = &c->out.of_new[function->index];
    double before = old_entries(was), entries = expected_entries(c, function);
    counts->is_kept = evidence->decides_alike && is_near(entries + entries_so_far(c, function), before);
    Passage passage = {function, evidence, evidence->sightings, counts->is_kept || before == 0 ? 1 : entries / before,
                       true};
    if (counts->is_kept)
        passage.flow = was->flow;
    else if (evidence->decides_alike)
        passage.flow = flow_from_beliefs(
            function->shape, beliefs_from_flow(was->shape, was->flow, passage.scale, &c->scratch), 0, &c->scratch);
    else
        infer_flow(c, &passage, entries);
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
    Passage passage = {function, .is_sure = c->news[function->index].sure_calls >= calls / 2};
    if (sighted == 0) {
        infer_flow(c, &passage, calls);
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
        for (size_t i = 0; function->shape && i < function->shape->callees.count; i++)
            if (function->callees[i])
                ARRAY_PUSH(arena, &calls, (GraphEdge){function->index + 1, function->callees[i]->index + 1});
    }
    Graph graph = graph_from_edges((uint32_t)c->new->functions.count + 1, &calls, arena);
    DepthFirstWalk walk = graph_walk(&graph, 0, arena);
    U32Array order = {0};
    for (uint32_t place = walk.count - 1; place--;)
        ARRAY_PUSH(arena, &order, walk.postorder[place] - 1);
    return order;
}

static void count_functions(Carrier *c, U32Array order, bool is_trial)
{
    c->is_trial = is_trial;
    ARRAY_EACH (index, &order) {
        c->news[*index].calls = c->news[*index].sure_calls = 0;
        c->out.of_new[*index] = (NewCounts){0};
    }
    /* In a cycle, some callers come later. A function that has only those gets another turn. */
    for (int round = 0; round <= LATE_ROUNDS; round++) {
        ARRAY_EACH (index, &order) {
            const CarryFunction *function = &c->new->functions.items[*index];
            NewState *state = &c->news[*index];
            /* A guess does not overrule that it never ran. */
            double calls = function->partner && !function->partner->weight ? state->sure_calls : state->calls;
            if (state->has_source && round == 0) {
                count_from_partner(c, function);
            } else if (!state->has_source && calls > 0) {
                count_from_callers(c, function, calls);
                state->calls = state->sure_calls = 0;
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
    if (may_infer) {
        U32Array order = order_top_down(&c, arena);
        count_functions(&c, order, true);
        count_functions(&c, order, false);
    }
    for (size_t i = 0; !may_infer && i < new->functions.count; i++)
        c.out.of_new[i].is_kept = c.news[i].evidence.decides_alike;
    for (uint32_t worker = 0; worker < workers; worker++)
        arena_free(&c.evidence_arenas[worker]);
    arena_free(&c.habits.arena);
    arena_free(&c.scratch);
    return c.out;
}
