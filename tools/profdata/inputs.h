/* The flags that say what to merge, for every kind of profile. */
#pragma once

#include "pgo/weighted_file.h"
#include "support/options.h"

typedef enum { FAIL_IF_ANY, FAIL_IF_ALL, FAIL_WARN } FailureMode;

typedef struct {
    StringArray positional, weighted;
    const char *list;
    bool only_list;
} MergeInputArgs;

OptionGroup merge_input_flags(MergeInputArgs *target);

/* At least one file, in `arena`; `output` may replace any of them. Ends the process after --dump-input-file-list. */
bool merge_inputs_collect(MergeInputArgs *args, const char *output, Arena *arena, WeightedFileArray *files, Error *err);
