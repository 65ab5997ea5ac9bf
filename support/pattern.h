/* A regular expression as LLVM reads it, which may match anywhere in a text: POSIX extended, with back references, and
 * with a backslash before any other character standing for that character. A zeroed Pattern matches nothing. */
#pragma once

#include "support/error.h"

#include <regex.h>

typedef struct {
    const char *text; /* NULL if there is no pattern */
    bool is_literal;
    regex_t compiled;
} Pattern;

/* Both borrow `text`. If it is NULL or empty, there is no pattern. */
bool pattern_compile(Pattern *pattern, const char *text, Error *err);
Pattern pattern_literal(const char *text);
void pattern_free(Pattern *pattern);

bool pattern_matches(const Pattern *pattern, Bytes text);
