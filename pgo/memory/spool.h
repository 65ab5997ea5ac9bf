/* Many lists of bytes that grow side by side. Past a budget they move to a temporary file, so that memory does not
 * grow with them. */
#pragma once

#include "support/array.h"
#include "support/buffer.h"
#include "support/error.h"

typedef struct {
    Buffer recent;
    uint64_t last_piece; /* where the file has what precedes `recent`; 0 if nothing does */
} SpoolList;

/* A zeroed one is empty. */
typedef struct {
    ARRAY(SpoolList) lists;
    size_t held; /* bytes in memory */
    int file;    /* open if `file_size` is not 0 */
    uint64_t file_size;
} Spool;

void spool_free(Spool *spool);

/* Lists are numbered from 0. */
void spool_add_list(Spool *spool);

/* Appends `size` uninitialised bytes to a list. */
char *spool_extend(Spool *spool, size_t list, size_t size);

/* Call now and then. */
bool spool_spill_if_large(Spool *spool, Error *err);

/* Visits a list from its start, in pieces that never split what one call appended. */
typedef void SpoolVisitor(void *context, Bytes piece);
bool spool_visit(const Spool *spool, size_t list, SpoolVisitor *visit, void *context, Error *err);
