/* What both launchers know of the commands that they get, and of those that `clang -###` prints. */
#pragma once

#include "support/array.h"

/* Takes a line from `text`. It has no words unless it is a command. */
StringArray driver_take_job(Bytes *text, Arena *arena);

/* Whether it is a source or an output of a configuration test of CMake, Autoconf or Meson. */
bool driver_file_is_probe(Bytes path);
