/* Making folders. */
#pragma once

/* With the folders above it. A failure shows when a file is written there. */
void folders_make(const char *path);
