#include "lto/link/import_plan.h"

#include "support/llvm_order/table_order.h"
#include "support/parallel.h"
#include "support/sort.h"

/* What the module being planned has to do with an entity. */
typedef struct {
    uint32_t stamp; /* the rest holds only while this is the planner's */
    uint32_t is_own : 1;
    uint32_t position : 31; /* among its definitions if it is its own, else among its decisions */
} Acquaintance;

typedef struct {
    const Definition *function;
    uint32_t threshold;
    uint32_t depth; /* of calls from the module's own functions */
} PendingFunction;

/* By entity, what settles a failing import at once: a template may have a copy in every module. */
typedef struct {
    uint32_t *least_threshold; /* under which some copy could be imported; UINT32_MAX also stands for none */
    Definition **last_copy;    /* which gives the reason; NULL unless decisions are kept */
} Prospects;

/* One for each worker. The arrays are reused from module to module. */
typedef struct {
    LinkIndex *index;
    const ImportOptions *options;
    LinkModule *module;
    Arena scratch;
    uint32_t stamp;
    Acquaintance *known; /* by entity */
    const Prospects *prospects;
    bool is_cycling;
    IntMap imported_variables;
    ARRAY(ImportDecision) decisions;
    ARRAY(PendingFunction) functions;
    ARRAY(const Definition *) variables, imports;
    char gap[64]; /* keeps workers off each other's cache lines */
} Planner;

static void begin_module(Planner *p, size_t number)
{
    p->module = &p->index->modules[number];
    p->stamp++;
    if (!p->known)
        p->known = checked_calloc(p->index->entities.count + 1, sizeof(Acquaintance));
    const Definition *definitions = p->module->summary.definitions.items;
    for (uint32_t i = 0; i < p->module->summary.definitions.count; i++)
        p->known[definitions[i].value] = (Acquaintance){p->stamp, true, i & INT32_MAX};
    arena_reset(&p->scratch);
    p->is_cycling = false;
    p->imported_variables = (IntMap){0};
    p->decisions.count = p->imports.count = 0;
}

static Definition *own_definition(const Planner *p, uint32_t entity)
{
    Acquaintance known = p->known[entity];
    return known.stamp == p->stamp && known.is_own ? &p->module->summary.definitions.items[known.position] : NULL;
}

static void add_import(Planner *p, Definition *definition)
{
    ARRAY_PUSH(NULL, &p->imports, definition);
    /* A store that changes nothing would still take the line from the other workers' caches. */
    if (!__atomic_load_n(&definition->exported, __ATOMIC_RELAXED))
        __atomic_store_n(&definition->exported, true, __ATOMIC_RELAXED);
}

/* Locals of files with one name share a GUID. The user's own module has the one that it means. */
static bool is_unrelated_local(const Entity *entity, const Definition *copy, const Definition *user)
{
    return entity->copy_count > 1 && ir_linkage_is_local(copy->linkage) && copy->module != user->module;
}

/* An interposable copy that loses becomes a declaration, and the winner may be made private to its users. */
static bool lacks_variable(const Planner *p, uint32_t entity)
{
    const Definition *own = own_definition(p, entity);
    return !own || (ir_linkage_is_interposable(own->linkage) && p->index->entities.items[entity].copy_count > 1 &&
                    !(p->index->release.prevailing_variable_is_kept && index_prevails(p->index, own)));
}

static bool variable_is_importable(const Planner *p, const Definition *variable)
{
    bool references_may_come = (p->options->constants_with_references && (variable->flags & VARIABLE_CONSTANT)) ||
                               index_variable_is(p->index, variable, VARIABLE_READ_ONLY | VARIABLE_WRITE_ONLY);
    return !ir_linkage_is_interposable(variable->linkage) && !variable->not_eligible &&
           (variable->ref_count == 0 || references_may_come);
}

static void import_variable(Planner *p, const Entity *entity, const Definition *user)
{
    for (Definition *copy = entity->copies; copy && copy->kind == VALUE_VARIABLE; copy = copy->next_copy) {
        if (is_unrelated_local(entity, copy, user) || !variable_is_importable(p, copy))
            continue;
        if (!int_set_add(&p->scratch, &p->imported_variables, (uintptr_t)copy))
            return;
        add_import(p, copy);
        /* A variable that nobody reads loses its initializer. */
        if (!index_variable_is(p->index, copy, VARIABLE_WRITE_ONLY))
            ARRAY_PUSH(NULL, &p->variables, copy);
        return;
    }
}

static void import_variables(Planner *p, const Definition *function)
{
    for (const Definition *user = function; user; user = p->variables.count ? ARRAY_POP(&p->variables) : NULL)
        for (uint32_t i = 0; i < user->ref_count; i++)
            if (lacks_variable(p, user->edges[i].target))
                import_variable(p, &p->index->entities.items[user->edges[i].target], user);
}

/* LLVM converts through a 64-bit integer, so a threshold that is negative or huge wraps. */
static uint32_t truncate_threshold(float threshold)
{
    return threshold > -0x1p63F && threshold < 0x1p63F ? (uint32_t)(int64_t)threshold : 0;
}

/* Returns whether something stands against importing `copy`, and if so, what. `caller` may be NULL. */
static bool find_obstacle(const Planner *p, const Definition *copy, const Definition *caller, uint32_t threshold,
                          uint8_t *failure)
{
    const Definition *function = copy->base;
    bool too_large = function->inst_count > threshold && !(function->flags & FUNCTION_ALWAYS_INLINE);
    if (!index_is_live(p->index, copy))
        *failure = IMPORT_FAILED_NOT_LIVE;
    else if (ir_linkage_is_interposable(copy->linkage))
        *failure = IMPORT_FAILED_INTERPOSABLE;
    else if (function->kind != VALUE_FUNCTION)
        *failure = IMPORT_FAILED_VARIABLE;
    else if (caller && is_unrelated_local(index_entity(p->index, copy), function, caller))
        *failure = IMPORT_FAILED_LOCAL_ELSEWHERE;
    else if (function->not_eligible && (p->index->release.eligibility_precedes_size || !too_large))
        *failure = IMPORT_FAILED_NOT_ELIGIBLE;
    else if (too_large)
        *failure = IMPORT_FAILED_TOO_LARGE;
    else if (function->flags & FUNCTION_NO_INLINE)
        *failure = IMPORT_FAILED_NO_INLINE;
    else
        return false;
    return true;
}

/* Imports the first copy that will do. */
static void attempt_import(Planner *p, ImportDecision *decision, const Definition *caller)
{
    Definition *copy = NULL;
    if (decision->threshold >= p->prospects->least_threshold[decision->entity])
        copy = p->index->entities.items[decision->entity].copies;
    else if (p->prospects->last_copy)
        copy = p->prospects->last_copy[decision->entity];
    for (; copy; copy = copy->next_copy) {
        if (!find_obstacle(p, copy, caller, decision->threshold, &decision->failure)) {
            decision->imported = copy;
            add_import(p, copy);
            return;
        }
    }
    decision->attempts++;
}

static float multiplier_for(const ImportOptions *options, CallHotness hotness)
{
    const double multipliers[] = {1, options->cold_multiplier, 1, options->hot_multiplier,
                                  options->critical_multiplier};
    return (float)multipliers[hotness];
}

static void consider_call(Planner *p, PendingFunction caller, SummaryEdge call)
{
    Acquaintance *known = &p->known[call.target];
    bool is_new = known->stamp != p->stamp;
    if (is_new) {
        *known = (Acquaintance){p->stamp, false, p->decisions.count & INT32_MAX};
        ARRAY_PUSH(NULL, &p->decisions, (ImportDecision){.entity = call.target});
    } else if (known->is_own) {
        return;
    }
    ImportDecision *decision = &p->decisions.items[known->position];
    float allowed = (float)caller.threshold * multiplier_for(p->options, call.hotness);
    if ((!is_new && allowed <= (float)decision->retry_above) || (decision->imported && p->is_cycling)) {
        decision->attempts += !decision->imported;
        return;
    }
    decision->threshold = truncate_threshold(allowed);
    decision->hotness = MAX(decision->hotness, (uint8_t)call.hotness);
    bool was_imported = decision->imported;
    if (!was_imported)
        attempt_import(p, decision, caller.function);
    /* LLVM does not record the threshold of a success that follows a failure, and so goes through the callee again. */
    if (is_new || was_imported || !decision->imported)
        decision->retry_above = decision->threshold;
    if (!decision->imported)
        return;
    double factor = call.hotness == CALL_HOT ? p->options->hot_evolution_factor : p->options->evolution_factor;
    PendingFunction callee = {decision->imported->base, truncate_threshold((float)caller.threshold * (float)factor),
                              caller.depth + 1};
    prefetch(callee.function->edges);
    ARRAY_PUSH(NULL, &p->functions, callee);
}

/* A threshold with a fraction, or one that wraps, always seems higher than last time, and LLVM follows a recursive
 * callee for ever. A chain of calls far longer than there are callees gives that away. */
static void consider_function(Planner *p, PendingFunction pending)
{
    const Definition *function = pending.function;
    p->is_cycling |= pending.depth > 2 * p->decisions.count + 64;
    const SummaryEdge *calls = definition_calls(function);
    /* In a large link each of these is far from the last. */
    for (uint32_t i = 0; i < function->call_count; i++) {
        prefetch(&p->known[calls[i].target]);
        prefetch(&p->prospects->least_threshold[calls[i].target]);
        prefetch(&p->index->entities.items[calls[i].target]);
    }
    import_variables(p, function);
    for (uint32_t i = 0; i < function->call_count; i++)
        consider_call(p, pending, calls[i]);
}

typedef struct {
    uint64_t key;
    const Definition *definition;
} Keyed;

static bool key_is_less(const Keyed *a, const Keyed *b)
{
    return a->key < b->key;
}

DEFINE_STABLE_SORT(sort_keyed, Keyed, key_is_less)

/* LLVM enters the definitions into a table in the order of their GUIDs, and walks that. */
static void consider_own_functions(Planner *p)
{
    size_t count = p->module->summary.definitions.count;
    Keyed *sorted = ARENA_ARRAY(&p->scratch, Keyed, count);
    for (size_t i = 0; i < count; i++) {
        const Definition *definition = &p->module->summary.definitions.items[i];
        sorted[i] = (Keyed){definition->guid, definition};
    }
    sort_keyed(sorted, count);
    uint32_t *hashes = ARENA_ARRAY(&p->scratch, uint32_t, count);
    for (size_t i = 0; i < count; i++)
        hashes[i] = table_hash_u64(sorted[i].key, &p->index->release);
    const uint32_t *order = table_order(hashes, count, TABLE_GROWING, &p->scratch);
    for (size_t i = 0; i < count; i++) {
        const Definition *definition = sorted[order[i]].definition;
        if (index_is_live(p->index, definition) && definition->base->kind == VALUE_FUNCTION)
            consider_function(p, (PendingFunction){definition->base, p->options->instruction_limit, 0});
    }
}

static void keep_decisions(Planner *p, Arena *arena)
{
    size_t count = p->decisions.count;
    uint32_t *hashes = ARENA_ARRAY(&p->scratch, uint32_t, count);
    for (size_t i = 0; i < count; i++)
        hashes[i] =
            table_hash_u64(p->index->entities.items[p->decisions.items[i].entity].value->guid, &p->index->release);
    const uint32_t *order = table_order(hashes, count, TABLE_GROWING, &p->scratch);
    ARRAY_RESERVE(arena, &p->module->decisions, count);
    for (size_t i = 0; i < count; i++)
        ARRAY_PUSH(arena, &p->module->decisions, p->decisions.items[order[i]]);
}

static void keep_imports(Planner *p, Arena *arena)
{
    size_t count = p->imports.count;
    Keyed *sorted = ARENA_ARRAY(&p->scratch, Keyed, count);
    for (size_t i = 0; i < count; i++)
        sorted[i] = (Keyed){p->index->modules[p->imports.items[i]->module].path_rank, p->imports.items[i]};
    sort_keyed(sorted, count);
    ARRAY_RESERVE(arena, &p->module->imports, count);
    for (size_t i = 0; i < count; i++)
        ARRAY_PUSH(arena, &p->module->imports, sorted[i].definition);
}

static void plan_module(void *planners, size_t number, uint32_t worker)
{
    Planner *p = (Planner *)planners + worker;
    begin_module(p, number);
    consider_own_functions(p);
    while (p->functions.count)
        consider_function(p, ARRAY_POP(&p->functions));
    keep_imports(p, &p->index->arenas[worker]);
    if (p->options->keep_decisions)
        keep_decisions(p, &p->index->arenas[worker]);
}

/* An imported body mentions more of its module by name. */
static void export_mentions(void *planners, size_t number, uint32_t worker)
{
    Planner *p = (Planner *)planners + worker;
    begin_module(p, number);
    ARRAY_EACH (definition, &p->module->summary.definitions)
        if (definition->exported && !index_variable_is(p->index, definition->base, VARIABLE_WRITE_ONLY))
            ARRAY_PUSH(NULL, &p->imports, definition->base);
    ARRAY_EACH (imported, &p->imports) {
        for (uint32_t i = 0; i < (*imported)->ref_count + (*imported)->call_count; i++) {
            Definition *mentioned = own_definition(p, (*imported)->edges[i].target);
            if (mentioned)
                mentioned->exported = true;
        }
    }
}

/* In the order of the definitions, which is that of memory. */
static Prospects find_prospects(const Planner *p)
{
    size_t count = p->index->entities.count + 1;
    Prospects prospects = {memset(checked_malloc(count * sizeof(uint32_t)), 0xff, count * sizeof(uint32_t)),
                           p->options->keep_decisions ? checked_calloc(count, sizeof(Definition *)) : NULL};
    for (uint32_t i = 0; i < p->index->module_count; i++) {
        ARRAY_EACH (copy, &p->index->modules[i].summary.definitions) {
            uint8_t failure;
            uint32_t *least = &prospects.least_threshold[copy->value];
            if (!find_obstacle(p, copy, NULL, UINT32_MAX, &failure))
                *least = copy->base->flags & FUNCTION_ALWAYS_INLINE ? 0 : MIN(*least, copy->base->inst_count);
            if (prospects.last_copy && !copy->next_copy)
                prospects.last_copy[copy->value] = copy;
        }
    }
    return prospects;
}

void import_plan(LinkIndex *index, const ImportOptions *options)
{
    const Prospects prospects = find_prospects(&(Planner){.index = index, .options = options});
    Planner *planners = checked_calloc(index->step_workers, sizeof(Planner));
    for (uint32_t i = 0; i < index->step_workers; i++)
        planners[i] = (Planner){.index = index, .options = options, .prospects = &prospects};
    parallel_for(index->module_count, index->step_workers, plan_module, planners);
    parallel_for(index->module_count, index->step_workers, export_mentions, planners);
    for (Planner *p = planners; p < planners + index->step_workers; p++) {
        arena_free(&p->scratch);
        free(p->known);
        free(p->decisions.items);
        free(p->functions.items);
        free((void *)p->variables.items);
        free((void *)p->imports.items);
    }
    free(planners);
    free(prospects.least_threshold);
    free((void *)prospects.last_copy);
    index->planned_imports = true;
}
