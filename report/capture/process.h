/* Running another program, without a shell. */
#pragma once

#include "support/buffer.h"
#include "support/error.h"

/* `words` ends with NULL. If `collected` is given, it gets what the program writes to descriptor `fd`.
 * `status` is as waitpid gives it. The program starts with no signal blocked. */
bool process_run(const char *const *words, int fd, Buffer *collected, int *status, Error *err);
