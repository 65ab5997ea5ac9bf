/* The many files of one link, which replace their destinations together or not at all. */
#pragma once

#include "support/array.h"
#include "support/output.h"

#include <pthread.h>

/* Any thread may add to it. */
typedef struct {
    pthread_mutex_t lock;
    Arena arena;
    ARRAY(Output *) finished;
    StringArray unchanged;
    BytesArray paths;      /* of all that output_set_write was given, in no fixed order */
    bool keep_time_stamps; /* of the files that have the right contents already */
} OutputSet;

OutputSet output_set_empty(void);

/* Finishes `output` and takes it over, even on failure. */
bool output_set_add(OutputSet *set, Output *output, Error *err);

/* After a small edit most indexes stay as they are, and comparing a file costs much less than replacing it. */
bool output_set_write(OutputSet *set, const char *path, Bytes contents, Error *err);

/* Every set ends in one of these. */
bool output_set_commit(OutputSet *set, Error *err);
void output_set_discard(OutputSet *set);
