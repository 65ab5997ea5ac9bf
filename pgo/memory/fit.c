#include "pgo/memory/fit.h"

#include "pgo/memory/section.h"
#include "pgo/memory/sum.h"

static bool drop(InstrProfile *profile, const WriteOptions *options, const Diagnostics *diagnostics, Error *err)
{
    const char *cause = options->as_text ? "the text format cannot hold a memory profile (show --memory prints one)"
                                         : "memory profiles are written only for LLVM 19 and later";
    if (profile->records.count == 0)
        return error_set(err, "%s", cause);
    diagnostics_printf(diagnostics, SEVERITY_WARNING, "%s; dropped it", cause);
    memory_sum_free(profile->memory_sum);
    profile->memory_sum = NULL;
    return true;
}

static bool choose_version(MemorySum *sum, const WriteOptions *options, const Diagnostics *diagnostics, Error *err)
{
    const Release *release = &options->release;
    uint32_t oldest = release->reads_first_memory_versions ? 0 : MEMORY_SINCE_STACK_TABLE;
    uint32_t newest = release->memory_summary ? MEMORY_SINCE_CALLEES : MEMORY_SINCE_STACK_TREE;
    bool has_extras = memory_sum_has_extras(sum);
    /* Every release reads version 3. */
    sum->version = options->has_memory_version             ? options->memory_version
                   : has_extras && release->memory_summary ? MEMORY_SINCE_CALLEES
                                                           : MEMORY_SINCE_STACK_TREE;
    if (sum->version < oldest || sum->version > newest)
        return error_set(err, "LLVM %u reads memory profiles of versions %u to %u, not %u", release->number, oldest,
                         newest, sum->version);
    if (has_extras && sum->version < MEMORY_SINCE_CALLEES)
        diagnostics_printf(diagnostics, SEVERITY_WARNING,
                           "version %u of memory profiles has no callees and no data accesses; dropped %zu and %zu",
                           sum->version, sum->callee_count, data_profile_size(&sum->data.total));
    return true;
}

bool memory_fit(InstrProfile *profile, const WriteOptions *options, const Diagnostics *diagnostics, Error *err)
{
    if (profile->memory && !profile->memory_sum) {
        profile->memory_sum = memory_sum_create(profile->memory->schema.present);
        memory_sum_add(profile->memory_sum, profile->memory, 1);
    }
    MemorySum *sum = profile->memory_sum;
    if (!sum)
        return true;
    if (options->as_text || !options->release.memory_profiles)
        return drop(profile, options, diagnostics, err);
    if (sum->overflows)
        diagnostics_printf(diagnostics, SEVERITY_WARNING,
                           "counter overflow: %zu allocations of the memory profile got less than their weight",
                           sum->overflows);
    profile->variant |= VARIANT_MEMORY_PROFILE;
    return choose_version(sum, options, diagnostics, err);
}
