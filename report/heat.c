#include "report/heat.h"

#include "report/training/findings.h"

typedef struct {
    SurveyFunctions of[FUNCTION_HOT + 1]; /* FUNCTION_HOT_INSIDE is among FUNCTION_HOT */
    size_t never_ran, ran_inlined;
} HeatLists;

static HeatLists list_by_heat(const Survey *survey, Arena *arena)
{
    HeatLists lists = {0};
    ARRAY_EACH (each, &survey->functions) {
        SurveyFunction *function = *each;
        if (function->is_copy)
            continue;
        ARRAY_PUSH(arena, &lists.of[function->heat == FUNCTION_HOT_INSIDE ? FUNCTION_HOT : function->heat], function);
        lists.never_ran += function_never_ran(function);
        lists.ran_inlined += function->training.inlined_into != NULL;
    }
    for (size_t heat = 0; heat < COUNT_OF(lists.of); heat++)
        functions_sort_by_importance(&lists.of[heat]);
    return lists;
}

static void print_list(const Survey *survey, const SurveyFunctions *functions, TextStyle style, size_t top, Page *page)
{
    if (!functions->count)
        return;
    Table table = table_begin(page, "rrrll", "share|entry|largest|function|source");
    for (size_t i = 0; i < MIN(top, functions->count); i++) {
        const SurveyFunction *function = functions->items[i];
        table_cell(&table, STYLE_PLAIN, "%s", page_share(page, function->record->weight, survey->profile.total));
        table_cell(&table, STYLE_PLAIN, "%s", page_count(page, function->counts.entry));
        table_cell(&table, STYLE_PLAIN, "%s", page_count(page, function->counts.largest));
        table_cell(&table, style, "%s", page_name(page, function->name));
        table_cell(&table, STYLE_DIM, "%s", page_function_place(page, function));
    }
    table_end(&table);
    page_more_rows(page, top, functions->count);
}

void heat_print(const Survey *survey, size_t top, Page *page)
{
    HeatLists lists = list_by_heat(survey, &page->arena);
    const Thresholds *thresholds = &survey->profile.thresholds;
    const SurveyFunctions *hot = &lists.of[FUNCTION_HOT], *cold = &lists.of[FUNCTION_COLD];
    size_t warm = lists.of[FUNCTION_WARM].count, unprofiled = lists.of[FUNCTION_UNPROFILED].count;
    if (!hot->count && !cold->count && !warm) {
        page_line(page, STYLE_BAD, "%s matches no function of this code; 'pgo-report stale' says why.",
                  survey->profile.path);
        return;
    }
    page_line(page, STYLE_BOLD, "Hot: %s with a count of %s or more", page_counted(page, hot->count, "function"),
              page_count(page, thresholds->hot));
    print_list(survey, hot, STYLE_HOT, top, page);
    page_newline(page);
    page_put(page, STYLE_BOLD, "Cold: %s with no count above %s", page_counted(page, cold->count, "function"),
             page_count(page, thresholds->cold));
    if (lists.ran_inlined)
        page_put(page, STYLE_PLAIN, " (%s never ran, %s ran only inlined)", page_count(page, lists.never_ran),
                 page_count(page, lists.ran_inlined));
    else if (lists.never_ran)
        page_put(page, STYLE_PLAIN, " (%s %s)", page_count(page, lists.never_ran),
                 survey->profile.is_sampled ? "without samples" : "never ran");
    if (cold->count > 1)
        page_put(page, STYLE_PLAIN, ", the biggest first");
    page_newline(page);
    print_list(survey, cold, STYLE_COLD, top, page);
    page_newline(page);
    page_line(page, STYLE_PLAIN, "In between: %s", page_counted(page, warm, "function"));
    if (unprofiled)
        page_line(page, STYLE_PLAIN, "Without %s: %s (see 'pgo-report stale')", profile_unit(&survey->profile),
                  page_counted(page, unprofiled, "function"));
}

static void describe_function(JsonWriter *json, const Survey *survey, const SurveyFunction *function, Arena *scratch)
{
    describe_name(json, function->name, scratch);
    describe_place(json, function);
    if (function->heat == FUNCTION_UNPROFILED)
        return;
    json_put_number(json, "entry_count", function->counts.entry);
    json_put_number(json, "largest_count", function->counts.largest);
    json_put_flag(json, "hot_entry", function->heat == FUNCTION_HOT);
    json_put_flag(json, "ran_only_inlined", function->training.inlined_into);
    json_put_share(json, "percent", function->record->weight, survey->profile.total);
}

void heat_json(const Survey *survey, JsonWriter *json)
{
    static const FunctionHeat order[] = {FUNCTION_HOT, FUNCTION_WARM, FUNCTION_COLD, FUNCTION_UNPROFILED};
    Arena arena = {0};
    HeatLists lists = list_by_heat(survey, &arena);
    json_open(json, NULL, '{');
    describe_profile(json, "profile", &survey->profile);
    for (size_t i = 0; i < COUNT_OF(order); i++)
        JSON_ARRAY (json, function_heat_name(order[i]))
            ARRAY_EACH (function, &lists.of[order[i]])
                JSON_OBJECT (json, NULL)
                    describe_function(json, survey, *function, &arena);
    json_close(json, '}');
    arena_free(&arena);
}
