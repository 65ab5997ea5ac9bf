#include "lto/link/linkage.h"

#include "ir/triple.h"

static bool is_odr(unsigned linkage)
{
    return linkage == LINKAGE_WEAK_ODR || linkage == LINKAGE_LINKONCE_ODR;
}

static bool may_internalize(const LinkIndex *index, const Definition *copy)
{
    bool is_sole = index_entity(index, copy)->copy_count == 1;
    if (ir_linkage_is_interposable(copy->linkage))
        return index_prevails(index, copy) && (is_sole || !index->release.only_sole_weak_copy_internalized);
    if (copy->linkage != LINKAGE_EXTERNAL && !is_odr(copy->linkage))
        return false;
    if (index->release.only_sole_odr_copy_internalized)
        return copy->linkage == LINKAGE_EXTERNAL || (is_sole && index_prevails(index, copy));
    /* Each module may have its own copy of anything but a variable through which they communicate. */
    const Definition *base = copy->base;
    return base->kind != VALUE_VARIABLE || !is_odr(base->linkage) ||
           (base->flags & (VARIABLE_READ_ONLY | VARIABLE_WRITE_ONLY));
}

static void promote_or_internalize(const LinkIndex *index, const Entity *entity, bool internalize)
{
    bool used_by_name = entity->shared && (entity->live || !index->knows_liveness);
    ENTITY_EACH_COPY (copy, entity) {
        if (!copy->exported && !used_by_name) {
            if (internalize && may_internalize(index, copy))
                copy->linkage = LINKAGE_INTERNAL;
        } else if (ir_linkage_is_local(copy->linkage)) {
            copy->linkage = LINKAGE_EXTERNAL;
            copy->promoted = true;
        }
    }
}

static bool linker_resolves(const Definition *copy)
{
    return !ir_linkage_is_local(copy->linkage) && copy->linkage != LINKAGE_APPENDING;
}

/* ELF takes the most restrictive visibility of all copies; other formats take the prevailing copy's. */
static uint8_t merged_visibility(const LinkIndex *index, const Entity *entity, bool is_elf)
{
    uint8_t visibility = VISIBILITY_DEFAULT;
    ENTITY_EACH_COPY (copy, entity) {
        bool counts = is_elf ? copy->visibility != VISIBILITY_DEFAULT && visibility != VISIBILITY_HIDDEN
                             : linker_resolves(copy) && index_prevails(index, copy);
        if (counts)
            visibility = copy->visibility;
    }
    return visibility;
}

/* The prevailing copy must survive even if its own module stops using it. The others are kept only for inlining,
 * which an alias and its aliasee cannot be. */
static void keep_one_copy(const LinkIndex *index, const Entity *entity, bool is_elf)
{
    uint8_t visibility = merged_visibility(index, entity, is_elf);
    bool can_auto_hide = !entity->preserved;
    ENTITY_EACH_COPY (copy, entity)
        can_auto_hide &= copy->can_auto_hide;
    ENTITY_EACH_COPY (copy, entity) {
        if (!linker_resolves(copy))
            continue;
        copy->visibility = visibility;
        if (!index_prevails(index, copy)) {
            bool stays = copy->promoted && index->release.promoted_locals_stay_external;
            if (copy->kind != VALUE_ALIAS && !copy->has_alias && !stays)
                copy->linkage = LINKAGE_AVAILABLE_EXTERNALLY;
        } else if (ir_linkage_is_linkonce(copy->linkage)) {
            copy->linkage = copy->linkage == LINKAGE_LINKONCE_ODR ? LINKAGE_WEAK_ODR : LINKAGE_WEAK;
            copy->can_auto_hide = can_auto_hide;
        }
    }
}

/* Modules without a hash all promote with the suffix 0. One whose names would collide with another's gets a hash. */
static void separate_promoted_names(LinkIndex *index)
{
    Arena scratch = {0};
    BytesMap taken = {0};
    for (uint32_t i = 0; i < index->module_count; i++) {
        ModuleSummary *module = &index->modules[i].summary;
        if (summary_has_hash(module))
            continue;
        ARRAY_EACH (definition, &module->definitions) {
            bool added = true;
            if (definition->promoted)
                bytes_map_put(&scratch, &taken, index_entity(index, definition)->value->name, &added);
            if (!added)
                module->hash[1] = i + 1;
        }
    }
    arena_free(&scratch);
}

void linkage_settle(LinkIndex *index, bool internalize)
{
    bool is_elf = triple_is_elf(index->modules[0].summary.triple);
    ARRAY_EACH (entity, &index->entities) {
        promote_or_internalize(index, entity, internalize);
        keep_one_copy(index, entity, is_elf);
    }
    separate_promoted_names(index);
}

Bytes linkage_promoted_name(const ModuleSummary *module, Bytes name, Arena *arena)
{
    unsigned long long suffix = (unsigned long long)module->hash[0] << 32 | module->hash[1];
    return arena_printf(arena, "%.*s.llvm.%llu", BYTES_ARG(name), suffix);
}
