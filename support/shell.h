/* Writing commands for a POSIX shell. */
#pragma once

#include "support/arena.h"

/* `word`, quoted if the shell would otherwise read it as anything else. */
const char *shell_word(Arena *arena, Bytes word);

/* The same for a command that people read and paste: it holds only characters that a terminal shows as they are. */
const char *shell_printable_word(Arena *arena, Bytes word);
