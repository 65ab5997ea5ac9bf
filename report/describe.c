#include "report/describe.h"

#include "pgo/name_parts.h"
#include "support/demangle.h"
#include "support/sort.h"

void describe_symbol(JsonWriter *json, Bytes symbol, Arena *scratch)
{
    ArenaMark mark = arena_mark(scratch);
    json_put_text(json, "name", demangle(symbol, scratch));
    json_put_text(json, "symbol", symbol);
    arena_rewind(scratch, mark);
}

void describe_name(JsonWriter *json, Bytes profile_name, Arena *scratch)
{
    describe_symbol(json, name_parts(profile_name).symbol, scratch);
    json_put_text(json, "profile_name", profile_name);
}

void describe_place(JsonWriter *json, const SurveyFunction *function)
{
    json_put_string(json, "module", function ? function->module->path : NULL);
    json_put_text(json, "file", function ? function->file : BYTES(""));
    json_put_number_if(json, "line", function && function->line, function ? function->line : 0);
}

void describe_profile(JsonWriter *json, const char *key, const ProfileRecords *profile)
{
    JSON_OBJECT (json, key) {
        json_put_string(json, "path", profile->path);
        json_put_string(json, "kind", profile->is_sampled ? "sample" : "instrumentation");
        json_put_number(json, "functions", profile->record_count);
        json_put_number(json, "total_count", profile->total);
        json_put_number(json, "hot_threshold", profile->thresholds.hot);
        json_put_number(json, "cold_threshold", profile->thresholds.cold);
    }
}

const char *profile_unit(const ProfileRecords *profile)
{
    return profile->is_sampled ? "samples" : "counts";
}

const char *page_function_place(Page *page, const SurveyFunction *function)
{
    return !function || file_is_rust_unit(function->file) ? "" : page_place(page, function->file, function->line);
}

void page_more_rows(Page *page, size_t shown, size_t total)
{
    if (shown < total)
        page_line(page, STYLE_DIM, "  and %s more (--top=0 lists all)", page_count(page, total - shown));
}

typedef SurveyFunction *FunctionPointer;

/* Of functions that hardly run, the largest matter most. */
static uint64_t importance(const SurveyFunction *function)
{
    return function->heat > FUNCTION_COLD ? function->record->weight : function->size;
}

static bool matters_more(const FunctionPointer *a, const FunctionPointer *b)
{
    return importance(*a) > importance(*b);
}

DEFINE_STABLE_SORT(sort_by_importance, FunctionPointer, matters_more)

void functions_sort_by_importance(SurveyFunctions *functions)
{
    sort_by_importance(functions->items, functions->count);
}
