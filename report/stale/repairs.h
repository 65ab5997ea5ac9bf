/* The merge command that wins back what can be won back. */
#pragma once

#include "report/format/page.h"
#include "report/stale/tally.h"

typedef struct {
    const char *command; /* for a POSIX shell; NULL if there is nothing to repair */
    uint64_t weight;     /* of the lost and misread records that it repairs */
} Repair;

/* `paths` are the modules as the user named them. The text lasts as long as `page`. */
Repair repair_find(const Survey *survey, const StringArray *paths, Page *page);

/* The command for a profile without shapes, with OLD_IR in place of the code that was trained. */
const char *repair_by_shapes(const Survey *survey, const StringArray *paths, Page *page);
