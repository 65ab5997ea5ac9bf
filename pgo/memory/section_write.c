/* section.c describes the format. */
#include "pgo/memory/section_write.h"

#include "pgo/memory/stack_tree.h"
#include "support/hash_blake3.h"

enum { WORD = sizeof(uint64_t), MOST_OFFSETS = 5 };

typedef struct {
    const MemorySum *sum;
    MemorySummary summary;
    Bytes *references; /* for each stack, how a record refers to it */
    DiskLayout records;
    Buffer stacks, tail; /* what precedes and follows the records */
    Arena arena;
} Writer;

/* Takes the next item from a cursor over a record's allocations. Returns its statistics. */
static Bytes next_allocation(const MemorySum *sum, Cursor *items, uint32_t *stack)
{
    *stack = cursor_u32(items);
    return cursor_bytes(items, sum->schema.size);
}

static MemorySummary summarize(const MemorySum *sum, Arena *arena)
{
    MemorySummary summary = {0};
    bool *is_seen = ARENA_ZEROED(arena, bool, sum->stacks.count);
    ARRAY_EACH (record, &sum->records) {
        for (Cursor items = cursor_over(buffer_view(&record->allocations)); cursor_left(&items);) {
            uint32_t stack;
            Bytes stats = next_allocation(sum, &items, &stack);
            if (!is_seen[stack])
                memory_summary_add(&summary, &sum->schema, stats.data);
            is_seen[stack] = true;
        }
    }
    return summary;
}

static void write_header(const Writer *writer, const uint64_t offsets[MOST_OFFSETS], Buffer *out)
{
    static const uint8_t offset_counts[MEMORY_NEWEST_VERSION + 1] = {3, 3, 5, 3, 4};
    if (writer->sum->version >= MEMORY_SINCE_VERSION_WORD)
        buffer_le64(out, writer->sum->version);
    for (size_t i = 0; i < offset_counts[writer->sum->version]; i++)
        buffer_le64(out, offsets[i]);
    if (writer->sum->version >= MEMORY_SINCE_CALLEES) {
        const MemorySummary *s = &writer->summary;
        const uint64_t fields[] = {s->contexts,     s->cold_contexts,    s->hot_contexts,
                                   s->largest_cold, s->largest_not_cold, s->largest_hot};
        buffer_le32(out, COUNT_OF(fields));
        for (size_t i = 0; i < COUNT_OF(fields); i++)
            buffer_le64(out, fields[i]);
    }
    const Schema *schema = &writer->sum->schema;
    buffer_le64(out, (uint64_t)__builtin_popcount(schema->present));
    for (Stat stat = 0; stat < STAT_COUNT; stat++)
        if (schema->width[stat])
            buffer_le64(out, stat + 1);
}

static bool plan_records(Writer *writer, uint64_t start, Error *err)
{
    const MemorySum *sum = writer->sum;
    size_t reference_size = writer->sum->version >= MEMORY_SINCE_STACK_TREE ? sizeof(uint32_t) : WORD;
    DiskEntry *entries = ARENA_ARRAY(&writer->arena, DiskEntry, sum->records.count);
    for (uint32_t i = 0; i < sum->records.count; i++) {
        const SummedRecord *record = &sum->records.items[i];
        uint64_t size = 2 * WORD + record->allocation_count * (reference_size + sum->schema.size);
        size += writer->sum->version < MEMORY_SINCE_STACK_TABLE ? record->allocation_frames * WORD : 0;
        ARRAY_EACH (site, &record->call_sites)
            size += writer->references[site->stack].size +
                    (writer->sum->version >= MEMORY_SINCE_CALLEES ? (1 + site->callees.count) * WORD : 0);
        entries[i] = (DiskEntry){record->guid, size, i};
    }
    return disk_layout_plan(&writer->records, entries, sum->records.count, true, start, &writer->arena, err);
}

/* Appends a table to the tail, and sets the offsets of its chains and buckets. */
static bool write_table(Writer *writer, const DiskEntry *entries, const Bytes *values, size_t count, bool has_key_sizes,
                        uint64_t offsets[2], Error *err)
{
    DiskLayout layout;
    if (!disk_layout_plan(&layout, entries, count, has_key_sizes, writer->records.end + writer->tail.size,
                          &writer->arena, err))
        return false;
    for (size_t i = 0; i < count; i++) {
        disk_layout_write_key(&layout, i, &writer->tail);
        buffer_bytes(&writer->tail, values[layout.entries[i].item]);
    }
    disk_layout_write_buckets(&layout, &writer->tail);
    offsets[0] = layout.start;
    offsets[1] = layout.buckets_start;
    return true;
}

static bool write_frame_table(Writer *writer, const FrameNumbers *numbers, uint64_t offsets[2], Error *err)
{
    size_t count = numbers->frames.count;
    DiskEntry *entries = ARENA_ARRAY(&writer->arena, DiskEntry, count);
    Bytes *values = ARENA_ARRAY(&writer->arena, Bytes, count);
    for (uint32_t i = 0; i < count; i++) {
        entries[i] = (DiskEntry){numbers->frames.items[i].id, STORED_FRAME_SIZE, i};
        values[i] = bytes_make(numbers->frames.items[i].stored, STORED_FRAME_SIZE);
    }
    return write_table(writer, entries, values, count, true, offsets, err);
}

/* Up to version 2. */
static bool plan_tables(Writer *writer, const FrameNumbers *numbers, uint64_t start, uint64_t *offsets, Error *err)
{
    bool has_stack_table = writer->sum->version >= MEMORY_SINCE_STACK_TABLE;
    size_t count = writer->sum->stacks.count;
    DiskEntry *entries = ARENA_ARRAY(&writer->arena, DiskEntry, count);
    Bytes *lists = ARENA_ARRAY(&writer->arena, Bytes, count);
    for (uint32_t s = 0; s < count; s++) {
        /* The ids of the frames follow their number, or the key under which they are in the table. */
        size_t length = writer->sum->stacks.items[s].length;
        char *words = arena_alloc(&writer->arena, (1 + length) * WORD);
        for (size_t i = 0; i < length; i++)
            store_le64(words + (1 + i) * WORD, numbers->frames.items[numbers->frames_of_stack[s][i]].id);
        lists[s] = bytes_make(words + WORD, length * WORD);
        entries[s] = (DiskEntry){has_stack_table ? hash_blake3(lists[s]) : length, lists[s].size, s};
        store_le64(words, entries[s].key);
        writer->references[s] = bytes_make(words, has_stack_table ? WORD : WORD + lists[s].size);
    }
    if (!plan_records(writer, start, err))
        return false;
    offsets[0] = writer->records.buckets_start;
    return write_frame_table(writer, numbers, offsets + 1, err) &&
           (!has_stack_table || write_table(writer, entries, lists, count, false, offsets + 3, err));
}

static bool plan_arrays(Writer *writer, const FrameNumbers *numbers, uint64_t start, uint64_t *offsets, Error *err)
{
    const MemorySum *sum = writer->sum;
    uint32_t *positions = stack_tree_write(sum, numbers, &writer->stacks, &writer->arena);
    for (size_t s = 0; s < sum->stacks.count; s++) {
        positions[s] = htole32(positions[s]);
        writer->references[s] = bytes_make(&positions[s], sizeof *positions);
    }
    offsets[0] = start + numbers->frames.count * STORED_FRAME_SIZE;
    offsets[1] = start + writer->stacks.size;
    if (!plan_records(writer, offsets[1], err))
        return false;
    offsets[2] = writer->records.buckets_start;
    if (writer->sum->version >= MEMORY_SINCE_CALLEES && data_profile_size(&sum->data.total)) {
        offsets[3] = writer->records.end;
        data_profile_write(&sum->data.total, &writer->tail);
    }
    return true;
}

static void write_allocations(const Writer *writer, const SummedRecord *record, Buffer *out)
{
    buffer_le64(out, record->allocation_count);
    for (Cursor items = cursor_over(buffer_view(&record->allocations)); cursor_left(&items);) {
        uint32_t stack;
        Bytes stats = next_allocation(writer->sum, &items, &stack);
        buffer_bytes(out, writer->references[stack]);
        buffer_bytes(out, stats);
    }
}

static void write_call_sites(const Writer *writer, const SummedRecord *record, Buffer *out)
{
    buffer_le64(out, record->call_sites.count);
    ARRAY_EACH (site, &record->call_sites) {
        buffer_bytes(out, writer->references[site->stack]);
        if (writer->sum->version < MEMORY_SINCE_CALLEES)
            continue;
        buffer_le64(out, site->callees.count);
        ARRAY_EACH (callee, &site->callees)
            buffer_le64(out, *callee);
    }
}

static void write_records(const Writer *writer, Buffer *out)
{
    for (size_t i = 0; i < writer->records.entry_count; i++) {
        const SummedRecord *record = &writer->sum->records.items[writer->records.entries[i].item];
        disk_layout_write_key(&writer->records, i, out);
        write_allocations(writer, record, out);
        write_call_sites(writer, record, out);
    }
    disk_layout_write_buckets(&writer->records, out);
}

bool memory_section_write(const MemorySum *sum, uint64_t offset, Buffer *out, Error *err)
{
    Writer writer = {sum};
    writer.summary = summarize(sum, &writer.arena);
    writer.references = ARENA_ARRAY(&writer.arena, Bytes, sum->stacks.count);
    FrameNumbers numbers = frame_numbers_assign(sum, &writer.arena);
    uint64_t offsets[MOST_OFFSETS] = {0};
    size_t old_size = out->size;
    write_header(&writer, offsets, out);
    uint64_t start = offset + out->size - old_size;
    bool ok =
        (sum->version < MEMORY_SINCE_STACK_TREE ? plan_tables : plan_arrays)(&writer, &numbers, start, offsets, err);
    if (ok) {
        out->size = old_size;
        buffer_reserve(out, writer.records.end + writer.tail.size - offset);
        write_header(&writer, offsets, out);
        buffer_bytes(out, buffer_view(&writer.stacks));
        write_records(&writer, out);
        buffer_bytes(out, buffer_view(&writer.tail));
    }
    buffer_free(&writer.stacks);
    buffer_free(&writer.tail);
    arena_free(&writer.arena);
    return ok || error_prefix(err, "memory profile");
}
