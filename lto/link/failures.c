#include "lto/link/failures.h"

#include "support/buffer.h"
#include "support/llvm_order/hash_city.h"
#include "support/llvm_order/table_order.h"
#include "support/sort.h"

const char *import_failure_name(ImportFailure failure)
{
    static const char *const names[] = {
        "None",        "GlobalVar", "NotLive", "TooLarge", "InterposableLinkage", "LocalLinkageNotInModule",
        "NotEligible", "NoInline"};
    return names[failure];
}

int64_t entity_size(const Entity *entity)
{
    const Definition *first = entity->copies ? entity->copies->base : NULL;
    return first && first->kind == VALUE_FUNCTION ? (int64_t)first->inst_count : -1;
}

static void describe_failure(const Entity *entity, const ImportDecision *decision, Buffer *out)
{
    buffer_decimal(out, entity->value->guid);
    if (entity->value->name.size) {
        BUFFER_LITERAL(out, " (");
        buffer_bytes(out, entity->value->name);
        buffer_char(out, ')');
    }
    BUFFER_LITERAL(out, ": Reason = ");
    buffer_text(out, import_failure_name(decision->failure));
    BUFFER_LITERAL(out, ", Threshold = ");
    buffer_decimal(out, decision->threshold);
    BUFFER_LITERAL(out, ", Size = ");
    buffer_signed_decimal(out, entity_size(entity));
    BUFFER_LITERAL(out, ", MaxHotness = ");
    buffer_text(out, call_hotness_name(decision->hotness));
    BUFFER_LITERAL(out, ", Attempts = ");
    buffer_decimal(out, decision->attempts);
    buffer_char(out, '\n');
}

typedef struct {
    uint64_t lowest_guid;
    const LinkModule *module;
} Arrival;

static bool arrives_earlier(const Arrival *a, const Arrival *b)
{
    return a->lowest_guid < b->lowest_guid;
}

DEFINE_STABLE_SORT(sort_arrivals, Arrival, arrives_earlier)

typedef enum { PATH_HASH_BERNSTEIN, PATH_HASH_XXH3, PATH_HASH_CITY } PathHash;

static uint32_t hash_path(Bytes path, const Release *release)
{
    if (release->module_table_hash == PATH_HASH_XXH3)
        return (uint32_t)hash_bytes(path);
    if (release->module_table_hash == PATH_HASH_CITY)
        return (uint32_t)hash_city(path);
    uint32_t hash = 0;
    for (size_t i = 0; i < path.size; i++)
        hash = hash * 33 + (uint8_t)path.data[i];
    return hash;
}

/* LLVM enters each module into a table when its walk through the GUIDs first meets it. */
static Arrival *order_of_arrival(const LinkIndex *index, Arena *arena)
{
    Arrival *arrivals = ARENA_ARRAY(arena, Arrival, index->module_count);
    for (uint32_t i = 0; i < index->module_count; i++) {
        arrivals[i] = (Arrival){UINT64_MAX, &index->modules[i]};
        ARRAY_EACH (definition, &index->modules[i].summary.definitions)
            arrivals[i].lowest_guid = MIN(arrivals[i].lowest_guid, definition->guid);
    }
    sort_arrivals(arrivals, index->module_count);
    return arrivals;
}

void import_failures_print(const LinkIndex *index, const Diagnostics *diagnostics)
{
    if (!index->planned_imports)
        return;
    Arena scratch = {0};
    const Arrival *arrivals = order_of_arrival(index, &scratch);
    uint32_t *hashes = ARENA_ARRAY(&scratch, uint32_t, index->module_count);
    for (uint32_t i = 0; i < index->module_count; i++)
        hashes[i] = hash_path(arrivals[i].module->summary.name, &index->release);
    const uint32_t *order = table_order(hashes, index->module_count, TABLE_PRESIZED, &scratch);
    Buffer text = {0};
    for (uint32_t i = 0; i < index->module_count; i++) {
        const LinkModule *module = arrivals[order[i]].module;
        text.size = 0;
        buffer_printf(&text, "Missed imports into module %s\n", module->summary.name.data);
        ARRAY_EACH (decision, &module->decisions)
            if (!decision->imported)
                describe_failure(&index->entities.items[decision->entity], decision, &text);
        diagnostics_emit(diagnostics, SEVERITY_DUMP, buffer_view(&text));
    }
    buffer_free(&text);
    arena_free(&scratch);
}
