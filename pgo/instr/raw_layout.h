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

RawVtable raw_vtable(const RawLayout *layout, size_t index);

static inline uint64_t raw_u64(const RawLayout *layout, const char *at)
{
    return layout->big_endian ? __builtin_bswap64(load_le64(at)) : load_le64(at);
}

static inline uint32_t raw_u32(const RawLayout *layout, const char *at)
{
    return layout->big_endian ? __builtin_bswap32(load_le32(at)) : load_le32(at);
}

static inline uint64_t raw_next_pointer(const RawLayout *layout, const char **at)
{
    uint64_t pointer = layout->pointer_size == 8 ? raw_u64(layout, *at) : raw_u32(layout, *at);
    *at += layout->pointer_size;
    return pointer;
}

/* Inlined, because a merge of many runs does little else. */
INLINED RawFunction raw_function(const RawLayout *layout, size_t index)
{
    const char *at = layout->functions.data + index * layout->function_size;
    if (layout->is_correlated)
        return *(const RawFunction *)at;
    RawFunction function = {raw_u64(layout, at), raw_u64(layout, at + 8)};
    at += 16;
    /* A relative pointer counts from its own record, and the header's addresses from the first record. */
    uint64_t origin = layout->version >= RAW_SINCE_RELATIVE_POINTERS ? index * layout->function_size : 0;
    uint64_t mask = layout->pointer_size == 8 ? UINT64_MAX : UINT32_MAX;
    function.counters_offset = (origin + raw_next_pointer(layout, &at) - layout->counters_address) & mask;
    if (layout->version >= RAW_SINCE_UNIFORM_COUNTERS)
        function.uniform_offset = (origin + raw_next_pointer(layout, &at) - layout->uniform_address) & mask;
    if (layout->version >= RAW_SINCE_BITMAPS)
        function.bitmap_offset = (origin + raw_next_pointer(layout, &at) - layout->bitmaps_address) & mask;
    function.address = raw_next_pointer(layout, &at);
    at += layout->pointer_size; /* the run-time list of values */
    function.counter_count = raw_u32(layout, at);
    bool has_vtables = layout->version >= RAW_SINCE_VTABLES;
    function.has_value_sites = load_le32(at + 4) != 0 || (has_vtables && load_le16(at + 8) != 0);
    if (layout->version >= RAW_SINCE_BITMAPS)
        function.bitmap_size = raw_u32(layout, at + (has_vtables ? 12 : 8));
    return function;
}
