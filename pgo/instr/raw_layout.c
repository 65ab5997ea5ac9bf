#include "pgo/instr/raw_layout.h"

#include "pgo/instr/format.h"
#include "pgo/instr/origin.h"
#include "pgo/instr/record.h"
#include "support/saturate.h"

#include <inttypes.h>

typedef struct {
    uint64_t binary_ids_size, function_count, counter_count, bitmaps_size, names_size, vtable_count, vtable_names_size;
    uint64_t padding_before_counters, padding_after_counters, padding_after_bitmaps;
    uint64_t uniform_count, padding_after_uniform;
} Sizes;

/* Keeps counting past the end of the file, so that the size it should have is known. */
typedef struct {
    Bytes file;
    const RawLayout *layout;
    uint64_t offset;
    const char *first_missing;
} Walk;

static Bytes take(Walk *walk, uint64_t size, const char *section)
{
    Bytes bytes = bytes_first(bytes_after(walk->file, walk->offset), size);
    walk->offset = saturating_add(walk->offset, size);
    if (walk->offset > walk->file.size && !walk->first_missing)
        walk->first_missing = section;
    return bytes;
}

static uint64_t word_if(Walk *walk, bool present)
{
    Bytes word = take(walk, present ? sizeof(uint64_t) : 0, "header");
    return word.size == sizeof(uint64_t) ? raw_u64(walk->layout, word.data) : 0;
}

static uint64_t word(Walk *walk)
{
    return word_if(walk, true);
}

static bool check_complete(const Walk *walk, Error *err)
{
    return !walk->first_missing ||
           error_set(err, "%s: truncated, or the header is damaged: found %zu bytes, expected at least %" PRIu64,
                     walk->first_missing, walk->file.size, walk->offset);
}

static bool read_identity(Walk *walk, RawLayout *layout, Error *err)
{
    uint64_t start = walk->offset, magic = word(walk);
    layout->big_endian = magic != RAW_MAGIC_64 && magic != RAW_MAGIC_32;
    magic = layout->big_endian ? __builtin_bswap64(magic) : magic;
    if (!walk->first_missing && magic != RAW_MAGIC_64 && magic != RAW_MAGIC_32)
        return error_set(err, "header: what follows the profile, at offset %" PRIu64 ", is not another profile", start);
    uint64_t version_word = word(walk);
    if (!check_complete(walk, err))
        return false;
    layout->pointer_size = magic == RAW_MAGIC_64 ? 8 : 4;
    layout->version = (uint32_t)version_word;
    layout->variant = version_word & VARIANT_MASK;
    layout->counter_size = layout->variant & VARIANT_BYTE_COVERAGE ? 1 : sizeof(uint64_t);
    if (layout->version < RAW_OLDEST_VERSION || layout->version > RAW_NEWEST_VERSION)
        return refuse_format_version("raw", layout->version, RAW_OLDEST_VERSION, RAW_NEWEST_VERSION, err);
    bool is_wide = layout->pointer_size == 8;
    layout->function_size = layout->version >= RAW_SINCE_BITMAPS ? (is_wide ? 64 : 48) : (is_wide ? 48 : 40);
    layout->function_size += layout->version >= RAW_SINCE_UNIFORM_COUNTERS ? 8 : 0;
    layout->vtable_size = is_wide ? 24 : 16;
    return true;
}

static Sizes read_sizes(Walk *walk, RawLayout *layout)
{
    bool has_bitmaps = layout->version >= RAW_SINCE_BITMAPS, has_vtables = layout->version >= RAW_SINCE_VTABLES;
    bool has_uniform = layout->version >= RAW_SINCE_UNIFORM_COUNTERS;
    Sizes sizes;
    sizes.binary_ids_size = word_if(walk, layout->version >= RAW_SINCE_EARLY_IDS_SIZE);
    sizes.function_count = word(walk);
    sizes.padding_before_counters = word(walk);
    sizes.counter_count = word(walk);
    sizes.padding_after_counters = word(walk);
    sizes.bitmaps_size = word_if(walk, has_bitmaps);
    sizes.padding_after_bitmaps = word_if(walk, has_bitmaps);
    sizes.uniform_count = word_if(walk, has_uniform);
    sizes.padding_after_uniform = word_if(walk, has_uniform);
    layout->uniform_address = word_if(walk, has_uniform);
    sizes.names_size = word(walk);
    layout->counters_address = word(walk);
    layout->bitmaps_address = word_if(walk, has_bitmaps);
    word(walk); /* the address of the names */
    sizes.vtable_count = word_if(walk, has_vtables);
    sizes.vtable_names_size = word_if(walk, has_vtables);
    word(walk); /* the last kind of value */
    sizes.binary_ids_size += word_if(walk, layout->version == RAW_SINCE_BINARY_IDS);
    return sizes;
}

static Bytes take_padded(Walk *walk, uint64_t size, uint64_t padding, const char *section)
{
    Bytes bytes = take(walk, size, section);
    take(walk, padding, section);
    return bytes;
}

bool raw_layout_read(Bytes file, size_t offset, RawLayout *layout, Error *err)
{
    *layout = (RawLayout){0};
    Walk walk = {file, layout, offset};
    if (!read_identity(&walk, layout, err))
        return false;
    Sizes sizes = read_sizes(&walk, layout);
    layout->binary_ids = take(&walk, sizes.binary_ids_size, "binary ids");
    layout->functions = take_padded(&walk, saturating_mul(sizes.function_count, layout->function_size),
                                    sizes.padding_before_counters, "data section");
    layout->counters = take_padded(&walk, saturating_mul(sizes.counter_count, layout->counter_size),
                                   sizes.padding_after_counters, "counters section");
    layout->bitmaps = take_padded(&walk, sizes.bitmaps_size, sizes.padding_after_bitmaps, "bitmap section");
    layout->uniform_counters = take_padded(&walk, saturating_mul(sizes.uniform_count, sizeof(uint64_t)),
                                           sizes.padding_after_uniform, "uniform counters section");
    layout->names = take_padded(&walk, sizes.names_size, -sizes.names_size % 8, "names section");
    layout->vtables = take(&walk, saturating_mul(sizes.vtable_count, layout->vtable_size), "vtables");
    layout->vtable_names = take_padded(&walk, sizes.vtable_names_size, -sizes.vtable_names_size % 8, "vtable names");
    layout->rest = bytes_after(file, walk.offset);
    if (!check_complete(&walk, err))
        return false;
    if (sizes.function_count > 0 && (layout->variant & VARIANT_DEBUG_INFO_CORRELATED))
        return error_set(err, "only part of the program was built with -profile-correlate=debug-info");
    layout->is_correlated = sizes.function_count == 0 && sizes.counter_count > 0;
    return true;
}

RawVtable raw_vtable(const RawLayout *layout, size_t index)
{
    const char *at = layout->vtables.data + index * layout->vtable_size;
    RawVtable vtable = {raw_u64(layout, at)};
    at += sizeof(uint64_t);
    vtable.address = raw_next_pointer(layout, &at);
    vtable.size = raw_u32(layout, at);
    return vtable;
}
