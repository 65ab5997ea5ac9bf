#include "report/stale/carried.h"

#include "support/saturate.h"
#include "support/sort.h"

const char *carried_how_name(CarriedHow how)
{
    static const char *const names[] = {
        [CARRIED_NOT] = NULL,        [CARRIED_EXACT] = "exact",       [CARRIED_MOVED] = "moved",
        [CARRIED_FITTED] = "fitted", [CARRIED_INFERRED] = "inferred", [CARRIED_INLINED] = "inlined",
    };
    return names[how];
}

typedef SurveyFunction *FunctionPointer;

#define CARRIES_MORE(a, b) ((*(a))->carried.weight > (*(b))->carried.weight)
DEFINE_STABLE_SORT(sort_by_carried_weight, FunctionPointer, CARRIES_MORE)

SurveyFunctions carried_functions(const Survey *survey, Arena *arena)
{
    SurveyFunctions functions = {0};
    ARRAY_EACH (function, &survey->functions)
        if ((*function)->carried.how > CARRIED_EXACT && !(*function)->is_copy)
            ARRAY_PUSH(arena, &functions, *function);
    sort_by_carried_weight(functions.items, functions.count);
    return functions;
}

static uint64_t carried_total(const Survey *survey)
{
    uint64_t total = 0;
    ARRAY_EACH (function, &survey->functions)
        total = saturating_add(total, (*function)->is_copy ? 0 : (*function)->carried.weight);
    return total;
}

static void print_functions(const Survey *survey, size_t top, Page *page)
{
    SurveyFunctions functions = carried_functions(survey, &page->arena);
    if (!functions.count)
        return;
    uint64_t total = carried_total(survey);
    Table table = table_begin(page, "rrlll", "share|sure|how|function|source");
    for (size_t i = 0; i < MIN(top, functions.count); i++) {
        const SurveyFunction *function = functions.items[i];
        table_cell(&table, STYLE_PLAIN, "%s", page_share(page, function->carried.weight, total));
        table_cell(&table, STYLE_PLAIN, "%s", page_fraction(page, function->carried.share));
        table_cell(&table, STYLE_PLAIN, "%s", carried_how_name(function->carried.how));
        table_cell(&table, STYLE_PLAIN, "%s", page_name(page, function->name));
        table_cell(&table, STYLE_DIM, "%s%s", page_function_place(page, function),
                   fate_is_used(function->fate) ? ", changed under the same hash" : "");
    }
    table_end(&table);
    page_more_rows(page, top, functions.count);
}

void carrying_print(const Survey *survey, size_t top, Page *page)
{
    const Carrying *carrying = &survey->carrying;
    if (!carrying_is_telling(survey))
        return;
    page_newline(page);
    page_line(page, STYLE_BOLD, "With carrying: %s exact, %s carried, %s lost", page_fraction(page, carrying->exact),
              page_fraction(page, carrying->carried), page_fraction(page, carrying->lost));
    /* Without shapes, the losses above already name each function, and shapes may yet win back the rest. */
    if (!profile_has_shapes(&survey->profile))
        return;
    print_functions(survey, top, page);
    bool is_due = retraining_is_due(carrying);
    page_line(page, is_due ? STYLE_BAD : STYLE_GOOD,
              "Retraining is %s: %s of the counts are lost or guessed, and the limit is %d%%.",
              is_due ? "due" : "not due", page_fraction(page, carrying_doubt(carrying)), RETRAINING_PERCENT);
}

static void list_functions(const Survey *survey, JsonWriter *json)
{
    Arena arena = {0};
    SurveyFunctions functions = carried_functions(survey, &arena);
    uint64_t total = carried_total(survey);
    ARRAY_EACH (function, &functions)
        JSON_OBJECT (json, NULL) {
            describe_name(json, (*function)->name, &arena);
            describe_place(json, *function);
            json_put_string(json, "how", carried_how_name((*function)->carried.how));
            json_put_share(json, "percent", (*function)->carried.weight, total);
            json_put_real(json, "sure_percent", 100.0 * (*function)->carried.share);
        }
    arena_free(&arena);
}

void carrying_json(const Survey *survey, bool lists_functions, JsonWriter *json)
{
    const Carrying *carrying = &survey->carrying;
    if (!carrying_is_telling(survey)) {
        json_put_null(json, "carrying");
        return;
    }
    JSON_OBJECT (json, "carrying") {
        json_put_flag(json, "has_shapes", profile_has_shapes(&survey->profile));
        json_put_real(json, "exact_percent", 100 * carrying->exact);
        json_put_real(json, "carried_percent", 100 * carrying->carried);
        json_put_real(json, "lost_percent", 100 * carrying->lost);
        json_put_real(json, "lost_or_guessed_percent", 100 * carrying_doubt(carrying));
        json_put_number(json, "retraining_limit_percent", RETRAINING_PERCENT);
        json_put_flag(json, "retraining_is_due", retraining_is_due(carrying));
        if (lists_functions)
            JSON_ARRAY (json, "functions")
                list_functions(survey, json);
    }
}
