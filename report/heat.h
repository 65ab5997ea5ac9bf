/* Which functions come out hot and which cold. */
#pragma once

#include "report/describe.h"

/* Lists at most `top` of each. */
void heat_print(const Survey *survey, size_t top, Page *page);
void heat_json(const Survey *survey, JsonWriter *json);
