/* How much of a profile still applies, what is lost and why, and how to repair that. */
#pragma once

#include "report/describe.h"
#include "report/stale/tally.h"

/* `paths` are the modules as the user named them, for the repair command. */
void stale_print(const Survey *survey, const StringArray *paths, size_t top, Page *page);
void stale_json(const Survey *survey, const StringArray *paths, JsonWriter *json);

/* For both of those. */

/* Sentences on what to do beyond the repair. They last as long as `page`. */
StringArray stale_advice(const Survey *survey, const StaleTally *tally, const StringArray *paths, Page *page);

/* The biggest first. */
SurveyFunctions stale_unprofiled_functions(const Survey *survey, Arena *arena);
