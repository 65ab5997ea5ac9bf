/* The flags that say where the programs behind raw profiles are, and how to write a memory profile. */
#pragma once

#include "correlate/binaries.h"
#include "pgo/instr/merge.h"
#include "pgo/instr/write.h"
#include "support/options.h"

typedef struct {
    BinarySources sources;
    bool has_debug_info;
    /* These two ask for what happens anyway. */
    int correlation;
    uint32_t max_warnings;
} BinaryArgs;

OptionGroup binary_flags(BinaryArgs *args);

typedef struct {
    uint32_t version;
    bool has_version, full_schema;
} MemoryFormatArgs;

OptionGroup memory_format_flags(MemoryFormatArgs *args);

void memory_format_apply(const MemoryFormatArgs *args, MergeOptions *merging, WriteOptions *writing);
