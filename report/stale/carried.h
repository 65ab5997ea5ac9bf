/* What carrying would make of the profile, in the terms that all reports use. */
#pragma once

#include "report/describe.h"

/* With this much of the counts lost or guessed even after carrying, it is time to train again. */
enum { RETRAINING_PERCENT = 10 };

/* Whether carrying was tried, and has anything to add to what is applied and lost. */
static inline bool carrying_is_telling(const Survey *survey)
{
    return survey->carrying.was_tried && (survey->carrying.carried > 0 || profile_has_shapes(&survey->profile));
}

/* From 0 to 1. */
static inline double carrying_doubt(const Carrying *carrying)
{
    return carrying->lost + (1 - carrying->lost) * carrying->guessed;
}

static inline bool retraining_is_due(const Carrying *carrying)
{
    return 100 * carrying_doubt(carrying) >= RETRAINING_PERCENT;
}

/* Such as "fitted"; for JSON and for people. */
const char *carried_how_name(CarriedHow how);

/* Those that carrying gives other counts than the profile has for them, the heaviest first. */
SurveyFunctions carried_functions(const Survey *survey, Arena *arena);

void carrying_print(const Survey *survey, size_t top, Page *page);
/* Writes "carrying": null unless it is telling. */
void carrying_json(const Survey *survey, bool lists_functions, JsonWriter *json);
