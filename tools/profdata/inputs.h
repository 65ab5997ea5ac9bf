/* The flags that say what to merge, for every kind of profile. */
#pragma once

#include "pgo/weighted_file.h"
#include "support/options.h"

typedef struct {
    StringArray positional, weighted;
    const char *list;
    bool only_list;
} MergeInputArgs;

OptionGroup merge_input_flags(MergeInputArgs *target);

/* At least one file, in `arena`. Ends the process after --dump-input-file-list. */
bool merge_inputs_collect(const MergeInputArgs *args, Arena *arena, WeightedFileArray *files, Error *err);

/* Fails if `path` would send binary data to a terminal. */
bool check_binary_output(const char *path, Error *err);

/* Merging a directory into itself twice counts every run twice. */
void warn_if_output_is_swept_in(const char *output, const WeightedFileArray *files);
