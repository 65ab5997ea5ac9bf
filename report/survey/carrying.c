/* Carries a copy of the profile to the survey's modules, as merge --rekey-to would, and notes what became of it. */
#include "report/survey/steps.h"

#include "carry/carry.h"

bool survey_can_carry(const Survey *survey)
{
    /* Carrying reads each module again. */
    for (size_t i = 0; i < survey->module_count; i++)
        if (strcmp(survey->modules[i].path, "-") == 0)
            return false;
    return survey->options.tries_carrying && !survey->profile.is_sampled;
}

static Carried carried_of(const CarryOutcome *outcome)
{
    static const CarriedHow hows[] = {
        [CARRY_EXACT] = CARRIED_EXACT,       [CARRY_MOVED] = CARRIED_MOVED,     [CARRY_FITTED] = CARRIED_FITTED,
        [CARRY_INFERRED] = CARRIED_INFERRED, [CARRY_INLINED] = CARRIED_INLINED, [CARRY_LOST] = CARRIED_NOT,
    };
    return (Carried){hows[outcome->fate], outcome->share, outcome->weight};
}

static void note_new_functions(Survey *survey, const CarryReport *report, Arena *arena)
{
    IntMap outcomes = {0};
    double weight = 0, guessed = 0;
    ARRAY_EACH (outcome, &report->new) {
        int_map_put(arena, &outcomes, hash_mix(hash_bytes(outcome->name), outcome->hash), NULL)->pointer = outcome;
        weight += (double)outcome->weight;
        guessed += (double)outcome->weight * (1 - outcome->share);
    }
    survey->carrying.guessed = weight > 0 ? guessed / weight : 0;
    ARRAY_EACH (function, &survey->functions) {
        const MapValue *found = int_map_find(&outcomes, hash_mix(hash_bytes((*function)->name), (*function)->hash));
        if (found)
            (*function)->carried = carried_of(found->pointer);
    }
}

static void note_old_functions(Survey *survey, const CarryReport *report, Arena *arena)
{
    BytesMap by_name = {0};
    ARRAY_EACH (function, &survey->functions)
        if (!(*function)->is_copy)
            bytes_map_put(arena, &by_name, (*function)->name, NULL)->pointer = *function;
    ARRAY_EACH (outcome, &report->old) {
        ProfileRecord *record = profile_records_find(&survey->profile, hash_md5(outcome->name), outcome->hash);
        if (!record)
            continue;
        record->carried = carried_of(outcome);
        SurveyFunction *now = bytes_map_get(&by_name, outcome->other_name);
        if (record->fate == FATE_ABSENT && now)
            survey_pair(&survey->profile, record, now, arena);
        else if (record->fate == FATE_ABSENT && outcome->fate == CARRY_INLINED)
            record->fate = FATE_INLINED;
    }
}

bool survey_try_carrying(Survey *survey, Error *err)
{
    InstrProfile profile;
    if (!profile_records_copy(&survey->profile, &profile, NULL, err))
        return false;
    CarryOptions options = carry_default_options();
    options.code =
        (CodeSource){.plan = survey->profile.instr_options.plan, survey->options.release, survey->options.threads};
    for (size_t i = 0; i < survey->module_count; i++)
        ARRAY_PUSH(&survey->arena, &options.code.paths, survey->modules[i].path);
    CarryReport report;
    bool ok = carry_profile(&profile, &options, NULL, &report, err) || error_prefix(err, "%s", survey->profile.path);
    instr_profile_free(&profile);
    double total = report.exact + report.carried + report.lost;
    if (ok && total > 0) {
        survey->carrying = (Carrying){true, report.exact / total, report.carried / total, report.lost / total};
        note_new_functions(survey, &report, &report.arena);
        note_old_functions(survey, &report, &report.arena);
    }
    arena_free(&report.arena);
    return ok;
}
