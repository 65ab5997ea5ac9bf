/* Writes a merged memory profile as a section of an indexed profile. Its size is known before any of it is written. */
#pragma once

#include "pgo/memory/disk_table.h"
#include "pgo/memory/sum.h"
#include "support/output.h"

/* A zeroed one writes nothing. */
typedef struct {
    uint64_t size;

    const MemorySum *sum;
    Bytes *references; /* for each stack, how a record refers to it */
    DiskLayout records;
    Buffer header, stacks, tail; /* what precedes and follows the records */
    Arena arena;
} MemorySectionWriter;

/* `offset` is where the section will start. Free the writer in any case. */
bool memory_section_plan(MemorySectionWriter *writer, const MemorySum *sum, uint64_t offset, Error *err);
bool memory_section_write(const MemorySectionWriter *writer, Output *output, Error *err);
void memory_section_writer_free(MemorySectionWriter *writer);
