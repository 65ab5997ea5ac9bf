/* The --function and --no-function of a merge: extended regular expressions that may match anywhere in a name. */
#pragma once

#include "support/pattern.h"

typedef struct {
    Pattern keep, drop;
} NameFilter;

/* Either pattern may be NULL or empty. Borrows both. Free the filter after a failure too. */
bool name_filter_open(NameFilter *filter, const char *keep, const char *drop, Error *err);
void name_filter_free(NameFilter *filter);

static inline bool name_filter_is_set(const NameFilter *filter)
{
    return filter->keep.text || filter->drop.text;
}

/* A name that matches both patterns is dropped. */
bool name_filter_keeps(const NameFilter *filter, Bytes name);
