/* A memory profile (MemProf) as one file holds it. It lives in the arena of the InstrProfile that was read. */
#pragma once

#include "pgo/binaries.h"
#include "pgo/memory/data_access.h"
#include "pgo/memory/record.h"

typedef struct MemoryProfile {
    Schema schema;
    MemoryRecordArray records;
    DataProfile data;
    const MemorySummary *summary; /* NULL unless the file has one */

    /* Only from a raw file. */
    uint32_t raw_version;
    SegmentArray segments;
    size_t raw_stack_count;
} MemoryProfile;
