/* Where things are in a raw profile. A file holds one for the program and one for each of its shared libraries. */
#pragma once

#include "support/cursor.h"
#include "support/error.h"

/* The version of the format in which each part first appears. */
enum {
    RAW_OLDEST_VERSION = 5,
    RAW_SINCE_BINARY_IDS = 6,
    RAW_SINCE_EARLY_IDS_SIZE = 7, /* the size of the ids moved from the end of the header to its start */
    RAW_SINCE_RELATIVE_POINTERS = 8,
    RAW_SINCE_BITMAPS = 9,
    RAW_SINCE_VTABLES = 10,
    RAW_SINCE_UNIFORM_COUNTERS = 11,
    RAW_NEWEST_VERSION = 11,
};

typedef struct {
    uint32_t version;
    uint64_t variant;
    bool big_endian;
    bool is_correlated; /* its functions and names are in the program; see pgo/binaries.h */
    size_t pointer_size, counter_size;

    Bytes binary_ids, functions, counters, bitmaps, uniform_counters, names, vtables, vtable_names;
    Bytes rest; /* the value profiles, and whatever follows them */
    size_t function_size, vtable_size;
    uint64_t counters_address, bitmaps_address, uniform_address;
} RawLayout;

/* Lays out the profile that starts `offset` bytes into `file`. */
bool raw_layout_read(Bytes file, size_t offset, RawLayout *layout, Error *err);

typedef struct {
    uint64_t name_hash, hash, address;
    uint64_t counters_offset, bitmap_offset, uniform_offset; /* into their sections; not checked */
    uint32_t counter_count, bitmap_size;
    bool has_value_sites;
} RawFunction;

typedef struct {
    uint64_t name_hash, address, size;
} RawVtable;

RawFunction raw_function(const RawLayout *layout, size_t index);
RawVtable raw_vtable(const RawLayout *layout, size_t index);

static inline uint64_t raw_u64(const RawLayout *layout, const char *at)
{
    return layout->big_endian ? __builtin_bswap64(load_le64(at)) : load_le64(at);
}
