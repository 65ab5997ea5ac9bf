/* Walking the SCCs while their functions change. */
#include "analysis/call_graph_state.h"

static CallSccs *current_group(const CallGraph *graph)
{
    return &graph->groups.items[graph->groups_begun - 1];
}

/* It will be the next one taken. */
static void enqueue(CallGraph *graph, CallScc *scc)
{
    if (scc->queued_at)
        graph->queue.items[scc->queued_at - 1] = NULL;
    ARRAY_PUSH(&graph->arena, &graph->queue, scc);
    scc->queued_at = (uint32_t)graph->queue.count;
}

static void enqueue_range(CallGraph *graph, size_t first, size_t end)
{
    while (end > first)
        enqueue(graph, current_group(graph)->items[--end]);
}

static CallScc *dequeue(CallGraph *graph)
{
    for (;;) {
        if (!graph->queue.count) {
            if (graph->groups_begun == graph->groups.count)
                return NULL;
            graph->groups_begun++;
            enqueue_range(graph, 0, current_group(graph)->count);
        }
        CallScc *scc = ARRAY_POP(&graph->queue);
        if (!scc)
            continue;
        scc->queued_at = 0;
        if (!scc->is_dead && scc != graph->revisited)
            return scc;
    }
}

CallScc *call_graph_next(CallGraph *graph)
{
    CallScc *scc = graph->updated && !graph->updated->is_dead ? graph->updated : dequeue(graph);
    graph->revisited = graph->updated;
    graph->updated = NULL;
    return scc;
}

/* Puts `sccs` in the place of `removed` others, and renumbers. */
static void replace_range(CallGraph *graph, size_t first, size_t removed, CallSccs sccs)
{
    CallSccs *group = current_group(graph);
    size_t after = group->count - first - removed, count = first + sccs.count + after;
    ARRAY_RESERVE(&graph->arena, group, count);
    memmove(group->items + first + sccs.count, group->items + first + removed, after * sizeof(CallScc *));
    for (size_t i = 0; i < sccs.count; i++)
        group->items[first + i] = sccs.items[i];
    group->count = count;
    for (size_t i = first; i < count; i++)
        group->items[i]->place = (uint32_t)i;
}

/* Without this call the SCC may fall apart. The old SCC stays with the target, and the caller's new one comes first. */
static void demote(CallGraph *graph, const CallNode *caller, CallEdge *edge)
{
    CallNode *target = &graph->nodes[edge->target];
    CallScc *old = caller->scc;
    bool was_internal = edge->is_call && target->scc == old;
    edge->is_call = false;
    if (!was_internal)
        return;
    graph->parts.count = 0;
    call_graph_split(graph, old, target, &graph->parts);
    if (!graph->parts.count)
        return;
    size_t first = old->place;
    replace_range(graph, first, 0, graph->parts);
    enqueue_range(graph, first + 1, old->place + 1);
}

static bool calls_marked(const CallGraph *graph, const CallScc *scc)
{
    EACH_MEMBER (id, graph, scc)
        ARRAY_EACH (edge, &graph->nodes[id].edges)
            if (edge->is_call && graph->nodes[edge->target].scc->mark == graph->mark)
                return true;
    return false;
}

static void mark_callees(CallGraph *graph, const CallScc *scc)
{
    EACH_MEMBER (id, graph, scc)
        ARRAY_EACH (edge, &graph->nodes[id].edges)
            if (edge->is_call)
                graph->nodes[edge->target].scc->mark = graph->mark;
}

/* Moves the marked SCCs of a range, or the unmarked ones, to its front. Both kinds keep their order. */
static void partition(CallGraph *graph, size_t first, size_t last, bool marked_first)
{
    CallScc **items = current_group(graph)->items;
    ArenaMark before = arena_mark(&graph->arena);
    CallScc **old = ARENA_COPY(&graph->arena, CallScc *, items + first, last - first + 1);
    size_t place = first;
    for (int front = 1; front >= 0; front--) {
        for (size_t i = 0; i <= last - first; i++) {
            if (((old[i]->mark == graph->mark) == marked_first) == front) {
                old[i]->place = (uint32_t)place;
                items[place++] = old[i];
            }
        }
    }
    arena_rewind(&graph->arena, before);
}

static void merge_into(CallGraph *graph, CallScc *target, CallScc *scc)
{
    EACH_MEMBER (id, graph, scc)
        graph->nodes[id].scc = target;
    graph->nodes[target->last].next_member = scc->first;
    target->last = scc->last;
    target->size += scc->size;
    scc->is_dead = true;
    if (scc->id < graph->first_new)
        return;
    if (scc->queued_at)
        graph->queue.items[scc->queued_at - 1] = NULL;
    ARRAY_PUSH(&graph->arena, &graph->spare, scc);
}

/* Restores the order for a new call from `source` to the later `target`. If that closes a cycle, all the SCCs on it
 * become part of `target`. */
static void reorder(CallGraph *graph, CallScc *source, CallScc *target)
{
    CallScc **items = current_group(graph)->items;
    source->mark = ++graph->mark;
    for (size_t i = source->place + 1; i <= target->place; i++)
        if (calls_marked(graph, items[i]))
            items[i]->mark = graph->mark;
    partition(graph, source->place, target->place, false);
    if (target->mark != graph->mark)
        return;

    target->mark = ++graph->mark;
    for (size_t i = target->place; i > source->place; i--)
        if (items[i]->mark == graph->mark)
            mark_callees(graph, items[i]);
    partition(graph, source->place + 1, target->place, true);
    for (size_t i = source->place; i < target->place; i++)
        merge_into(graph, target, items[i]);
    while (graph->queue.count && !ARRAY_LAST(&graph->queue))
        graph->queue.count--;
    replace_range(graph, source->place, target->place - source->place, (CallSccs){0});
}

static void promote(CallGraph *graph, const CallNode *caller, CallEdge *edge)
{
    CallScc *target = graph->nodes[edge->target].scc;
    size_t old_place = caller->scc->place;
    if (target->place > old_place)
        reorder(graph, caller->scc, target);
    edge->is_call = true;
    /* What has moved ahead of the caller is visited first, and then the caller again. */
    if (caller->scc->place > old_place)
        enqueue_range(graph, old_place, caller->scc->place + 1);
}

static uint32_t rank_in(const CallGraph *graph, CallEdge table, CallEdge edge)
{
    return edge.is_table ? 0 : reference_table_rank(graph->tables[table.target], graph->nodes[edge.target].function);
}

/* If one of the tables in `edges` stands for `edge`, makes that an edge of its own, in the table's order. */
static void lift_from_table(CallGraph *graph, Arena *arena, CallEdges *edges, const U32Array *tables, CallEdge edge)
{
    for (size_t t = 0; t < tables->count; t++) {
        size_t at = tables->items[t];
        CallEdge table = edges->items[at];
        uint32_t rank = rank_in(graph, table, edge);
        if (!rank)
            continue;
        while (at && edges->items[at - 1].is_lifted && rank_in(graph, table, edges->items[at - 1]) > rank)
            at--;
        ARRAY_RESERVE(arena, edges, edges->count + 1);
        memmove(edges->items + at + 1, edges->items + at, (edges->count++ - at) * sizeof(CallEdge));
        edges->items[at] = (CallEdge){edge.target, .is_lifted = true};
        for (; t < tables->count; t++)
            tables->items[t]++;
        return;
    }
}

/* Gives `edges` an edge of its own for each target in `others` that it has only through a table. */
static void lift_shared_targets(CallGraph *graph, Arena *arena, CallEdges *edges, const CallEdges *others)
{
    U32Array *tables = &graph->table_places;
    tables->count = 0;
    graph->mark++;
    for (size_t i = 0; i < edges->count; i++) {
        graph->nodes[edges->items[i].target].mark = graph->mark;
        if (edges->items[i].is_table)
            ARRAY_PUSH(&graph->arena, tables, (uint32_t)i);
    }
    for (size_t i = 0; tables->count && i < others->count; i++)
        if (graph->nodes[others->items[i].target].mark != graph->mark)
            lift_from_table(graph, arena, edges, tables, others->items[i]);
}

/* The edges that the body has now, inside its group. They and the node's agree on which targets have their own. */
static CallEdges *rescan(CallGraph *graph, CallNode *node)
{
    ReferenceScanner *scanner = &graph->scanners[0];
    references_of_body(scanner, node->function);
    CallEdges *found = &scanner->edges;
    size_t kept = 0;
    ARRAY_EACH (edge, found)
        if (edge->is_table || graph->nodes[edge->target].group == node->group)
            found->items[kept++] = *edge;
    found->count = kept;
    lift_shared_targets(graph, &graph->arena, &node->edges, found);
    lift_shared_targets(graph, &scanner->arena, found, &node->edges);
    return found;
}

/* Gives `node` an address edge for each in `found` that it lacks. Afterwards each target that was found is marked, and
 * knows its place among the node's edges. */
static void match_edges(CallGraph *graph, CallNode *node, const CallEdges *found)
{
    graph->mark++;
    ARRAY_EACH (edge, found) {
        graph->nodes[edge->target].mark = graph->mark;
        graph->nodes[edge->target].edge = IR_NO_NUMBER;
    }
    for (size_t i = 0; i < node->edges.count; i++)
        graph->nodes[node->edges.items[i].target].edge = (uint32_t)i;
    for (int calls = 0; calls < 2; calls++) {
        ARRAY_EACH (edge, found) {
            if (edge->is_call == calls && graph->nodes[edge->target].edge == IR_NO_NUMBER) {
                graph->nodes[edge->target].edge = (uint32_t)node->edges.count;
                ARRAY_PUSH(&graph->arena, &node->edges, (CallEdge){edge->target, .is_table = edge->is_table});
            }
        }
    }
}

CallScc *call_graph_update(CallGraph *graph, const IrFunction *function)
{
    CallNode *node = call_graph_node(graph, function);
    CallScc *before = node->scc;
    if (current_group(graph)->count == 1 && before->size == 1)
        return before;
    graph->first_new = graph->scc_count;
    const CallEdges *found = rescan(graph, node);
    size_t old_count = node->edges.count;
    match_edges(graph, node, found);

    /* An edge that is gone stays as an address edge, since groups do not split. */
    ARRAY_EACH (edge, &node->edges)
        if (graph->nodes[edge->target].mark != graph->mark)
            demote(graph, node, edge);
    ARRAY_EACH (edge, found)
        if (!edge->is_call)
            demote(graph, node, &node->edges.items[graph->nodes[edge->target].edge]);
    for (int is_new = 0; is_new < 2; is_new++) {
        ARRAY_EACH (edge, found) {
            uint32_t place = graph->nodes[edge->target].edge;
            if (edge->is_call && (place >= old_count) == is_new && !node->edges.items[place].is_call)
                promote(graph, node, &node->edges.items[place]);
        }
    }
    if (node->scc != before)
        graph->updated = node->scc;
    return node->scc;
}

void call_graph_mark_dead(CallGraph *graph, const IrFunction *function)
{
    CallNode *node = call_graph_node(graph, function);
    ARRAY_EACH (edge, &node->edges)
        edge->is_call = false;
    if (node->scc)
        node->scc->is_dead = true;
}
