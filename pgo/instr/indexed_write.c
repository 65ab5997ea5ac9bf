/* The file is: header, summaries, records, hash table, memory profile, binary ids, vtable names, traces, shapes. Sizes
 * are worked out first, so that it can be written from start to end, to a pipe too. */
#include "pgo/instr/indexed.h"
#include "pgo/instr/indexed_table.h"
#include "pgo/instr/sections.h"
#include "pgo/instr/shapes.h"
#include "pgo/instr/uniformity.h"
#include "pgo/instr/value_data.h"
#include "pgo/instr/writers.h"
#include "pgo/memory/section_write.h"
#include "support/output_parallel.h"
#include "support/parallel.h"

enum { WORD = sizeof(uint64_t), SUMMARY_FIELD_COUNT = 6, RECORDS_PER_WORKER = 4096 };

typedef struct {
    const InstrProfile *profile;
    const Release *release;
    uint32_t version;
    IndexedTable table;
    Arena table_arena;
    Buffer summaries;
} Writer;

/* Offsets in the file. */
typedef struct {
    uint64_t table, memory, binary_ids, vtable_names, traces, shapes;
} Offsets;

static Bytes uniform_bits(const InstrRecord *record)
{
    return record->uniformity ? bytes_make(record->uniformity->bits, record->uniformity->size) : BYTES("");
}

static uint64_t packed_list_words(uint64_t bytes)
{
    return 1 + (bytes + WORD - 1) / WORD;
}

static uint64_t record_size(const InstrRecord *record, uint32_t version)
{
    uint64_t words = 2 + (uint64_t)record->counter_count;
    if (version >= INDEXED_SINCE_UNIFORMITY)
        words += packed_list_words(record->bitmap_size) + packed_list_words(uniform_bits(record).size);
    else if (version >= INDEXED_SINCE_BITMAPS)
        words += 1 + (uint64_t)record->bitmap_size;
    return words * WORD + value_data_size(record);
}

static void write_packed_list(Bytes bytes, Buffer *out)
{
    buffer_le64(out, bytes.size);
    buffer_bytes(out, bytes);
    buffer_repeat(out, 0, -bytes.size % WORD);
}

static void write_words(const uint64_t *words, size_t count, Buffer *out)
{
    char *at = buffer_extend(out, count * WORD);
    for (size_t i = 0; i < count; i++)
        store_le64(at + i * WORD, words[i]);
}

static void write_record(const InstrRecord *record, uint32_t version, Buffer *out)
{
    buffer_le64(out, record->hash);
    buffer_le64(out, record->counter_count);
    write_words(record->counters, record->counter_count, out);
    if (version >= INDEXED_SINCE_UNIFORMITY) {
        write_packed_list(bytes_make(record->bitmap, record->bitmap_size), out);
        write_packed_list(uniform_bits(record), out);
    } else if (version >= INDEXED_SINCE_BITMAPS) {
        buffer_le64(out, record->bitmap_size);
        for (uint32_t i = 0; i < record->bitmap_size; i++)
            buffer_le64(out, record->bitmap[i]);
    }
    value_data_write(record, out);
}

static void write_entries(const void *context, size_t first, size_t end, Buffer *out)
{
    const Writer *writer = context;
    const IndexedTable *table = &writer->table;
    for (size_t i = first; i < end; i++) {
        if (i + 2 * RECORD_LOOKAHEAD < end)
            record_prefetch(table->entries[i + 2 * RECORD_LOOKAHEAD].record,
                            table->entries[i + RECORD_LOOKAHEAD].record);
        const TableEntry *entry = &table->entries[i];
        size_t bucket = entry->name_hash & (table->bucket_count - 1);
        if (i == table_bucket_start(table, bucket)) {
            uint16_t length = htole16((uint16_t)(table->bucket_ends[bucket] - i));
            buffer_append(out, &length, sizeof length);
        }
        Bytes name = entry->record->name;
        const uint64_t header[3] = {entry->name_hash, name.size, entry->size - name.size - sizeof header};
        write_words(header, COUNT_OF(header), out);
        buffer_bytes(out, name);
        write_record(entry->record, writer->version, out);
        for (const InstrRecord **other = table->more_records + entry->others; *other; other++)
            write_record(*other, writer->version, out);
    }
}

static void write_summary(const InstrProfile *profile, bool context_sensitive, Buffer *out)
{
    Arena arena = {0};
    Summary s = instr_profile_summary(profile, context_sensitive, &arena);
    const uint64_t fields[] = {SUMMARY_FIELD_COUNT,  s.entry_count, s.num_functions,      s.num_counts,
                               s.max_function_count, s.max_count,   s.max_internal_count, s.total_count};
    write_words(fields, COUNT_OF(fields), out);
    for (size_t i = 0; i < s.entry_count; i++) {
        const uint64_t entry[] = {s.entries[i].cutoff, s.entries[i].min_count, s.entries[i].num_counts};
        write_words(entry, COUNT_OF(entry), out);
    }
    arena_free(&arena);
}

/* The table and the summaries do not depend on each other. */
static void prepare_part(void *context, size_t part, uint32_t worker)
{
    (void)worker;
    Writer *writer = context;
    if (part == 0) {
        writer->table =
            indexed_table_build(&writer->profile->records, writer->release, record_size, &writer->table_arena);
        return;
    }
    write_summary(writer->profile, false, &writer->summaries);
    if (writer->profile->variant & VARIANT_CONTEXT_SENSITIVE)
        write_summary(writer->profile, true, &writer->summaries);
}

static void write_header(const Writer *writer, const Offsets *offsets, Buffer *out)
{
    /* LLVM does not use the third word, and a 0 in the fourth means MD5. */
    const uint64_t first[] = {INDEXED_MAGIC, writer->version | writer->profile->variant, offsets->shapes, 0,
                              offsets->table};
    write_words(first, COUNT_OF(first), out);
    if (writer->version >= INDEXED_SINCE_MEMORY_PROFILE)
        buffer_le64(out, offsets->memory);
    if (writer->version >= INDEXED_SINCE_BINARY_IDS)
        buffer_le64(out, offsets->binary_ids);
    if (writer->version >= INDEXED_SINCE_TRACES)
        buffer_le64(out, offsets->traces);
    if (writer->version >= INDEXED_SINCE_VTABLES)
        buffer_le64(out, offsets->vtable_names);
    buffer_bytes(out, buffer_view(&writer->summaries));
}

/* `offset` is where the records start, and afterwards where they end. */
static bool write_buckets(const IndexedTable *table, uint64_t *offset, Buffer *out, Error *err)
{
    buffer_reserve(out, (table->bucket_count + 2) * WORD);
    buffer_le64(out, table->bucket_count);
    buffer_le64(out, table->entry_count);
    for (size_t bucket = 0, i = 0; bucket < table->bucket_count; bucket++) {
        size_t length = table->bucket_ends[bucket] - i;
        if (length > UINT16_MAX)
            return error_set(err, "%zu names fall into one bucket, which holds at most %d", length, UINT16_MAX);
        buffer_le64(out, length ? *offset : 0);
        *offset += length ? sizeof(uint16_t) : 0;
        for (; i < table->bucket_ends[bucket]; i++)
            *offset += table->entries[i].size;
    }
    return true;
}

/* Fills in the size that was left open at `start`, and pads the section. */
static void end_section(size_t start, Buffer *out)
{
    size_t size = out->size - start - WORD;
    store_le64(out->data + start, size);
    buffer_repeat(out, 0, -size % WORD);
}

/* `out` starts at the table. */
static void write_sections(const Writer *writer, Offsets *offsets, Buffer *out)
{
    const InstrProfile *profile = writer->profile;
    if (writer->version >= INDEXED_SINCE_BINARY_IDS) {
        offsets->binary_ids = offsets->table + out->size;
        buffer_extend(out, WORD);
        binary_ids_write(&profile->binary_ids, out);
        end_section(offsets->binary_ids - offsets->table, out);
    }
    if (writer->version >= INDEXED_SINCE_VTABLES) {
        offsets->vtable_names = offsets->table + out->size;
        buffer_extend(out, WORD);
        name_section_write(profile->vtable_names.items, profile->vtable_names.count, out);
        end_section(offsets->vtable_names - offsets->table, out);
    }
    if (!(profile->variant & VARIANT_TEMPORAL))
        return;
    offsets->traces = offsets->table + out->size;
    buffer_le64(out, profile->traces.count);
    buffer_le64(out, profile->traces_seen);
    ARRAY_EACH (trace, &profile->traces) {
        buffer_le64(out, trace->weight);
        buffer_le64(out, trace->length);
        write_words(trace->functions, trace->length, out);
    }
}

bool indexed_write(const InstrProfile *profile, const WriteOptions *options, Output *output, Error *err)
{
    Writer writer = {profile, &options->release, options->release.indexed_version};
    parallel_for(2, parallel_workers(options->threads, profile->records.count / RECORDS_PER_WORKER), prepare_part,
                 &writer);

    Buffer header = {0}, tail = {0};
    Offsets offsets = {0};
    write_header(&writer, &offsets, &header);
    uint64_t records_end = header.size;
    bool ok = write_buckets(&writer.table, &records_end, &tail, err);
    offsets.table = records_end + -records_end % WORD;
    if (ok && profile->memory_sum) {
        offsets.memory = offsets.table + tail.size;
        ok = memory_section_write(profile->memory_sum, offsets.memory, &tail, err);
    }
    if (ok) {
        static const char padding[WORD];
        write_sections(&writer, &offsets, &tail);
        if (profile->shapes.count) {
            offsets.shapes = offsets.table + tail.size;
            shapes_write(profile, options->threads, &tail);
        }
        header.size = 0;
        write_header(&writer, &offsets, &header);
        output_write(output, buffer_view(&header));
        output_write_items(output, writer.table.entry_count, options->threads, write_entries, &writer);
        output_write(output, bytes_make(padding, offsets.table - records_end));
        output_write(output, buffer_view(&tail));
    }
    buffer_free(&header);
    buffer_free(&tail);
    buffer_free(&writer.summaries);
    arena_free(&writer.table_arena);
    return ok;
}
