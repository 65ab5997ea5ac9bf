/* The commands that `clang -###` prints. */
#pragma once

#include "support/array.h"

/* Takes a line from `text`. It has no words unless it is a command. */
StringArray driver_take_job(Bytes *text, Arena *arena);
