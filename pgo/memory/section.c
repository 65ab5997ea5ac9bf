/* The section starts with its version (unless that is 0), the file offsets of its parts, a summary (since version 4)
 * and the schema. Up to version 2, hash tables of records, frames and stacks follow. Later there are an array of
 * frames, the tree of stacks, the table of records and the data accesses.
 *
 * In the tree, a stack is its length and then the positions of its frames, in 32-bit words. A negative word says how
 * far ahead the rest of the stack is. */
#include "pgo/memory/section.h"

#include <inttypes.h>

/* Stacks share their frames in the file but not in memory. This bounds that memory, in frames per byte of the file. */
enum { FRAMES_PER_BYTE = 32 };

static bool read_schema(Cursor *cursor, Schema *schema, Error *err)
{
    for (uint64_t left = cursor_u64(cursor); left > 0 && !cursor->failed; left--) {
        uint64_t number = cursor_u64(cursor);
        if (number == 0 || number > STAT_COUNT || schema->width[number - 1])
            return error_set(err, "the schema has the unknown or repeated statistic %" PRIu64, number);
        schema_add(schema, (Stat)(number - 1));
    }
    return !cursor->failed || error_set(err, "the header is truncated");
}

static MemorySummary read_summary(Cursor *cursor)
{
    Cursor fields = cursor_over(cursor_bytes(cursor, cursor_u32(cursor) * sizeof(uint64_t)));
    uint64_t words[6];
    for (size_t i = 0; i < COUNT_OF(words); i++)
        words[i] = cursor_u64(&fields);
    return (MemorySummary){words[0], words[1], words[2], words[3], words[4], words[5]};
}

static bool open_tables(MemorySection *section, Bytes file, Cursor *cursor, Error *err)
{
    bool has_stacks = section->version >= MEMORY_SINCE_STACK_TABLE;
    uint64_t offsets[5] = {0};
    for (size_t i = 0; i < (has_stacks ? 5 : 3); i++)
        offsets[i] = cursor_u64(cursor);
    return read_schema(cursor, &section->schema, err) &&
           disk_table_open(&section->records, file, file.size - cursor_left(cursor), offsets[0], true, err) &&
           disk_table_open(&section->frame_table, file, offsets[1], offsets[2], true, err) &&
           (!has_stacks || disk_table_open(&section->stack_table, file, offsets[3], offsets[4], false, err));
}

static bool open_arrays(MemorySection *section, Bytes file, Cursor *cursor, Error *err)
{
    uint64_t stacks = cursor_u64(cursor), records = cursor_u64(cursor), buckets = cursor_u64(cursor), data = 0;
    if (section->version >= MEMORY_SINCE_CALLEES) {
        data = cursor_u64(cursor);
        section->summary = read_summary(cursor);
    }
    if (!read_schema(cursor, &section->schema, err))
        return false;
    uint64_t frames = file.size - cursor_left(cursor);
    if (frames > stacks || stacks > records || data >= file.size)
        return error_set(err, "the offsets in the header are out of order");
    section->frame_array = bytes_after(bytes_first(file, stacks), frames);
    section->stack_tree = bytes_after(bytes_first(file, records), stacks);
    section->data_accesses = bytes_after(file, data ? data : file.size);
    return disk_table_open(&section->records, file, records, buckets, true, err);
}

static bool open_section(MemorySection *section, Bytes file, uint64_t offset, Error *err)
{
    Cursor cursor = cursor_over(bytes_after(file, offset)), after_version = cursor;
    uint64_t first = cursor_u64(&after_version);
    /* Version 0 starts with an offset beyond its own. */
    if (first <= offset) {
        if (first == 0 || first > MEMORY_NEWEST_VERSION)
            return after_version.failed
                       ? error_set(err, "the header is truncated")
                       : error_set(err, "version %" PRIu64 " is not supported; this program reads 0 to %d", first,
                                   MEMORY_NEWEST_VERSION);
        section->version = (uint32_t)first;
        cursor = after_version;
    }
    return section->version < MEMORY_SINCE_STACK_TREE ? open_tables(section, file, &cursor, err)
                                                      : open_arrays(section, file, &cursor, err);
}

bool memory_section_open(MemorySection *section, Bytes file, uint64_t offset, Error *err)
{
    *section = (MemorySection){0};
    return open_section(section, file, offset, err) || error_prefix(err, "memory profile");
}

static Frame decode_frame(const char *stored)
{
    return (Frame){load_le64(stored), load_le32(stored + 8), load_le32(stored + 12), stored[16] != 0};
}

/* NULL if the length is not credible. */
static Frame *new_frames(MemoryLookup *lookup, uint64_t length)
{
    lookup->frames_read += length;
    if (length > LONGEST_CALL_STACK || lookup->frames_read > FRAMES_PER_BYTE * lookup->section->records.file.size)
        return NULL;
    return ARENA_ARRAY(lookup->arena, Frame, length);
}

static bool stack_from_ids(MemoryLookup *lookup, Bytes ids, CallStack *out)
{
    size_t length = ids.size / sizeof(uint64_t);
    Frame *frames = new_frames(lookup, length);
    for (size_t i = 0; frames && i < length; i++) {
        Bytes stored;
        if (!disk_table_find(&lookup->section->frame_table, load_le64(ids.data + i * sizeof(uint64_t)), &stored) ||
            stored.size != STORED_FRAME_SIZE)
            return false;
        frames[i] = decode_frame(stored.data);
    }
    *out = (CallStack){frames, length};
    return frames != NULL;
}

static bool stack_from_table(MemoryLookup *lookup, uint64_t id, CallStack *out)
{
    Bytes ids;
    return disk_table_find(&lookup->section->stack_table, id, &ids) && ids.data && stack_from_ids(lookup, ids, out);
}

static bool stack_from_tree(MemoryLookup *lookup, uint64_t position, CallStack *out)
{
    const MemorySection *section = lookup->section;
    Cursor cursor = cursor_over(bytes_after(section->stack_tree, position * sizeof(uint32_t)));
    uint32_t length = cursor_u32(&cursor);
    Frame *frames = new_frames(lookup, length);
    for (size_t i = 0; frames && i < length; i++) {
        uint32_t word = cursor_u32(&cursor);
        if (word > INT32_MAX) {
            cursor_take(&cursor, ~word, sizeof word);
            word = cursor_u32(&cursor);
        }
        if (word >= section->frame_array.size / STORED_FRAME_SIZE)
            return false;
        frames[i] = decode_frame(section->frame_array.data + (size_t)word * STORED_FRAME_SIZE);
    }
    *out = (CallStack){frames, length};
    return frames && !cursor.failed;
}

/* Damage fails the cursor. */
static CallStack read_stack(MemoryLookup *lookup, Cursor *cursor)
{
    CallStack stack = {0};
    if (lookup->section->version < MEMORY_SINCE_STACK_TABLE) {
        uint64_t length = cursor_u64(cursor);
        const uint8_t *ids = cursor_take(cursor, length, sizeof(uint64_t));
        cursor->failed = !ids || !stack_from_ids(lookup, bytes_make(ids, length * sizeof(uint64_t)), &stack);
        return stack;
    }
    bool has_tree = lookup->section->version >= MEMORY_SINCE_STACK_TREE;
    uint64_t id = has_tree ? cursor_u32(cursor) : cursor_u64(cursor);
    MapValue *known = int_map_put(lookup->arena, &lookup->stacks, id, NULL);
    if (known->pointer)
        return *(const CallStack *)known->pointer;
    if (has_tree ? stack_from_tree(lookup, id, &stack) : stack_from_table(lookup, id, &stack))
        known->pointer = ARENA_COPY(lookup->arena, CallStack, &stack, 1);
    else
        cursor->failed = true;
    return stack;
}

static bool decode_record(MemoryLookup *lookup, uint64_t guid, Bytes stored, MemoryRecord *record, Error *err)
{
    const MemorySection *section = lookup->section;
    Cursor cursor = cursor_over(stored);
    *record = (MemoryRecord){guid};
    uint64_t left = cursor_u64(&cursor);
    ARRAY_RESERVE(lookup->arena, &record->allocations, MIN(left, stored.size / sizeof(uint32_t)));
    for (; left > 0 && !cursor.failed; left--) {
        CallStack stack = read_stack(lookup, &cursor);
        ARRAY_PUSH(lookup->arena, &record->allocations,
                   (Allocation){stack, cursor_bytes(&cursor, section->schema.size).data});
    }
    for (left = cursor_u64(&cursor); left > 0 && !cursor.failed; left--) {
        MemoryCallSite site = {read_stack(lookup, &cursor)};
        uint64_t callees = section->version >= MEMORY_SINCE_CALLEES ? cursor_u64(&cursor) : 0;
        for (; callees > 0 && !cursor.failed; callees--)
            ARRAY_PUSH(lookup->arena, &site.callees, cursor_u64(&cursor));
        ARRAY_PUSH(lookup->arena, &record->call_sites, site);
    }
    return (!cursor.failed && cursor_left(&cursor) == 0) ||
           error_set(err, "memory profile: the record of function 0x%" PRIx64 ", or one of its call stacks, is damaged",
                     guid);
}

static bool table_is_damaged(Error *err)
{
    return error_set(err, "memory profile: the table of records is damaged");
}

bool memory_section_find(MemoryLookup *lookup, uint64_t guid, MemoryRecord *out, bool *found, Error *err)
{
    Bytes stored;
    *out = (MemoryRecord){guid};
    if (!disk_table_find(&lookup->section->records, guid, &stored))
        return table_is_damaged(err);
    *found = stored.data != NULL;
    return !*found || decode_record(lookup, guid, stored, out, err);
}

bool memory_section_records(MemoryLookup *lookup, MemoryRecordArray *out, Error *err)
{
    DiskWalk walk = disk_table_walk(&lookup->section->records);
    uint64_t guid;
    for (Bytes stored; disk_table_next(&walk, &guid, &stored);) {
        MemoryRecord record;
        if (!decode_record(lookup, guid, stored, &record, err))
            return false;
        ARRAY_PUSH(lookup->arena, out, record);
    }
    return !walk.cursor.failed || table_is_damaged(err);
}
