#include "lto/summary/summary.h"

#include "ir/module.h"
#include "pgo/names.h"
#include "support/md5_lanes.h"

enum {
    PACKED_LINKAGE_MASK = 15,
    PACKED_NOT_ELIGIBLE = 1 << 4,
    PACKED_LIVE = 1 << 5,
    PACKED_DSO_LOCAL = 1 << 6,
    PACKED_CAN_AUTO_HIDE = 1 << 7,
    PACKED_VISIBILITY_SHIFT = 8,
};

const SummaryEdge summary_no_edges[1];

void summary_identify_values(SummaryValue *values, const bool *is_local, size_t count, Bytes source_filename,
                             const Release *release, Arena *scratch)
{
    ArenaMark mark = arena_mark(scratch);
    /* Each value's full name, and then the plain name of each local. */
    Bytes *texts = ARENA_ARRAY(scratch, Bytes, 2 * count);
    size_t total = count;
    for (size_t i = 0; i < count; i++) {
        texts[i] = profile_name(scratch, values[i].name, is_local[i], source_filename, name_separator(release));
        if (is_local[i])
            texts[total++] = values[i].name;
    }
    uint64_t *hashes = ARENA_ARRAY(scratch, uint64_t, total);
    hash_md5_each(texts, sizeof *texts, hashes, sizeof *hashes, total);
    for (size_t i = 0, next_plain = count; i < count; i++) {
        values[i].guid = hashes[i];
        values[i].plain_guid = hashes[is_local[i] ? next_plain++ : i];
    }
    arena_rewind(scratch, mark);
}

SummaryValue summary_value(Bytes name, bool is_local, Bytes source_filename, const Release *release, Arena *scratch)
{
    SummaryValue value = {.name = name};
    summary_identify_values(&value, &is_local, 1, source_filename, release, scratch);
    return value;
}

void summary_value_set_guid(SummaryValue *value, uint64_t guid)
{
    if (guid && value->plain_guid == value->guid)
        value->plain_guid = guid;
    if (guid)
        value->guid = guid;
}

SummaryValue summary_value_of(const IrGlobal *global, const Release *release, Arena *scratch)
{
    SummaryValue value = summary_value(global->name, ir_linkage_is_local(global->linkage),
                                       global->module->source_filename, release, scratch);
    summary_value_set_guid(&value, ir_global_stated_guid(global));
    return value;
}

uint64_t definition_pack_flags(const Definition *definition)
{
    return definition->linkage | (definition->not_eligible ? PACKED_NOT_ELIGIBLE : 0U) |
           (definition->live ? PACKED_LIVE : 0U) | (definition->dso_local ? PACKED_DSO_LOCAL : 0U) |
           (definition->can_auto_hide ? PACKED_CAN_AUTO_HIDE : 0U) |
           (uint64_t)definition->visibility << PACKED_VISIBILITY_SHIFT;
}

bool definition_unpack_flags(Definition *definition, uint64_t word)
{
    definition->linkage = word & PACKED_LINKAGE_MASK;
    definition->not_eligible = word & PACKED_NOT_ELIGIBLE;
    definition->live = word & PACKED_LIVE;
    definition->dso_local = word & PACKED_DSO_LOCAL;
    definition->can_auto_hide = word & PACKED_CAN_AUTO_HIDE;
    definition->visibility = word >> PACKED_VISIBILITY_SHIFT & 3;
    return definition->linkage <= LINKAGE_COMMON && definition->visibility <= VISIBILITY_PROTECTED;
}

const char *call_hotness_name(CallHotness hotness)
{
    static const char *const names[] = {"unknown", "cold", "none", "hot", "critical"};
    return names[hotness];
}
