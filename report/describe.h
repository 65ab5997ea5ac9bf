/* What all reports say in the same way. */
#pragma once

#include "report/format/page.h"
#include "report/survey/survey.h"
#include "support/json_writer.h"

/* Writes "name" (demangled) and "symbol". */
void describe_symbol(JsonWriter *json, Bytes symbol, Arena *scratch);
/* Writes those and "profile_name". */
void describe_name(JsonWriter *json, Bytes profile_name, Arena *scratch);
/* Writes "module", "file" and "line"; all are null for a NULL `function`. */
void describe_place(JsonWriter *json, const SurveyFunction *function);
/* Writes an object with "path", "kind", "functions", "total_count", "hot_threshold" and "cold_threshold". */
void describe_profile(JsonWriter *json, const char *key, const ProfileRecords *profile);

/* "counts" or "samples". */
const char *profile_unit(const ProfileRecords *profile);

/* Empty for NULL, and for a Rust function without debug info. */
const char *page_function_place(Page *page, const SurveyFunction *function);

/* Ends a list that shows only `shown` of `total` rows. */
void page_more_rows(Page *page, size_t shown, size_t total);

/* The heaviest first; of cold and unprofiled functions, the biggest. Do not mix those with the others. */
void functions_sort_by_importance(SurveyFunctions *functions);
