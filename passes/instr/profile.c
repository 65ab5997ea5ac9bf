#include "passes/instr/profile.h"

#include "passes/instr/plan.h"

bool applied_profile_check_kind(uint64_t variant, Error *err)
{
    if (!(variant & VARIANT_IR) && (variant & VARIANT_MEMORY_PROFILE))
        return error_set(err, "Not an IR level instrumentation profile: its memory profile is for memprof-use and "
                              "'pgo-report memory'");
    if (!(variant & VARIANT_IR))
        return error_set(err, "Not an IR level instrumentation profile: give it to clang with -fprofile-instr-use, or "
                              "collect another with -fprofile-generate");
    if (variant & VARIANT_ENTRY_ONLY)
        return error_set(err, "Function entry profiles are not yet supported for optimization: collect another without "
                              "-pgo-function-entry-coverage");
    return true;
}

static bool open_remapper(AppliedProfile *profile, const char *path, const Release *release, Error *err)
{
    profile->remapper = remapper_open(path, err);
    return profile->remapper &&
           (indexed_use_remapper(&profile->indexed, profile->remapper, name_separator(release), err) ||
            error_prefix(err, "%s", profile->path));
}

bool applied_profile_open(AppliedProfile *profile, const InstrOptions *options, const Release *release, Error *err)
{
    *profile = (AppliedProfile){0};
    if (!options->profile_path || !*options->profile_path)
        return error_set(err, "pgo-instr-use needs a profile: name it with -pgo-test-profile-file=FILE");
    profile->path = input_display_name(options->profile_path);
    bool is_loaded = options->profile_contents.size > 0;
    if (!is_loaded && !input_open(&profile->input, options->profile_path, err))
        return false;
    if (!indexed_open(&profile->indexed, is_loaded ? options->profile_contents : profile->input.contents,
                      &profile->arena, err) ||
        !applied_profile_check_kind(profile->indexed.variant, err))
        return error_prefix(err, "%s", profile->path);
    return !options->remapping_path || !*options->remapping_path ||
           open_remapper(profile, options->remapping_path, release, err);
}

void applied_profile_close(AppliedProfile *profile)
{
    remapper_free(profile->remapper);
    arena_free(&profile->arena);
    input_close(&profile->input);
}

PlanOptions applied_profile_plan_options(const AppliedProfile *profile, const InstrOptions *options)
{
    PlanOptions plan = options->plan;
    uint64_t variant = profile->indexed.variant;
    if (!options->has_entry_first)
        plan.entry_first = variant & VARIANT_ENTRY_FIRST;
    if (!options->has_loop_entries)
        plan.loop_entries = variant & VARIANT_LOOP_ENTRIES;
    plan.block_coverage = variant & VARIANT_BYTE_COVERAGE;
    return plan;
}

static void try_old_hash(RecordMatch *match, InstrFunction *function)
{
    ARRAY_EACH (record, &match->lookup.same_name) {
        if (record->hash != function->old_hash)
            continue;
        match->has_old_hash = true;
        if (record->counter_count == 1 && !function->coverage &&
            plan_total_counters(instr_plan_for_splits(function)) == 1) {
            match->result = LOOKUP_FOUND;
            match->lookup.record = record;
        }
    }
}

RecordMatch applied_profile_match(const AppliedProfile *profile, InstrFunction *function, Error *err)
{
    RecordMatch match = {0};
    match.result = indexed_find(&profile->indexed, function->name, function->legacy_name, function->hash,
                                function->arena, &match.lookup, err);
    if (match.result == LOOKUP_DAMAGED)
        error_prefix(err, "%s", profile->path);
    if (match.result == LOOKUP_MISSING && match.lookup.same_name.count &&
        !function->placements->releases[0].other_kind_of_record_is_missing)
        match.result = LOOKUP_HASH_MISMATCH;
    if (match.result == LOOKUP_HASH_MISMATCH)
        try_old_hash(&match, function);
    return match;
}
