/* Finds the source positions of a few addresses in one run of a line program. libdw would first build and sort the
 * whole table, which takes longer than the rest of a merge. */
#pragma once

#include "support/array.h"
#include "support/error.h"

/* Linkers give the debug info of code that they discard one of these addresses. */
static inline bool address_is_discarded(uint64_t address)
{
    return address <= 1;
}

typedef struct {
    uint32_t line, column;
} SourcePosition;

/* `program` starts with a little-endian line program. `addresses` ascend. Sets out[i] if it covers addresses[i]. */
bool line_program_find(Bytes program, const U64Array *addresses, SourcePosition *out, Error *err);
