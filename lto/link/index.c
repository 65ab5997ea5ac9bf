#include "lto/link/index.h"

#include "support/parallel.h"
#include "support/sort.h"

/* The table of GUIDs of a large link is far larger than the cache. */
enum { FETCHED_AHEAD = 12 };

Entity *index_find(const LinkIndex *index, uint64_t guid)
{
    const MapValue *found = int_map_find(&index->entity_by_guid, guid);
    return found ? &index->entities.items[found->number] : NULL;
}

Definition *entity_copy_in(const Entity *entity, uint32_t module)
{
    ENTITY_EACH_COPY (copy, entity)
        if (copy->module == module)
            return copy;
    return NULL;
}

static void add_entities(LinkIndex *index, LinkModule *module)
{
    module->entity_of = ARENA_ARRAY(index->arenas, uint32_t, module->summary.values.count);
    for (size_t i = 0; i < module->summary.values.count; i++) {
        const SummaryValue *value = &module->summary.values.items[i];
        if (i + FETCHED_AHEAD < module->summary.values.count)
            int_map_prefetch(&index->entity_by_guid, value[FETCHED_AHEAD].guid);
        bool added;
        MapValue *slot = int_map_put(index->arenas, &index->entity_by_guid, value->guid, &added);
        if (added) {
            slot->number = index->entities.count;
            ARRAY_PUSH(index->arenas, &index->entities, (Entity){.value = value, .prevailing_module = NO_MODULE});
        } else if (value->name.size) {
            index->entities.items[slot->number].value = value;
        }
        module->entity_of[i] = (uint32_t)slot->number;
    }
}

/* Modules are visited last to first, which leaves the copies in their order. */
static void add_copies(LinkIndex *index, uint32_t number)
{
    LinkModule *module = &index->modules[number];
    ARRAY_EACH (definition, &module->summary.definitions) {
        definition->guid = module->summary.values.items[definition->value].guid;
        definition->value = module->entity_of[definition->value];
        definition->module = number;
        definition->base->has_alias |= definition->kind == VALUE_ALIAS;
        Entity *entity = index_entity(index, definition);
        definition->next_copy = entity->copies;
        entity->copies = definition;
        entity->copy_count++;
    }
}

/* Sample profiles name a local without its file. As in LLVM, a call to something that no module defines goes to the
 * local of that name, if there is only one and it is no variable. Returns the target of calls to each entity. */
static uint32_t *redirect_to_locals(const LinkIndex *index, Arena *arena)
{
    uint32_t *target = ARENA_ARRAY(arena, uint32_t, index->entities.count);
    bool *claimed = ARENA_ZEROED(arena, bool, index->entities.count);
    for (uint32_t i = 0; i < index->entities.count; i++)
        target[i] = i;
    for (uint32_t i = 0; i < index->entities.count; i++) {
        const Entity *local = &index->entities.items[i];
        if (i + FETCHED_AHEAD < index->entities.count)
            int_map_prefetch(&index->entity_by_guid, local[FETCHED_AHEAD].value->plain_guid);
        if (!local->copies || local->value->plain_guid == local->value->guid)
            continue;
        const Entity *plain = index_find(index, local->value->plain_guid);
        if (!plain || plain->copies)
            continue;
        uint32_t from = (uint32_t)(plain - index->entities.items);
        bool usable = !claimed[from];
        ENTITY_EACH_COPY (copy, local)
            usable &= copy->kind != VALUE_VARIABLE;
        target[from] = usable ? i : from;
        claimed[from] = true;
    }
    return target;
}

typedef struct {
    LinkIndex *index;
    const uint32_t *call_target;
} Retargeting;

static void retarget_edges(void *context, size_t number, uint32_t worker)
{
    (void)worker;
    const Retargeting *job = context;
    const LinkModule *module = &job->index->modules[number];
    ARRAY_EACH (definition, &module->summary.definitions) {
        SummaryEdge *edges = (SummaryEdge *)definition->edges;
        for (uint32_t i = 0; i < definition->ref_count + definition->call_count; i++) {
            uint32_t entity = module->entity_of[edges[i].target];
            edges[i].target = (i < definition->ref_count ? entity : job->call_target[entity]) % SUMMARY_MAX_VALUES;
        }
    }
}

static bool path_is_less(LinkModule *const *a, LinkModule *const *b)
{
    return bytes_compare((*a)->summary.path, (*b)->summary.path) < 0;
}

typedef LinkModule *ModulePointer;
DEFINE_STABLE_SORT(sort_by_path, ModulePointer, path_is_less)

static bool rank_paths(LinkIndex *index, Error *err)
{
    LinkModule **sorted = ARENA_ARRAY(index->arenas, LinkModule *, index->module_count);
    for (uint32_t i = 0; i < index->module_count; i++)
        sorted[i] = &index->modules[i];
    sort_by_path(sorted, index->module_count);
    for (uint32_t i = 0; i < index->module_count; i++) {
        if (i > 0 && !path_is_less(&sorted[i - 1], &sorted[i]))
            return error_set(err, "%s: the file is given twice", sorted[i]->summary.path.data);
        sorted[i]->path_rank = i;
    }
    return true;
}

bool index_join(LinkIndex *index, Error *err)
{
    size_t values = 0, definitions = 0;
    for (uint32_t i = 0; i < index->module_count; i++) {
        values += index->modules[i].summary.values.count;
        definitions += index->modules[i].summary.definitions.count;
    }
    if (values > SUMMARY_MAX_VALUES)
        return error_set(err, "the modules have %zu symbols; the limit is %d", values, SUMMARY_MAX_VALUES);
    if (!rank_paths(index, err))
        return false;
    int_map_reserve(index->arenas, &index->entity_by_guid, definitions);
    ARRAY_RESERVE(index->arenas, &index->entities, values);
    for (uint32_t i = 0; i < index->module_count; i++)
        add_entities(index, &index->modules[i]);
    for (uint32_t i = index->module_count; i-- > 0;)
        add_copies(index, i);
    Arena scratch = {0};
    Retargeting job = {index, redirect_to_locals(index, &scratch)};
    parallel_for(index->module_count, index->step_workers, retarget_edges, &job);
    arena_free(&scratch);
    return true;
}
