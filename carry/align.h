/* Finds each step again, as a diff finds lines: in order first, and then among what is left, for code that moved. */
#pragma once

#include "carry/listing.h"

/* Scores are tenths of the log-odds that two steps are the same. A match with this one is beyond doubt. */
enum { SURE_SCORE = 50 };

/* Sets `match` and `score` in both. */
void listings_align(Listing *old, Listing *new, Arena *scratch);
