#pragma once

#include "pgo/memory/sum.h"

/* Appends the memory section of an indexed profile, which will start at `offset` in the file. */
bool memory_section_write(const MemorySum *sum, uint64_t offset, Buffer *out, Error *err);
