/* A guard against a slip in the order of arguments. */
#pragma once

#include "support/error.h"

/* Only regular files count. */
bool is_same_file(const char *output, const char *input);

/* Fails if a listing would replace a file that it is made from. */
bool check_output_spares_input(const char *output, const char *input, Error *err);
