#include "report/repair/rekey.h"

#include "pgo/instr/merge.h"
#include "report/survey/survey.h"

#include <stdlib.h>

typedef struct {
    InstrProfile *profile;
    const RekeyOptions *options;
    const Diagnostics *diagnostics;
    Buffer indexed;
    Survey *survey; /* of the profile as it was last printed to `indexed` */
} Rekeying;

static uint32_t version_of_file(const char *path)
{
    Input input;
    if (!input_peek(&input, path))
        return 0;
    uint32_t version = native_indexed_version(input.contents);
    input_close(&input);
    return version;
}

static bool take_survey(Rekeying *r, Error *err)
{
    if (r->survey)
        survey_close(r->survey);
    r->survey = NULL;
    r->indexed.size = 0;
    if (!indexed_profile_print(r->profile, &r->indexed, err))
        return false;
    SurveyOptions options = survey_default_options();
    options.profile.path = r->options->first_input;
    options.profile.contents = buffer_view(&r->indexed);
    options.profile.indexed_version = version_of_file(r->options->first_input);
    options.threads = r->options->threads;
    options.keep_modules = true;
    r->survey = survey_open(&options, &r->options->modules, r->diagnostics, err);
    return r->survey;
}

static Bytes new_name(const void *new_names, Bytes name, Arena *arena)
{
    (void)arena;
    const SurveyFunction *function = bytes_map_get(new_names, name);
    return function ? function->name : name;
}

/* Records with one name move together, so the name stays if they point to different functions. */
static size_t rename_functions(Rekeying *r)
{
    BytesMap new_names = {0};
    size_t renamed = 0;
    ARRAY_EACH (record, &r->survey->profile.records) {
        if (!record->can_rekey)
            continue;
        bool is_first;
        MapValue *slot = bytes_map_put(NULL, &new_names, record->name, &is_first);
        const SurveyFunction *rival = slot->pointer;
        if (is_first) {
            slot->pointer = record->function;
            renamed++;
        } else if (rival && !bytes_equal(rival->name, record->function->name)) {
            slot->pointer = NULL;
            renamed--;
        }
    }
    if (renamed)
        instr_profile_rename(r->profile, new_name, &new_names, r->diagnostics);
    free(new_names.entries);
    return renamed;
}

/* In a profile that was merged from several compilers, some functions speak against the majority. */
static bool balances_only_by(const InstrPlan *other, const InstrCounts *counts, const InstrRecord *record)
{
    return !counts->is_balanced && plan_total_counters(other) == record->counter_count &&
           instr_counts_solve(other, record->counters)->is_balanced;
}

static bool move_counters_of(const Survey *survey, const SurveyFunction *function, InstrRecord *record, Arena *arena,
                             Error *err)
{
    const InstrCounts *counts;
    if (!survey_counts(survey, function, arena, &counts, err))
        return false;
    const InstrPlan *other = counts ? instr_plan(counts->plan->function, !function->module->placement) : NULL;
    if (other && !balances_only_by(other, counts, record)) {
        record->counter_count = plan_total_counters(other);
        record->counters = instr_counters_for(counts, other);
    }
    survey_unload(function);
    return true;
}

static bool move_counters(Rekeying *r, size_t *moved, Error *err)
{
    Arena scratch = {0};
    Release chosen = release_traits(r->options->release);
    bool ok = true;
    for (size_t i = 0; ok && i < r->profile->records.count; i++) {
        InstrRecord *record = &r->profile->records.items[i];
        const ProfileRecord *found = profile_records_find(&r->survey->profile, record->name_hash, record->hash);
        const SurveyFunction *function = found && found->fate == FATE_APPLIED ? found->function : NULL;
        if (!function || !function->placement_matters ||
            !survey_module_misreads(function->module, r->options->release ? &chosen : &function->module->release))
            continue;
        const uint64_t *old = record->counters;
        ok = move_counters_of(r->survey, function, record, &scratch, err);
        *moved += record->counters != old;
        record->counters = ARENA_COPY(&r->profile->arena, uint64_t, record->counters, record->counter_count);
        arena_reset(&scratch);
    }
    arena_free(&scratch);
    return ok;
}

static void report_outcome(const Rekeying *r, size_t renamed, size_t moved)
{
    size_t lost = 0, applied = 0;
    ARRAY_EACH (record, &r->survey->profile.records) {
        lost += record->weight && record->fate != FATE_APPLIED;
        applied += record->fate == FATE_APPLIED;
    }
    diagnostics_printf(r->diagnostics, SEVERITY_NOTE,
                       "--rekey-to: renamed %zu and moved the counters of %zu of %zu functions", renamed, moved,
                       r->survey->profile.records.count);
    if (!applied)
        diagnostics_printf(r->diagnostics, SEVERITY_WARNING,
                           "--rekey-to: the profile matches no function of this code");
    else if (lost)
        diagnostics_printf(r->diagnostics, SEVERITY_WARNING,
                           "--rekey-to: the counts of %zu function%s still do not apply; 'pgo-report stale' says why",
                           lost, lost == 1 ? "" : "s");
}

/* Renamed functions have a say in the placement too, hence the second survey. */
static bool rekey(Rekeying *r, Release *reader, Error *err)
{
    if (!take_survey(r, err))
        return false;
    size_t renamed = rename_functions(r), moved = 0;
    if ((renamed && !take_survey(r, err)) || !move_counters(r, &moved, err))
        return false;
    report_outcome(r, renamed, moved);
    *reader = release_traits(r->options->release ? r->options->release : survey_oldest_release(r->survey));
    return true;
}

bool rekey_profile(InstrProfile *profile, const RekeyOptions *options, const Diagnostics *diagnostics, Release *reader,
                   Error *err)
{
    Rekeying r = {profile, options, diagnostics};
    bool ok = rekey(&r, reader, err);
    if (r.survey)
        survey_close(r.survey);
    buffer_free(&r.indexed);
    return ok;
}
