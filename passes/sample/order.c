#include "passes/sample/order.h"

#include "analysis/call_graph.h"
#include "analysis/union_find.h"
#include "support/saturate.h"
#include "support/sort.h"

typedef struct {
    uint32_t caller, callee; /* ids of names at first, then nodes */
    uint64_t weight;
} Call;

typedef struct {
    Arena scratch;
    ARRAY(const SampleName *) names; /* in the end, by node: sorted */
    bool *is_named;                  /* by the id of a name */
    ARRAY(Call) calls;               /* in the end, by edge */
    IntMap call_index;
    Graph graph; /* its last node is a root that calls all others */
    Components components;
} ProfiledCalls;

static void add_name(ProfiledCalls *g, const SampleName *name)
{
    if (!g->is_named[name->id])
        ARRAY_PUSH(&g->scratch, &g->names, name);
    g->is_named[name->id] = true;
}

static void add_call(ProfiledCalls *g, const SampleName *caller, const SampleName *callee, uint64_t weight)
{
    bool added;
    MapValue *index = int_map_put(&g->scratch, &g->call_index, (uint64_t)caller->id << 32 | callee->id, &added);
    if (added) {
        index->number = g->calls.count;
        add_name(g, callee);
        ARRAY_PUSH(&g->scratch, &g->calls, (Call){caller->id, callee->id, 0});
    }
    g->calls.items[index->number].weight = saturating_add(g->calls.items[index->number].weight, weight);
}

static void add_nested_calls(ProfiledCalls *g, const FunctionSamples *samples)
{
    add_name(g, samples->name);
    for (uint32_t i = 0; i < samples->body.count; i++) {
        const SampleRecord *record = &samples->body.items[i];
        for (uint32_t t = 0; t < record->target_count; t++)
            add_call(g, samples->name, record->targets[t].name, record->targets[t].count);
    }
    for (uint32_t i = 0; i < samples->inlinees.count; i++) {
        const FunctionSamples *callee = samples->inlinees.items[i].callee;
        add_call(g, samples->name, callee->name, samples_entry_estimate(callee, false));
        add_nested_calls(g, callee);
    }
}

static uint64_t context_call_weight(const SampleBinding *binding, const Context *context)
{
    const FunctionSamples *caller = context->parent->samples;
    if (!caller || !context->samples)
        return 0;
    const SampleRecord *record = samples_find_record(caller, sample_binding_relocate(binding, caller, context->site));
    const SampleTarget *target = record ? sample_record_find_target(record, context->name) : NULL;
    uint64_t entries = samples_entry_estimate(context->samples, true);
    return target ? MAX(target->count, entries) : entries;
}

static void gather(ProfiledCalls *g, const SampleBinding *binding, const ContextTree *contexts)
{
    g->is_named = ARENA_ZEROED(&g->scratch, bool, binding->names.count);
    if (contexts) {
        ARRAY_EACH (context, &contexts->initial) {
            add_name(g, (*context)->name);
            if ((*context)->parent)
                add_call(g, (*context)->parent->name, (*context)->name, context_call_weight(binding, *context));
        }
    } else {
        ARRAY_EACH (samples, &binding->profile.functions)
            add_nested_calls(g, *samples);
    }
    ARRAY_EACH (function, &binding->module->functions)
        if (sample_is_requested(*function))
            add_name(g, sample_binding_names(binding, *function)->own);
}

static bool name_precedes(const SampleName *const *a, const SampleName *const *b)
{
    return sample_name_compare(*a, *b) < 0;
}

static bool call_precedes(const Call *a, const Call *b)
{
    return a->caller != b->caller ? a->caller < b->caller : a->callee < b->callee;
}

static bool is_heavier(const Call *const *a, const Call *const *b)
{
    return (*a)->weight > (*b)->weight;
}

typedef const SampleName *NamePointer;
typedef const Call *CallPointer;
DEFINE_STABLE_SORT(sort_names, NamePointer, name_precedes)
DEFINE_STABLE_SORT(sort_calls, Call, call_precedes)
DEFINE_STABLE_SORT(sort_heaviest_first, CallPointer, is_heavier)

static void build_graph(ProfiledCalls *g, uint32_t name_limit)
{
    uint32_t root = (uint32_t)g->names.count, *node_of = ARENA_ARRAY(&g->scratch, uint32_t, name_limit);
    sort_names(g->names.items, g->names.count);
    for (uint32_t node = 0; node < root; node++)
        node_of[g->names.items[node]->id] = node;
    ARRAY_EACH (call, &g->calls)
        *call = (Call){node_of[call->caller], node_of[call->callee], call->weight};
    sort_calls(g->calls.items, g->calls.count);
    for (uint32_t node = 0; node < root; node++)
        ARRAY_PUSH(&g->scratch, &g->calls, (Call){root, node, 0});
    g->graph = (Graph){root + 1, ARENA_ZEROED(&g->scratch, uint32_t, root + 2),
                       ARENA_ARRAY(&g->scratch, uint32_t, g->calls.count)};
    for (size_t edge = 0; edge < g->calls.count; edge++) {
        g->graph.first[g->calls.items[edge].caller + 1]++;
        g->graph.target[edge] = g->calls.items[edge].callee;
    }
    for (uint32_t node = 0; node <= root; node++)
        g->graph.first[node + 1] += g->graph.first[node];
    g->components = graph_components(&g->graph, root, &g->scratch);
}

/* The heaviest spanning tree of each component. Arrays are by node, but `in_tree`, which is by edge. */
typedef struct {
    uint32_t *group, *callers_left;
    bool *in_tree, *placed;
} Forest;

/* Reorders the members of a cycle so that the heaviest calls go from earlier to later ones. */
static void sort_members(ProfiledCalls *g, Forest *forest, uint32_t *members, uint32_t count)
{
    ARRAY(CallPointer) inner = {0};
    for (uint32_t i = 0; i < count; i++) {
        forest->group[members[i]] = members[i];
        GRAPH_EACH_EDGE (edge, &g->graph, members[i])
            if (g->components.component[g->graph.target[edge]] == g->components.component[members[i]])
                ARRAY_PUSH(&g->scratch, &inner, &g->calls.items[edge]);
    }
    sort_heaviest_first(inner.items, inner.count);
    ARRAY_EACH (call, &inner) {
        uint32_t a = union_find_root(forest->group, (*call)->caller),
                 b = union_find_root(forest->group, (*call)->callee);
        forest->group[a] = b;
        forest->in_tree[*call - g->calls.items] = a != b;
        forest->callers_left[(*call)->callee] += a != b;
    }
    uint32_t placed = 0;
    ARRAY_EACH (call, &inner)
        if (!forest->callers_left[(*call)->caller] && !forest->placed[(*call)->caller])
            forest->placed[members[placed++] = (*call)->caller] = true;
    for (uint32_t i = 0; i < placed; i++)
        GRAPH_EACH_EDGE (edge, &g->graph, members[i])
            if (forest->in_tree[edge] && !--forest->callers_left[g->graph.target[edge]])
                members[placed++] = g->graph.target[edge];
}

IrFunctionArray sample_order_by_profile(const SampleBinding *binding, const ContextTree *contexts, Arena *arena)
{
    ProfiledCalls g = {0};
    gather(&g, binding, contexts);
    build_graph(&g, binding->names.count);
    uint32_t nodes = g.graph.node_count;
    Forest forest = {ARENA_ARRAY(&g.scratch, uint32_t, nodes), ARENA_ZEROED(&g.scratch, uint32_t, nodes),
                     ARENA_ZEROED(&g.scratch, bool, g.calls.count), ARENA_ZEROED(&g.scratch, bool, nodes)};
    IrFunctionArray order = {0};
    const Graph *components = &g.components.members;
    /* The last component is the root. */
    for (uint32_t component = components->node_count - 1; component--;) {
        uint32_t *members = components->target + components->first[component];
        uint32_t count = graph_degree(components, component);
        bool sorted = binding->options.sort_components && count > 1;
        if (sorted)
            sort_members(&g, &forest, members, count);
        for (uint32_t i = 0; i < count; i++) {
            IrFunction *function = sample_binding_function(binding, g.names.items[members[sorted ? i : count - 1 - i]]);
            if (function && sample_is_requested(function))
                ARRAY_PUSH(arena, &order, function);
        }
    }
    arena_free(&g.scratch);
    return order;
}

bool sample_order_by_module(IrModule *module, Arena *arena, IrFunctionArray *order, Error *err)
{
    CallGraph *graph = call_graph_build(module, NULL, NULL, err);
    if (!graph)
        return false;
    IrFunctionArray callees_first = call_graph_order(graph, arena);
    call_graph_destroy(graph);
    *order = (IrFunctionArray){0};
    for (size_t i = callees_first.count; i--;)
        if (sample_is_requested(callees_first.items[i]))
            ARRAY_PUSH(arena, order, callees_first.items[i]);
    return true;
}
