/* What raw profiles leave in the programs that wrote them. `correlate/` answers these questions from ELF files, so only
 * the programs that ask them link a DWARF reader. */
#pragma once

#include "pgo/instr/raw_layout.h"
#include "pgo/memory/record.h"

/* Executable code in a profiled process. */
typedef struct {
    uint64_t start, end;
    uint64_t bias; /* what the loader added to the addresses of the file */
    Bytes build_id;
} Segment;

typedef ARRAY(Segment) SegmentArray;

/* All are safe to call from several threads, and their results live as long as the Binaries. Profiles borrow
 * them, and so do sums of those. */
typedef struct Binaries Binaries;
struct Binaries {
    /* For a profile that has only counters: sets its `functions`, to an array of RawFunction, and its `names`.
     * `build_id` is empty if the profile has none. */
    bool (*find_functions)(Binaries *self, Bytes build_id, RawLayout *layout, Error *err);
    /* Sets out[i] to the calls at addresses[i]: none if it is not in the program's own source. */
    bool (*find_calls)(Binaries *self, const SegmentArray *segments, const U64Array *addresses, CallStack *out,
                       Error *err);
    /* Of a function in one of those calls. */
    Bytes (*function_name)(Binaries *self, uint64_t guid);
};
