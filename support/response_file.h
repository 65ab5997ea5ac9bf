/* @FILE on a command line, as LLVM's tools read it on Unix. */
#pragma once

#include "support/array.h"
#include "support/error.h"

/* Appends `word` to `out`, or for "@FILE" the words in that file, which may name more such files. A word stays as it is
 * if there is no such file. The file may be a pipe, and UTF-8 or UTF-16 with a byte order mark. Blanks separate its
 * words, either kind of quotes joins them, and a backslash takes the next character as it is, also within quotes. */
bool response_file_expand(const char *word, Arena *arena, StringArray *out, Error *err);
