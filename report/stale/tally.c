#include "report/stale/tally.h"

#include "support/saturate.h"

static void add(Amount *amount, const ProfileRecords *profile, const ProfileRecord *record)
{
    amount->weight = saturating_add(amount->weight, record->weight);
    amount->functions += record->weight > 0;
    amount->hot_functions += profile_record_is_hot(profile, record);
}

bool function_is_unprofiled(const SurveyFunction *function)
{
    return !function->is_copy && !fate_is_used(function->fate) && function->fate != FATE_EXEMPT &&
           (!function->record || fate_is_used(function->record->fate));
}

static bool format_is_older(const ProfileRecords *profile, const SurveyModule *module)
{
    const Release *other = &module->placements.releases[1];
    return other->index_tells_old_placement && profile->indexed_version <= other->indexed_version &&
           module->votes.unbalanced[1] <= module->votes.unbalanced[0];
}

static void tally_record(StaleTally *tally, const ProfileRecords *profile, const ProfileRecord *record)
{
    add(&tally->total, profile, record);
    add(&tally->by_fate[record->fate], profile, record);
    if (!fate_is_used(record->fate))
        return;
    add(&tally->applied, profile, record);
    tally->matches_nothing = false;
    const SurveyModule *module = record->function->module;
    bool placement_matters = record->function->placement_matters;
    if (placement_matters && survey_module_misreads(module, &module->release)) {
        add(&tally->misread, profile, record);
        tally->misreader = tally->misreader ? tally->misreader : module;
    } else if (record->carried.how == CARRIED_FITTED) {
        add(&tally->outdated, profile, record);
    } else if (placement_matters && !module->placement && format_is_older(profile, module)) {
        add(&tally->doubtful, profile, record);
    }
}

StaleTally stale_tally(const Survey *survey)
{
    StaleTally tally = {.matches_nothing = true};
    ARRAY_EACH (record, &survey->profile.records)
        tally_record(&tally, &survey->profile, record);
    ARRAY_EACH (each, &survey->functions) {
        const SurveyFunction *function = *each;
        tally.code_functions += !function->is_copy;
        tally.code_size += function->is_copy ? 0 : function->size;
        tally.unprofiled_functions += function_is_unprofiled(function);
        tally.unprofiled_size += function_is_unprofiled(function) ? function->size : 0;
    }
    return tally;
}

double stale_lost_percent(const StaleTally *tally)
{
    if (!tally->applied.weight)
        return 100;
    uint64_t lost = saturating_add(tally->total.weight - tally->applied.weight, tally->outdated.weight);
    if (tally->misreader && tally->misreader->release_origin != RELEASE_ASSUMED)
        lost = saturating_add(lost, tally->misread.weight);
    return 100 * (double)lost / (double)tally->total.weight;
}
