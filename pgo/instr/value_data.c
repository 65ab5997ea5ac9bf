/* The layout is: total size and number of kinds; then for each kind its number, its number of sites, a byte per site
 * that counts the values, padding to 8 bytes, and the pairs of value and count. */
#include "pgo/instr/value_data.h"

enum { HEADER_SIZE = VALUE_DATA_HEADER_SIZE, PAIR_SIZE = 16 };

typedef struct {
    const uint8_t *sizes; /* the pairs follow them */
    uint32_t site_count, value_count;
} EncodedKind;

static uint64_t padded_to_word(uint64_t size)
{
    return (size + 7) & ~UINT64_C(7);
}

static uint32_t read_u32(Cursor *cursor, bool big_endian)
{
    uint32_t value = cursor_u32(cursor);
    return big_endian ? __builtin_bswap32(value) : value;
}

static bool locate_kind(Cursor *body, bool big_endian, EncodedKind *kinds, Error *err)
{
    uint32_t number = read_u32(body, big_endian);
    if (number >= VALUE_KIND_COUNT)
        return error_set(err, "value profile: unknown kind %u", number);
    EncodedKind *kind = &kinds[number];
    if (kind->sizes)
        return error_set(err, "value profile: kind %u appears twice", number);
    kind->site_count = read_u32(body, big_endian);
    kind->sizes = cursor_take(body, padded_to_word(kind->site_count), 1);
    uint64_t value_count = 0;
    for (uint32_t i = 0; kind->sizes && i < kind->site_count; i++)
        value_count += kind->sizes[i];
    cursor_take(body, value_count, PAIR_SIZE);
    kind->value_count = (uint32_t)value_count; /* it fits if they do, as the total size has 32 bits */
    return !body->failed || error_set(err, "value profile: the sites of kind %u overrun its size", number);
}

static ValueSite *decode_kind(const EncodedKind *kind, bool big_endian, Arena *arena, ValueSite *site)
{
    ValueCount *values = ARENA_ARRAY(arena, ValueCount, kind->value_count);
    const uint8_t *pairs = kind->sizes + padded_to_word(kind->site_count);
    for (size_t i = 0; i < kind->value_count; i++) {
        uint64_t value = load_le64(pairs + i * PAIR_SIZE), count = load_le64(pairs + i * PAIR_SIZE + 8);
        values[i] =
            big_endian ? (ValueCount){__builtin_bswap64(value), __builtin_bswap64(count)} : (ValueCount){value, count};
    }
    for (uint32_t i = 0; i < kind->site_count; i++) {
        *site++ = (ValueSite){values, kind->sizes[i], kind->sizes[i]};
        values += kind->sizes[i];
    }
    return site;
}

__attribute__((noinline)) static bool read_sites(Cursor *cursor, bool big_endian, Arena *arena, InstrRecord *record,
                                                 Error *err)
{
    size_t left = cursor_left(cursor);
    uint32_t size = read_u32(cursor, big_endian), kind_count = read_u32(cursor, big_endian);
    if (cursor->failed || size > left)
        return error_set(err, "value profile: truncated: found %zu bytes, expected %u", left, MAX(size, HEADER_SIZE));
    if (size < HEADER_SIZE || size % 8 != 0 || kind_count > VALUE_KIND_COUNT)
        return error_set(err, "value profile: a size of %u bytes with %u kinds is not valid", size, kind_count);

    Cursor body = cursor_over(cursor_bytes(cursor, size - HEADER_SIZE));
    EncodedKind kinds[VALUE_KIND_COUNT] = {0};
    for (uint32_t i = 0; i < kind_count; i++)
        if (!locate_kind(&body, big_endian, kinds, err))
            return false;
    for (int kind = 0; kind < VALUE_KIND_COUNT; kind++)
        record->site_count[kind] = kinds[kind].site_count;
    ValueSite *site = record->sites = ARENA_ARRAY(arena, ValueSite, record_total_sites(record));
    for (int kind = 0; kind < VALUE_KIND_COUNT; kind++)
        if (kinds[kind].site_count)
            site = decode_kind(&kinds[kind], big_endian, arena, site);
    return true;
}

bool value_data_read(Cursor *cursor, bool big_endian, Arena *arena, InstrRecord *record, Error *err)
{
    /* Most functions have no sites: the size is that of the header, and there are no kinds. */
    bool is_empty = !big_endian && cursor_left(cursor) >= HEADER_SIZE && load_le64(cursor->at) == HEADER_SIZE;
    cursor->at += is_empty ? HEADER_SIZE : 0;
    return is_empty || read_sites(cursor, big_endian, arena, record, err);
}

size_t value_sites_size(const InstrRecord *record)
{
    size_t size = 0;
    for (int kind = 0; kind < VALUE_KIND_COUNT; kind++)
        if (record->site_count[kind])
            size += HEADER_SIZE + padded_to_word(record->site_count[kind]);
    for (size_t i = 0, count = record_total_sites(record); i < count; i++)
        size += (size_t)record->sites[i].count * PAIR_SIZE;
    return size;
}

static char *put_kind(char *at, ValueKind kind, const ValueSite *sites, uint32_t site_count)
{
    store_le32(at, kind);
    store_le32(at + sizeof(uint32_t), site_count);
    char *sizes = at + HEADER_SIZE;
    at = sizes + padded_to_word(site_count);
    store_le64(at - sizeof(uint64_t), 0);
    for (uint32_t i = 0; i < site_count; i++) {
        sizes[i] = (char)sites[i].count;
        for (uint32_t v = 0; v < sites[i].count; v++, at += PAIR_SIZE) {
            store_le64(at, sites[i].values[v].value);
            store_le64(at + sizeof(uint64_t), sites[i].values[v].count);
        }
    }
    return at;
}

char *value_sites_put(char *at, const InstrRecord *record)
{
    for (ValueKind kind = 0; kind < VALUE_KIND_COUNT; kind++)
        if (record->site_count[kind])
            at = put_kind(at, kind, record_sites(record, kind), record->site_count[kind]);
    return at;
}
