/* pgo-memop-opt: a memory operation whose size is nearly always one of a few gets a copy for each, with that size as a
 * constant, behind a switch. */
#pragma once

#include "passes/context.h"

typedef struct {
    bool disabled;
    bool scale_counts; /* to the block's count, which inlining keeps right and the value profile does not */
    bool with_memcmp;  /* and bcmp */
    uint32_t least_count, least_percent;
    uint32_t max_versions; /* 0: no limit */
    uint32_t max_size;
} MemopOptions;

MemopOptions memop_default_options(void);

bool memop_run(IrModule *module, const MemopOptions *options, const PassContext *context, Error *err);
