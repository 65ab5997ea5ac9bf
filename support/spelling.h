/* Finds the name that a user meant, among names that are offered one by one. */
#pragma once

#include "support/bytes.h"

typedef struct {
    Bytes typed;
    const char *nearest; /* NULL while no name is near enough; of equally near ones, the first */
    size_t distance;
} Spelling;

/* Borrows `name`. */
void spelling_offer(Spelling *spelling, const char *name);
