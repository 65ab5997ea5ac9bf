#include "lto/link/liveness.h"

#include "support/memory.h"

typedef struct {
    LinkIndex *index;
    U32Array pending;
    const Entity *contradictory;
} Marker;

static void mark(Marker *m, Entity *entity)
{
    entity->live = true;
    ARRAY_PUSH(NULL, &m->pending, (uint32_t)(entity - m->index->entities.items));
}

static bool linkage_promises_same_behaviour(unsigned linkage)
{
    return linkage == LINKAGE_AVAILABLE_EXTERNALLY || linkage == LINKAGE_WEAK_ODR || linkage == LINKAGE_LINKONCE_ODR;
}

/* A copy that the linker discards is still worth keeping if it may be inlined. */
static void reach(Marker *m, uint32_t number)
{
    Entity *entity = &m->index->entities.items[number];
    if (entity->live)
        return;
    bool inlinable = false, interposable = false;
    if (entity->prevails_elsewhere) {
        ENTITY_EACH_COPY (copy, entity) {
            inlinable |= linkage_promises_same_behaviour(copy->linkage);
            interposable |= ir_linkage_is_interposable(copy->linkage);
        }
    }
    if (inlinable && interposable && !m->contradictory)
        m->contradictory = entity;
    if (inlinable || !entity->prevails_elsewhere)
        mark(m, entity);
}

static void follow_edges(Marker *m, const Entity *entity)
{
    ENTITY_EACH_COPY (copy, entity) {
        if (copy->kind == VALUE_ALIAS && !index_entity(m->index, copy->base)->live)
            mark(m, index_entity(m->index, copy->base));
        for (uint32_t i = 0; i < copy->ref_count + copy->call_count; i++)
            reach(m, copy->edges[i].target);
    }
}

static bool report_contradiction(const LinkIndex *index, const Entity *entity, Error *err)
{
    const char *paths[2] = {"", ""};
    ENTITY_EACH_COPY (copy, entity)
        paths[ir_linkage_is_interposable(copy->linkage)] = index->modules[copy->module].summary.path.data;
    return error_set(err, "%s: '%.*s' is interposable here but not in %s, and neither copy prevails", paths[1],
                     BYTES_ARG(entity->value->name), paths[0]);
}

bool liveness_compute(LinkIndex *index, Error *err)
{
    ARRAY_EACH (entity, &index->entities)
        index->knows_liveness |= entity->preserved;
    if (!index->knows_liveness)
        return true;
    Marker m = {.index = index};
    ARRAY_EACH (entity, &index->entities) {
        bool is_root = entity->preserved;
        ENTITY_EACH_COPY (copy, entity) {
            is_root |= copy->live;
            copy->live |= entity->preserved;
        }
        if (is_root)
            mark(&m, entity);
    }
    /* As in LLVM, a root of one module does not make its copies in others live. */
    size_t roots = m.pending.count;
    for (size_t i = 0; i < m.pending.count; i++) {
        const Entity *entity = &index->entities.items[m.pending.items[i]];
        ENTITY_EACH_COPY (copy, entity)
            copy->live |= i >= roots;
        follow_edges(&m, entity);
    }
    free(m.pending.items);
    return !m.contradictory || report_contradiction(index, m.contradictory, err);
}

enum { EITHER_ACCESS = VARIABLE_READ_ONLY | VARIABLE_WRITE_ONLY };

/* `refuted` has, for each entity, the accesses that some reference contradicts. */
static void refute_by_references(const Definition *user, uint8_t *refuted)
{
    uint32_t first_write = user->ref_count - user->write_only_refs, first_read = first_write - user->read_only_refs;
    for (uint32_t i = 0; i < user->ref_count; i++) {
        unsigned access = i >= first_write ? VARIABLE_WRITE_ONLY : VARIABLE_READ_ONLY;
        refuted[user->edges[i].target] |= i < first_read ? EITHER_ACCESS : EITHER_ACCESS & ~access;
    }
}

static void examine_entity(const LinkIndex *index, const Entity *entity, uint8_t *refuted)
{
    bool dso_local = true;
    for (Definition *copy = entity->copies; copy && index_is_live(index, copy); copy = copy->next_copy) {
        /* Each user gets a private copy of such a variable, so all of them must be known and able to import it. */
        bool copyable = !entity->preserved && !ir_linkage_is_interposable(copy->linkage) && !copy->not_eligible;
        if (copy->base->kind == VALUE_VARIABLE && !copyable)
            copy->base->flags &= (uint16_t)~EITHER_ACCESS;
        refute_by_references(copy, refuted);
        dso_local &= copy->dso_local;
    }
    ENTITY_EACH_COPY (copy, entity)
        copy->dso_local &= dso_local;
}

static void apply_refutation(const Entity *entity, unsigned refuted)
{
    /* Locals of files with one name can be of both kinds, and then nothing is imported for a reference. */
    ENTITY_EACH_COPY (copy, entity)
        refuted |= copy->base->kind == VALUE_VARIABLE ? 0 : EITHER_ACCESS;
    ENTITY_EACH_COPY (copy, entity)
        if (copy->base->kind == VALUE_VARIABLE)
            copy->base->flags &= (uint16_t)~refuted;
}

void liveness_propagate_accesses(LinkIndex *index)
{
    uint8_t *refuted = checked_calloc(index->entities.count + 1, 1);
    ARRAY_EACH (entity, &index->entities)
        examine_entity(index, entity, refuted);
    for (size_t i = 0; i < index->entities.count; i++)
        if (refuted[i])
            apply_refutation(&index->entities.items[i], refuted[i]);
    free(refuted);
    index->knows_accesses = true;
}
