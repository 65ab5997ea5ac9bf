/* The function that a user means. */
#pragma once

#include "report/survey/survey.h"

/* Takes a symbol, a demangled name with or without parameters, template arguments and leading scopes, and any of them
 * after "FILE:" or "FILE;". NULL unless exactly one function fits; then `suggestions` gets lines for the
 * candidates or near misses, in `arena`. */
const SurveyFunction *survey_find_function(const Survey *survey, Bytes query, BytesArray *suggestions, Arena *arena,
                                           Error *err);
