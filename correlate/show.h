/* What `show --debug-info` prints, in LLVM's words. */
#pragma once

#include "support/array.h"
#include "support/buffer.h"
#include "support/error.h"

typedef struct {
    bool as_yaml; /* every probe, in place of the rest */
    bool names, section_size;
} ProbeListing;

bool probes_show(const char *path, const StringArray *debug_directories, const ProbeListing *listing, Buffer *out,
                 Error *err);
