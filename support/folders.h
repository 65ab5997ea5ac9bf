/* Making and listing folders. */
#pragma once

#include "support/array.h"

/* With the folders above it. A failure shows when a file is written there. */
void folders_make(const char *path);

/* Sets `names` to the entries with this ending, in the order of their bytes. After a failure there are none, and errno
 * tells why. */
bool folder_list(const char *path, const char *ending, Arena *arena, BytesArray *names);
