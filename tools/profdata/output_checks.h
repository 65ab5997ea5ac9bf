/* Catches a slip in -o before it costs data. */
#pragma once

#include "support/error.h"

/* Fails if `path` would send binary data to a terminal. */
bool check_binary_output(const char *path, Error *err);
