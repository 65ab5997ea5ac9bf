/* A raw file holds one or more dumps of a process. Each has a header with its size and the offsets of three lists:
 * the executable segments, the statistics for each stack id, and the addresses of each stack id. */
#include "pgo/memory/readers.h"

#include <inttypes.h>

enum {
    OLDEST_VERSION = 3, /* of LLVM 17 */
    SINCE_HISTOGRAMS = 4,
    SINCE_SHORT_HISTOGRAMS = 5,
    NEWEST_VERSION = 5,
};

enum { WORD = sizeof(uint64_t), HEADER_SIZE = 6 * WORD, BUILD_ID_SPACE = 32 };

typedef struct {
    uint64_t stack_id;
    char *stats;
    uint64_t *histogram;
    U32Array addresses; /* their positions in the reader's list */
} Context;

typedef struct {
    MemoryProfile *memory;
    Arena *arena, scratch;
    ARRAY(Context) contexts;
    IntMap context_numbers;
    IntMap stacks; /* by id: the Bytes of its addresses */

    U64Array addresses;
    CallStack *calls; /* at each address */
    IntMap record_numbers;
} Reader;

static void read_segments(Reader *r, Cursor *cursor)
{
    r->memory->segments.count = 0;
    for (uint64_t left = cursor_u64(cursor); left > 0 && !cursor->failed; left--) {
        uint64_t start = cursor_u64(cursor), end = cursor_u64(cursor), bias = cursor_u64(cursor);
        uint64_t id_size = cursor_u64(cursor);
        cursor->failed |= id_size > BUILD_ID_SPACE;
        ARRAY_PUSH(r->arena, &r->memory->segments,
                   (Segment){start, end, bias, bytes_first(cursor_bytes(cursor, BUILD_ID_SPACE), id_size)});
    }
}

static uint64_t *read_histogram(Reader *r, Cursor *cursor, uint64_t length)
{
    enum { MANTISSA_BITS = 12 };
    size_t size = r->memory->raw_version >= SINCE_SHORT_HISTOGRAMS ? sizeof(uint16_t) : WORD;
    const uint8_t *stored = cursor_take(cursor, length, size);
    uint64_t *counts = stored && length ? ARENA_ARRAY(r->arena, uint64_t, length) : NULL;
    for (size_t i = 0; counts && i < length; i++, stored += size) {
        uint64_t count = size == WORD ? load_le64(stored) : load_le16(stored);
        counts[i] = size == WORD ? count : count % (1 << MANTISSA_BITS) << (count >> MANTISSA_BITS);
    }
    return counts;
}

static void combine(const Schema *schema, Context *sum, const Context *later)
{
    uint64_t length = stat_get(schema, sum->stats, STAT_HISTOGRAM_SIZE);
    uint64_t later_length = stat_get(schema, later->stats, STAT_HISTOGRAM_SIZE);
    const uint64_t *shorter = length < later_length ? sum->histogram : later->histogram;
    sum->histogram = length < later_length ? later->histogram : sum->histogram;
    for (size_t i = 0; i < MIN(length, later_length); i++)
        sum->histogram[i] += shorter[i];
    stats_add_period(schema, sum->stats, later->stats);
}

static void read_contexts(Reader *r, Cursor *cursor)
{
    const Schema *schema = &r->memory->schema;
    size_t stored_size =
        r->memory->raw_version >= SINCE_HISTOGRAMS ? schema->size : schema->offset[STAT_HISTOGRAM_SIZE];
    for (uint64_t left = cursor_u64(cursor); left > 0; left--) {
        Context context = {cursor_u64(cursor), arena_zeroed(r->arena, schema->size)};
        const uint8_t *stored = cursor_take(cursor, stored_size, 1);
        if (!stored)
            return;
        memcpy(context.stats, stored, stored_size);
        stat_set(schema, context.stats, STAT_HISTOGRAM_ADDRESS, 0);
        context.histogram = read_histogram(r, cursor, stat_get(schema, context.stats, STAT_HISTOGRAM_SIZE));
        if (cursor->failed)
            return;
        bool is_new;
        MapValue *number = int_map_put(&r->scratch, &r->context_numbers, context.stack_id, &is_new);
        if (is_new) {
            number->number = r->contexts.count;
            ARRAY_PUSH(&r->scratch, &r->contexts, context);
        } else {
            combine(schema, &r->contexts.items[number->number], &context);
        }
    }
}

static void read_stacks(Reader *r, Cursor *cursor)
{
    for (uint64_t left = cursor_u64(cursor); left > 0 && !cursor->failed; left--) {
        uint64_t id = cursor_u64(cursor), length = cursor_u64(cursor);
        const uint8_t *first = cursor_take(cursor, length, WORD);
        Bytes addresses = bytes_make(first, first ? length * WORD : 0);
        MapValue *known = int_map_put(&r->scratch, &r->stacks, id, NULL);
        if (known->pointer)
            cursor->failed |= !bytes_equal(*(const Bytes *)known->pointer, addresses);
        else
            known->pointer = ARENA_COPY(&r->scratch, Bytes, &addresses, 1);
    }
}

/* Moves `rest` past the dump. */
static bool read_dump(Reader *r, Bytes *rest, Error *err)
{
    static const struct {
        void (*read)(Reader *, Cursor *);
        const char *title;
    } lists[] = {{read_segments, "segments"}, {read_contexts, "allocations"}, {read_stacks, "call stacks"}};
    if (instr_format_of(*rest) != INSTR_FORMAT_RAW_MEMORY)
        return error_set(err, "header: the last %zu bytes are not another memory profile", rest->size);
    Cursor header = cursor_over(bytes_after(*rest, WORD));
    uint64_t version = cursor_u64(&header), size = cursor_u64(&header);
    if (!header.failed && (version < OLDEST_VERSION || version > NEWEST_VERSION))
        return error_set(err,
                         "raw memory profile version %" PRIu64 " is not supported; this program reads %d to %d, "
                         "which LLVM writes since 17",
                         version, OLDEST_VERSION, NEWEST_VERSION);
    if (size < HEADER_SIZE || size > rest->size)
        return error_set(err, "header: truncated or damaged: found %zu bytes, expected at least %" PRIu64, rest->size,
                         MAX(size, HEADER_SIZE));
    r->memory->raw_version = (uint32_t)version;
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        uint64_t offset = cursor_u64(&header);
        Cursor cursor = cursor_over(bytes_after(bytes_first(*rest, size), offset));
        lists[i].read(r, &cursor);
        if (cursor.failed)
            return error_set(err, "%s: the list at offset %" PRIu64 " is damaged", lists[i].title, offset);
    }
    *rest = bytes_after(*rest, size);
    return true;
}

/* Lists the distinct addresses. */
static bool number_addresses(Reader *r, Error *err)
{
    IntMap numbers = {0};
    ARRAY_EACH (context, &r->contexts) {
        const MapValue *found = int_map_find(&r->stacks, context->stack_id);
        if (!found)
            return error_set(err, "call stacks: none has the id %" PRIu64, context->stack_id);
        Cursor cursor = cursor_over(*(const Bytes *)found->pointer);
        ARRAY_RESERVE(&r->scratch, &context->addresses, cursor_left(&cursor) / WORD);
        while (cursor_left(&cursor)) {
            bool is_new;
            uint64_t address = cursor_u64(&cursor);
            MapValue *number = int_map_put(&r->scratch, &numbers, address, &is_new);
            if (is_new) {
                number->number = r->addresses.count;
                ARRAY_PUSH(&r->scratch, &r->addresses, address);
            }
            ARRAY_PUSH(&r->scratch, &context->addresses, (uint32_t)number->number);
        }
    }
    r->calls = ARENA_ZEROED(&r->scratch, CallStack, r->addresses.count);
    return true;
}

static MemoryRecord *record_of(Reader *r, uint64_t guid)
{
    bool is_new;
    MapValue *number = int_map_put(&r->scratch, &r->record_numbers, guid, &is_new);
    if (is_new) {
        number->number = r->memory->records.count;
        ARRAY_PUSH(r->arena, &r->memory->records, (MemoryRecord){guid});
    }
    return &r->memory->records.items[number->number];
}

static bool add_allocation(Reader *r, const Context *context, Error *err)
{
    size_t length = 0;
    ARRAY_EACH (address, &context->addresses)
        length += r->calls[*address].length;
    if (length > LONGEST_CALL_STACK)
        return error_set(err, "call stacks: one has %zu frames, and the limit is %d", length, LONGEST_CALL_STACK);
    Frame *frames = ARENA_ARRAY(r->arena, Frame, length), *end = frames;
    ARRAY_EACH (address, &context->addresses)
        for (size_t i = 0; i < r->calls[*address].length; i++)
            *end++ = r->calls[*address].frames[i];
    Allocation allocation = {{frames, length}, context->stats, context->histogram};
    for (size_t i = 0; i < length && (i == 0 || frames[i - 1].is_inline); i++) {
        MemoryRecord *record = record_of(r, frames[i].function);
        ARRAY_PUSH(r->arena, &record->allocations, allocation);
    }
    r->memory->raw_stack_count += length > 0;
    return true;
}

/* An address is a call site of each function that has a frame there, but for the frame that allocates. */
static void add_call_sites(Reader *r)
{
    IntMap added = {0};
    bool *is_done = ARENA_ZEROED(&r->scratch, bool, r->addresses.count);
    ARRAY_EACH (context, &r->contexts) {
        size_t first = 1;
        ARRAY_EACH (address, &context->addresses) {
            CallStack calls = r->calls[*address];
            for (size_t i = first; i < calls.length && !is_done[*address]; i++) {
                MemoryRecord *record = record_of(r, calls.frames[i].function);
                if (int_set_add(&r->scratch, &added, (uint64_t)(record - r->memory->records.items) << 32 | *address))
                    ARRAY_PUSH(r->arena, &record->call_sites, (MemoryCallSite){calls});
            }
            is_done[*address] |= first == 0;
            first = calls.length ? 0 : first;
        }
    }
}

static bool read_file(Reader *r, Bytes rest, Binaries *binaries, Error *err)
{
    while (rest.size)
        if (!read_dump(r, &rest, err))
            return false;
    if (!binaries)
        return error_set(err, "a raw memory profile needs its program; merge it first: pgo-profdata merge FILE "
                              "--profiled-binary=PROGRAM -o FILE.profdata");
    if (!number_addresses(r, err) ||
        !binaries->find_calls(binaries, &r->memory->segments, &r->addresses, r->calls, err))
        return false;
    ARRAY_EACH (context, &r->contexts)
        if (!add_allocation(r, context, err))
            return false;
    add_call_sites(r);
    return r->memory->raw_stack_count || !r->contexts.count ||
           error_set(err, "the debug info covers none of its call stacks; build the program with -gmlt "
                          "-fdebug-info-for-profiling -fno-omit-frame-pointer");
}

bool memory_raw_read(InstrProfile *profile, Binaries *binaries, Error *err)
{
    Reader reader = {memory_profile_start(profile, schema_of(STATS_ALL)), &profile->arena};
    bool ok = read_file(&reader, profile->input.contents, binaries, err);
    Release release = release_traits(OLDEST_RELEASE);
    while (!(reader.memory->raw_version >= SINCE_SHORT_HISTOGRAMS ? release.short_memory_histograms
                                                                  : release.memory_profiles))
        release = release_traits(release.number + 1);
    profile->origin.release = release.number;
    arena_free(&reader.scratch);
    return ok;
}
