#include "report/stale/stale.h"

#include "report/stale/carried.h"
#include "report/stale/repairs.h"
#include "report/training/findings.h"

static void describe_amount(JsonWriter *json, const Amount *amount, const Amount *total)
{
    json_put_number(json, "count", amount->weight);
    json_put_share(json, "percent", amount->weight, total->weight);
    json_put_number(json, "functions", amount->functions);
    json_put_number(json, "hot_functions", amount->hot_functions);
    json_put_share(json, "hot_percent", amount->hot_functions, total->hot_functions);
}

static void put_amount(JsonWriter *json, const char *key, const Amount *amount, const Amount *total)
{
    JSON_OBJECT (json, key)
        describe_amount(json, amount, total);
}

static void put_misreading(JsonWriter *json, const StaleTally *tally)
{
    const SurveyModule *module = tally->misreader;
    if (!module) {
        json_put_null(json, "misread");
        return;
    }
    JSON_OBJECT (json, "misread") {
        describe_amount(json, &tally->misread, &tally->total);
        json_put_string(json, "collected_by", placement_name(&module->placements.releases[module->placement]));
        json_put_number(json, "read_by", module->release.number);
        json_put_flag(json, "release_is_assumed", module->release_origin == RELEASE_ASSUMED);
        json_put_number(json, "unbalanced_as_collected", module->votes.unbalanced[module->placement]);
        json_put_number(json, "unbalanced_as_read", module->votes.unbalanced[!module->placement]);
    }
}

static void put_loss(JsonWriter *json, const ProfileRecords *profile, const ProfileRecord *record, Arena *scratch)
{
    const SurveyFunction *function = record->function;
    JSON_OBJECT (json, NULL) {
        describe_name(json, record->name, scratch);
        json_put_string(json, "cause", fate_key(record->fate));
        json_put_string(json, "detail", function ? function->detail : NULL);
        json_put_number(json, "count", record->weight);
        json_put_share(json, "percent", record->weight, profile->total);
        json_put_flag(json, "hot", profile_record_is_hot(profile, record));
        json_put_text(json, "now", function && !bytes_equal(function->name, record->name) ? function->name : BYTES(""));
        describe_place(json, function);
    }
}

static void list_functions(JsonWriter *json, const Survey *survey, const StaleTally *tally, Arena *arena)
{
    const ProfileRecords *profile = &survey->profile;
    JSON_ARRAY (json, "lost_functions")
        ARRAY_EACH (record, &profile->records)
            if (!fate_is_used(record->fate) && record->weight)
                put_loss(json, profile, record, arena);
    JSON_ARRAY (json, "salvaged_functions")
        ARRAY_EACH (record, &profile->records)
            if (record->fate == FATE_SALVAGED && record->weight)
                put_loss(json, profile, record, arena);
    SurveyFunctions functions = stale_unprofiled_functions(survey, arena);
    JSON_ARRAY (json, "unprofiled_functions")
        ARRAY_EACH (function, &functions)
            JSON_OBJECT (json, NULL) {
                describe_name(json, (*function)->name, arena);
                json_put_share(json, "code_percent", (*function)->size, tally->code_size);
                describe_place(json, *function);
            }
}

static void put_finding(JsonWriter *json, const Finding *finding, Arena *scratch)
{
    JSON_OBJECT (json, NULL) {
        json_put_string(json, "finding", finding->key);
        json_put_string(json, "text", finding->text);
        json_put_string(json, "remedy", finding->remedy);
        JSON_ARRAY (json, "functions")
            ARRAY_EACH (function, &finding->functions)
                JSON_OBJECT (json, NULL) {
                    describe_name(json, (*function)->name, scratch);
                    describe_place(json, *function);
                }
    }
}

void stale_json(const Survey *survey, const StringArray *paths, JsonWriter *json)
{
    StaleTally tally = stale_tally(survey);
    Amount lost = {tally.total.weight - tally.applied.weight, tally.total.functions - tally.applied.functions,
                   tally.total.hot_functions - tally.applied.hot_functions};
    json_open(json, NULL, '{');
    describe_profile(json, "profile", &survey->profile);
    json_put_number(json, "modules", survey->module_count);
    json_put_flag(json, "matches_nothing", tally.matches_nothing);
    put_amount(json, "applied", &tally.applied, &tally.total);
    put_amount(json, "lost", &lost, &tally.total);
    JSON_OBJECT (json, "causes")
        for (Fate fate = 0; fate < FATE_COUNT; fate++)
            if (!fate_is_used(fate) && tally.by_fate[fate].weight)
                put_amount(json, fate_key(fate), &tally.by_fate[fate], &tally.total);
    put_misreading(json, &tally);
    if (tally.doubtful.weight)
        put_amount(json, "maybe_misread", &tally.doubtful, &tally.total);
    else
        json_put_null(json, "maybe_misread");

    Page texts = {0};
    Repair repair = repair_find(survey, paths, &texts);
    json_put_string(json, "repair", repair.command);
    json_put_share(json, "repair_percent", repair.weight, tally.total.weight);
    StringArray advice = stale_advice(survey, &tally, paths, &texts);
    JSON_ARRAY (json, "advice")
        ARRAY_EACH (sentence, &advice)
            json_put_string(json, NULL, *sentence);
    carrying_json(survey, true, json);
    list_functions(json, survey, &tally, &texts.arena);
    Findings findings = training_findings(survey, &texts);
    JSON_ARRAY (json, "training")
        ARRAY_EACH (finding, &findings)
            put_finding(json, finding, &texts.arena);
    json_close(json, '}');
    page_free(&texts);
}
