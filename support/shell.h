/* Writing commands for a POSIX shell. */
#pragma once

#include "support/arena.h"

/* `word`, quoted if the shell would otherwise read it as anything else. */
const char *shell_word(Arena *arena, Bytes word);
