/* section.c describes the format. */
#include "pgo/memory/section_write.h"

#include "pgo/memory/stack_tree.h"
#include "support/hash_blake3.h"

enum { WORD = sizeof(uint64_t), MOST_OFFSETS = 5, BYTES_PER_WRITE = 64 * 1024 };

static void write_header(const MemorySectionWriter *writer, const uint64_t offsets[MOST_OFFSETS], Buffer *out)
{
    static const uint8_t offset_counts[MEMORY_NEWEST_VERSION + 1] = {3, 3, 5, 3, 4};
    if (writer->sum->version >= MEMORY_SINCE_VERSION_WORD)
        buffer_le64(out, writer->sum->version);
    for (size_t i = 0; i < offset_counts[writer->sum->version]; i++)
        buffer_le64(out, offsets[i]);
    if (writer->sum->version >= MEMORY_SINCE_CALLEES) {
        const MemorySummary *s = &writer->sum->summary;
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

static bool plan_records(MemorySectionWriter *writer, uint64_t start, Error *err)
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
static bool write_table(MemorySectionWriter *writer, const DiskEntry *entries, const Bytes *values, size_t count,
                        bool has_key_sizes, uint64_t offsets[2], Error *err)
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

static bool write_frame_table(MemorySectionWriter *writer, const FrameNumbers *numbers, uint64_t offsets[2], Error *err)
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
static bool plan_tables(MemorySectionWriter *writer, const FrameNumbers *numbers, uint64_t start, uint64_t *offsets,
                        Error *err)
{
    bool has_stack_table = writer->sum->version >= MEMORY_SINCE_STACK_TABLE;
    size_t count = writer->sum->stacks.count;
    DiskEntry *entries = ARENA_ARRAY(&writer->arena, DiskEntry, count);
    Bytes *lists = ARENA_ARRAY(&writer->arena, Bytes, count);
    for (uint32_t s = 0; s < count; s++) {
        /* The ids of the frames follow their number, or the key under which they are in the table. */
        size_t length = writer->sum->stacks.items[s].stack.length;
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

static bool plan_arrays(MemorySectionWriter *writer, const FrameNumbers *numbers, uint64_t start, uint64_t *offsets,
                        Error *err)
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

bool memory_section_plan(MemorySectionWriter *writer, const MemorySum *sum, uint64_t offset, Error *err)
{
    *writer = (MemorySectionWriter){.sum = sum};
    writer->references = ARENA_ARRAY(&writer->arena, Bytes, sum->stacks.count);
    FrameNumbers numbers = frame_numbers_assign(sum, &writer->arena);
    uint64_t offsets[MOST_OFFSETS] = {0};
    write_header(writer, offsets, &writer->header);
    uint64_t start = offset + writer->header.size;
    if (!(sum->version < MEMORY_SINCE_STACK_TREE ? plan_tables : plan_arrays)(writer, &numbers, start, offsets, err))
        return error_prefix(err, "memory profile");
    writer->header.size = 0;
    write_header(writer, offsets, &writer->header);
    writer->size = writer->records.end + writer->tail.size - offset;
    return true;
}

typedef struct {
    const MemorySectionWriter *writer;
    Output *output;
    Buffer pending;
} Stream;

static void write_allocations(void *context, Bytes items)
{
    Stream *stream = context;
    size_t stats_size = stream->writer->sum->schema.size;
    for (Cursor cursor = cursor_over(items); cursor_left(&cursor);) {
        buffer_bytes(&stream->pending, stream->writer->references[cursor_u32(&cursor)]);
        buffer_bytes(&stream->pending, cursor_bytes(&cursor, stats_size));
        if (stream->pending.size >= BYTES_PER_WRITE) {
            output_write(stream->output, buffer_view(&stream->pending));
            stream->pending.size = 0;
        }
    }
}

static void write_call_sites(const MemorySectionWriter *writer, const SummedRecord *record, Buffer *out)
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

bool memory_section_write(const MemorySectionWriter *writer, Output *output, Error *err)
{
    if (!writer->sum)
        return true;
    output_write(output, buffer_view(&writer->header));
    output_write(output, buffer_view(&writer->stacks));
    Stream stream = {writer, output};
    bool ok = true;
    for (size_t i = 0; ok && i < writer->records.entry_count; i++) {
        uint32_t number = writer->records.entries[i].item;
        const SummedRecord *record = &writer->sum->records.items[number];
        disk_layout_write_key(&writer->records, i, &stream.pending);
        buffer_le64(&stream.pending, record->allocation_count);
        ok = spool_visit(&writer->sum->allocations, number, write_allocations, &stream, err);
        write_call_sites(writer, record, &stream.pending);
    }
    disk_layout_write_buckets(&writer->records, &stream.pending);
    output_write(output, buffer_view(&stream.pending));
    output_write(output, buffer_view(&writer->tail));
    buffer_free(&stream.pending);
    return ok;
}

void memory_section_writer_free(MemorySectionWriter *writer)
{
    buffer_free(&writer->header);
    buffer_free(&writer->stacks);
    buffer_free(&writer->tail);
    arena_free(&writer->arena);
}
