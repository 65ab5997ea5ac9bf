/* Finds, among the files that the user named, the program that wrote each raw profile. */
#pragma once

#include "pgo/binaries.h"

typedef struct {
    StringArray files;             /* programs, shared libraries and their debug files */
    StringArray debug_directories; /* searched by build id */
} BinarySources;

/* Borrows `sources`. Sets `out` to NULL if they name nothing. */
bool binaries_open(const BinarySources *sources, Binaries **out, Error *err);

/* Warns of counters that belonged to no function. Accepts NULL. */
void binaries_close(Binaries *binaries, const Diagnostics *diagnostics);
