/* Weighs the evidence of all modules together. */
#include "report/survey/steps.h"

#include "support/saturate.h"

/* The runtime has this many value counters to spare, so a profile with fewer values never ran out of them. */
enum { SPARE_VALUE_COUNTERS = 1024 };

/* A smaller error in a function's counts changes no decision. */
enum { TOLERATED_IMBALANCE_PER_MILLE = 1 };

/* Evidence was gathered by the first placement. */
static bool has_sound_counts(const SurveyFunction *function)
{
    return !function->placement_matters || !function->module->placement;
}

static void add_to(IntMap *sums, uint64_t key, uint64_t amount, Arena *arena)
{
    MapValue *sum = int_map_put(arena, sums, key, NULL);
    sum->number = saturating_add(sum->number, amount);
}

static uint64_t sum_of(const IntMap *sums, uint64_t key)
{
    const MapValue *sum = int_map_find(sums, key);
    return sum ? sum->number : 0;
}

/* Each module has a static function of its own, whereas all share an inline one. */
static uint64_t key_in_module(uint64_t debug_key, const SurveyFunction *function)
{
    return hash_mix_pointer(debug_key, function->module);
}

static uint64_t key_of_definition(const SurveyFunction *function)
{
    uint64_t key = function->training.debug_key;
    return function->training.is_local ? key_in_module(key, function) : key;
}

static bool was_never_entered(const SurveyFunction *function)
{
    return fate_is_used(function->fate) && !function->counts.largest && function->training.debug_key;
}

static void find_inlined_functions(Survey *survey, Arena *arena)
{
    IntMap unentered = {0}; /* to the hottest function that each was inlined into */
    ARRAY_EACH (function, &survey->functions)
        if (was_never_entered(*function))
            int_set_add(arena, &unentered, key_of_definition(*function));
    ARRAY_EACH (host, &survey->functions)
        ARRAY_EACH (key, &(*host)->training.inlined) {
            MapValue *slot = int_map_find(&unentered, key_in_module(*key, *host));
            slot = slot ? slot : int_map_find(&unentered, *key);
            const SurveyFunction *other = slot ? slot->pointer : NULL;
            if (slot && (!other || other->counts.largest < (*host)->counts.largest))
                slot->pointer = *host;
        }
    ARRAY_EACH (function, &survey->functions)
        if (was_never_entered(*function))
            (*function)->training.inlined_into = int_map_find(&unentered, key_of_definition(*function))->pointer;
}

/* By `link_key`. */
static IntMap count_direct_calls(const Survey *survey, Arena *arena)
{
    IntMap sums = {0};
    ARRAY_EACH (caller, &survey->functions)
        ARRAY_EACH (calls, &(*caller)->training.calls)
            if (!(*caller)->is_copy)
                add_to(&sums, calls->callee, has_sound_counts(*caller) ? calls->count : UNCOUNTED_CALLS, arena);
    return sums;
}

/* How far a function's entry count is from the calls of it. Calls from outside may add to the first. */
static uint64_t distance_from_calls(const SurveyFunction *function, uint64_t calls)
{
    uint64_t entry = function->counts.entry;
    if (!entry || !calls || calls == UNCOUNTED_CALLS)
        return 0;
    return calls > entry ? calls - entry : function->training.calls_setjmp ? entry - calls : 0;
}

/* Most counts are worked out from others, so a function often balances whatever its counters hold. Its callers' counts
 * give it away, unless an edit may have added calls. */
static void judge_balance(Survey *survey, const IntMap *direct_calls, Arena *arena)
{
    bool compares_calls = (survey->upsets & (UPSET_BY_THREADS | UPSET_BY_JUMPS)) && !(survey->upsets & UPSET_BY_EDITS);
    IntMap definitions = {0};
    ARRAY_EACH (function, &survey->functions)
        add_to(&definitions, (*function)->training.link_key, !(*function)->is_copy, arena);
    ARRAY_EACH (each, &survey->functions) {
        SurveyFunction *function = *each;
        TrainingEvidence *evidence = &function->training;
        if (compares_calls && sum_of(&definitions, evidence->link_key) == 1)
            evidence->imbalance =
                MAX(evidence->imbalance, distance_from_calls(function, sum_of(direct_calls, evidence->link_key)));
        /* A call of exit leaves its callers one short. */
        uint64_t tolerated = MAX(saturating_mul_div(function->counts.largest, TOLERATED_IMBALANCE_PER_MILLE, 1000), 1);
        if (!has_sound_counts(function) || function->carried.how > CARRIED_EXACT || evidence->imbalance <= tolerated)
            evidence->imbalance = 0;
        if (evidence->counted_forks && !(survey->upsets & UPSET_FORK_IS_MENDED)) {
            evidence->imbalance = MAX(evidence->imbalance, evidence->counted_forks);
            survey->upsets |= UPSET_BY_FORK;
        }
    }
}

/* By the MD5 of the target's name. Also counts the values of all kinds. */
static IntMap count_recorded_targets(const ProfileRecords *profile, size_t *values, Arena *arena)
{
    IntMap sums = {0};
    ARRAY_EACH (record, &profile->records)
        for (size_t i = 0; i < record_total_sites(record->instr); i++) {
            const ValueSite *site = &record->instr->sites[i];
            *values += site->count;
            for (uint32_t v = 0; v < site->count && i < record->instr->site_count[VALUE_CALL_TARGET]; v++)
                add_to(&sums, site->values[v].value, site->values[v].count, arena);
        }
    return sums;
}

/* A target without a name is a library's function, or a stale address. It is taken for the second as far as functions
 * of the call's type were entered more often than all known calls explain. */
static void judge_sites(Survey *survey, const IntMap *direct_calls, Arena *arena)
{
    size_t values = 0;
    IntMap targets = count_recorded_targets(&survey->profile, &values, arena), strays = {0};
    ARRAY_EACH (each, &survey->functions) {
        const SurveyFunction *function = *each;
        uint64_t entries = saturating_sub(function->counts.entry, sum_of(direct_calls, function->training.link_key));
        if (entries && !function->is_copy && has_sound_counts(function) &&
            !bytes_equal(function->symbol, BYTES("main")))
            add_to(&strays, function->training.signature,
                   saturating_sub(entries, sum_of(&targets, hash_md5(function->name))), arena);
    }
    ARRAY_EACH (each, &survey->functions)
        ARRAY_EACH (site, &(*each)->training.sites) {
            if (values < SPARE_VALUE_COUNTERS || !has_sound_counts(*each))
                site->unrecorded = 0;
            MapValue *left = int_map_put(arena, &strays, site->signature, NULL);
            site->unnamed = left->number >= site->unnamed - site->unnamed / 2 ? MIN(site->unnamed, left->number) : 0;
            left->number -= (*each)->is_copy ? 0 : site->unnamed;
        }
}

void training_judge(Survey *survey)
{
    if (survey->profile.is_sampled)
        return;
    Arena arena = {0};
    for (size_t i = 0; i < survey->module_count; i++)
        survey->upsets |= survey->modules[i].upsets;
    ARRAY_EACH (record, &survey->profile.records)
        survey->upsets |= record->fate == FATE_CHANGED ? UPSET_BY_EDITS : 0;
    find_inlined_functions(survey, &arena);
    IntMap direct_calls = count_direct_calls(survey, &arena);
    judge_balance(survey, &direct_calls, &arena);
    judge_sites(survey, &direct_calls, &arena);
    arena_free(&arena);
}
