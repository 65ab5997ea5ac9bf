#include "report/stale/stale.h"

#include "report/stale/repairs.h"

static json_object *describe_amount(const Amount *amount, const Amount *total)
{
    json_object *object = json_object_new_object();
    json_set_number(object, "count", amount->weight);
    json_set_share(object, "percent", amount->weight, total->weight);
    json_set_number(object, "functions", amount->functions);
    json_set_number(object, "hot_functions", amount->hot_functions);
    json_set_share(object, "hot_percent", amount->hot_functions, total->hot_functions);
    return object;
}

static json_object *describe_misreading(const StaleTally *tally)
{
    const SurveyModule *module = tally->misreader;
    if (!module)
        return NULL;
    json_object *object = describe_amount(&tally->misread, &tally->total);
    json_set_string(object, "collected_by", placement_name(&module->placements.releases[module->placement]));
    json_set_number(object, "read_by", module->release.number);
    json_set_flag(object, "release_is_assumed", module->release_origin == RELEASE_ASSUMED);
    json_set_number(object, "unbalanced_as_collected", module->votes.unbalanced[module->placement]);
    json_set_number(object, "unbalanced_as_read", module->votes.unbalanced[!module->placement]);
    return object;
}

static void describe_loss(json_object *object, const ProfileRecords *profile, const ProfileRecord *record, Arena *arena)
{
    const SurveyFunction *function = record->function;
    describe_name(object, record->name, arena);
    json_set_string(object, "cause", fate_key(record->fate));
    json_set_string(object, "detail", function ? function->detail : NULL);
    json_set_number(object, "count", record->weight);
    json_set_share(object, "percent", record->weight, profile->total);
    json_set_flag(object, "hot", profile_record_is_hot(profile, record));
    json_set(object, "now", function && !bytes_equal(function->name, record->name) ? json_text(function->name) : NULL);
    describe_place(object, function);
}

static void list_functions(json_object *root, const Survey *survey, const StaleTally *tally, Arena *arena)
{
    json_object *lost = json_add_array(root, "lost_functions"), *salvaged = json_add_array(root, "salvaged_functions");
    ARRAY_EACH (record, &survey->profile.records)
        if (record->fate != FATE_APPLIED && record->weight)
            describe_loss(json_push_object(record->fate == FATE_SALVAGED ? salvaged : lost), &survey->profile, record,
                          arena);
    json_object *unprofiled = json_add_array(root, "unprofiled_functions");
    SurveyFunctions functions = stale_unprofiled_functions(survey, arena);
    ARRAY_EACH (function, &functions) {
        json_object *object = json_push_object(unprofiled);
        describe_name(object, (*function)->name, arena);
        json_set_share(object, "code_percent", (*function)->size, tally->code_size);
        describe_place(object, *function);
    }
}

json_object *stale_json(const Survey *survey, const StringArray *paths)
{
    StaleTally tally = stale_tally(survey);
    Amount lost = {tally.total.weight - tally.applied.weight, tally.total.functions - tally.applied.functions,
                   tally.total.hot_functions - tally.applied.hot_functions};
    json_object *root = json_object_new_object();
    json_set(root, "profile", describe_profile(&survey->profile));
    json_set_number(root, "modules", survey->module_count);
    json_set_flag(root, "matches_nothing", tally.matches_nothing);
    json_set(root, "applied", describe_amount(&tally.applied, &tally.total));
    json_set(root, "lost", describe_amount(&lost, &tally.total));
    json_object *causes = json_add_object(root, "causes");
    for (Fate fate = 0; fate < FATE_COUNT; fate++)
        if (!fate_is_used(fate) && tally.by_fate[fate].weight)
            json_set(causes, fate_key(fate), describe_amount(&tally.by_fate[fate], &tally.total));
    json_set(root, "misread", describe_misreading(&tally));
    json_set(root, "maybe_misread", tally.doubtful.weight ? describe_amount(&tally.doubtful, &tally.total) : NULL);

    Page texts = {0};
    Repair repair = repair_find(survey, &tally, paths, &texts);
    json_set_string(root, "repair", repair.command);
    json_set_share(root, "repair_percent", repair.weight, tally.total.weight);
    list_functions(root, survey, &tally, &texts.arena);
    page_free(&texts);
    return root;
}
