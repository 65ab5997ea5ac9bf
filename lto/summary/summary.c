#include "lto/summary/summary.h"

#include "pgo/names.h"
#include "support/hash.h"

enum {
    PACKED_LINKAGE_MASK = 15,
    PACKED_NOT_ELIGIBLE = 1 << 4,
    PACKED_LIVE = 1 << 5,
    PACKED_DSO_LOCAL = 1 << 6,
    PACKED_CAN_AUTO_HIDE = 1 << 7,
    PACKED_VISIBILITY_SHIFT = 8,
};

const SummaryEdge summary_no_edges[1];

SummaryValue summary_value(Bytes name, bool is_local, Bytes source_filename, const Release *release, Arena *scratch)
{
    ArenaMark mark = arena_mark(scratch);
    uint64_t guid = hash_md5(profile_name(scratch, name, is_local, source_filename, name_separator(release)));
    arena_rewind(scratch, mark);
    return (SummaryValue){guid, is_local ? hash_md5(name) : guid, name};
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
