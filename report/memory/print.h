/* `pgo-report memory`: how many profiled bytes still match, and the largest cold and lost allocations. */
#pragma once

#include "report/format/page.h"
#include "report/memory/census.h"
#include "support/json_writer.h"

void census_print(const MemoryCensus *census, size_t top, Page *page);
void census_json(const MemoryCensus *census, JsonWriter *json);
