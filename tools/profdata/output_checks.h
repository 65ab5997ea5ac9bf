/* Catches a slip in -o before it costs data. */
#pragma once

#include "pgo/weighted_file.h"

/* Fails if `path` would send binary data to a terminal. */
bool check_binary_output(const char *path, Error *err);

/* Merging a directory into itself twice counts every run twice. */
void warn_if_output_is_swept_in(const char *output, const WeightedFileArray *files);
