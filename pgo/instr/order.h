/* An order of functions that makes a program touch few pages as it starts, from the temporal traces in a profile. */
#pragma once

#include "pgo/instr/profile.h"
#include "support/buffer.h"

/* Appends LLVM's listing. The last `test_trace_count` traces only judge the order; some must be left to make it. */
bool instr_order(const InstrProfile *profile, uint32_t test_trace_count, uint32_t threads, Buffer *out, Error *err);
