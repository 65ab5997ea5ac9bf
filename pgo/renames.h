/* The remapping file of a merge: "old_symbol new_symbol" on each line. */
#pragma once

#include "support/error.h"
#include "support/map.h"

/* A zeroed one renames nothing. */
typedef struct {
    BytesMap new_names;
} Renames;

/* The table lives in `arena`. */
bool renames_load(Renames *renames, const char *path, Arena *arena, Error *err);

/* The new name, or `name` itself. */
Bytes renames_apply(const Renames *renames, Bytes name);
