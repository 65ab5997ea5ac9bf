/* The memory profile of an indexed profile, ready to be applied to IR. Any thread may look things up in it. */
#pragma once

#include "pgo/memory/section.h"
#include "support/input.h"

typedef struct {
    const char *path;
    Input input;
    MemorySection section;
} AppliedMemory;

/* Errors name the file. Close it even after a failure. */
bool applied_memory_open(AppliedMemory *memory, const char *path, Error *err);
void applied_memory_close(AppliedMemory *memory);
