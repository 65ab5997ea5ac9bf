#include "report/describe.h"

#include "report/format/demangle.h"
#include "report/survey/name_parts.h"
#include "support/sort.h"

void describe_name(json_object *object, Bytes profile_name, Arena *scratch)
{
    ArenaMark mark = arena_mark(scratch);
    Bytes symbol = name_parts(profile_name).symbol;
    json_set(object, "name", json_text(demangle(symbol, scratch)));
    json_set(object, "symbol", json_text(symbol));
    json_set(object, "profile_name", json_text(profile_name));
    arena_rewind(scratch, mark);
}

void describe_place(json_object *object, const SurveyFunction *function)
{
    json_set_string(object, "module", function ? function->module->path : NULL);
    json_set(object, "file", function ? json_text(function->file) : NULL);
    json_set(object, "line", function && function->line ? json_object_new_uint64(function->line) : NULL);
}

json_object *describe_profile(const ProfileRecords *profile)
{
    json_object *object = json_object_new_object();
    json_set_string(object, "path", profile->path);
    json_set_string(object, "kind", profile->is_sampled ? "sample" : "instrumentation");
    json_set_number(object, "functions", profile->records.count);
    json_set_number(object, "total_count", profile->total);
    json_set_number(object, "hot_threshold", profile->thresholds.hot);
    json_set_number(object, "cold_threshold", profile->thresholds.cold);
    return object;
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
