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
#include "support/search.h"

enum { WORD = sizeof(uint64_t), SUMMARY_FIELD_COUNT = 6, ENTRY_HEADER_SIZE = 3 * WORD };

typedef struct {
    const InstrProfile *profile;
    const Release *release;
    uint32_t version;
    IndexedTable table;
    Arena table_arena;
    Buffer buckets; /* the hash table as it is stored, at first with each bucket's size in place of its offset */
    Buffer summaries;
    const Output *output;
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

static inline uint64_t record_size(const InstrRecord *record, uint32_t version)
{
    uint64_t words = 2 + (uint64_t)record->counter_count;
    if (version >= INDEXED_SINCE_UNIFORMITY)
        words += packed_list_words(record->bitmap_size) + packed_list_words(uniform_bits(record).size);
    else if (version >= INDEXED_SINCE_BITMAPS)
        words += 1 + (uint64_t)record->bitmap_size;
    return words * WORD + value_data_size(record);
}

/* These write where there is room already, and return where they stop. */
static inline char *put_word(char *at, uint64_t word)
{
    store_le64(at, word);
    return at + WORD;
}

static inline char *put_words(char *at, const UnalignedU64 *words, size_t count)
{
    if (count)
        memcpy(at, words, count * WORD);
    for (size_t i = 0; BYTE_ORDER == BIG_ENDIAN && i < count; i++)
        store_le64(at + i * WORD, words[i]);
    return at + count * WORD;
}

static char *put_packed_list(char *at, Bytes bytes)
{
    at = put_word(at, bytes.size);
    if (bytes.size)
        at = mempcpy(at, bytes.data, bytes.size);
    return mempcpy(at, (const char[WORD]){0}, -bytes.size % WORD);
}

static inline char *put_record(char *at, const InstrRecord *record, uint32_t version)
{
    at = put_word(put_word(at, record->hash), record->counter_count);
    at = put_words(at, record->counters, record->counter_count);
    if (version >= INDEXED_SINCE_UNIFORMITY) {
        at =
            put_packed_list(put_packed_list(at, bytes_make(record->bitmap, record->bitmap_size)), uniform_bits(record));
    } else if (version >= INDEXED_SINCE_BITMAPS) {
        at = put_word(at, record->bitmap_size);
        for (uint32_t i = 0; i < record->bitmap_size; i++)
            at = put_word(at, record->bitmap[i]);
    }
    return value_data_put(at, record);
}

static void write_words(const uint64_t *words, size_t count, Buffer *out)
{
    put_words(buffer_extend(out, count * WORD), words, count);
}

/* A bucket is a count of entries and those entries: the name's hash, the sizes of the name and of its records, and
 * both. */
static void write_bucket(const Writer *writer, size_t bucket, Buffer *out)
{
    const IndexedTable *table = &writer->table;
    const InstrRecord *records = table->records->items;
    const uint32_t *link = table->chains + table->bucket_starts[bucket],
                   *end = table->chains + table->bucket_starts[bucket + 1];
    if (end - link > 1)
        indexed_table_order_bucket(table, bucket, writer->release);
    size_t start = out->size;
    uint16_t count = 0;
    for (buffer_extend(out, sizeof count); link < end; count++) {
        const InstrRecord *first = &records[*link];
        const uint32_t *next_name = link;
        size_t size = 0;
        for (; next_name < end && records[*next_name].name_hash == first->name_hash; next_name++)
            size += record_size(&records[*next_name], writer->version);
        char *at = buffer_extend(out, ENTRY_HEADER_SIZE + first->name.size + size);
        at = put_word(put_word(put_word(at, first->name_hash), first->name.size), size);
        if (first->name.size)
            at = mempcpy(at, first->name.data, first->name.size);
        for (; link < next_name; link++)
            at = put_record(at, &records[*link], writer->version);
        assert(at == out->data + out->size);
    }
    count = htole16(count);
    memcpy(out->data + start, &count, sizeof count);
}

/* Those whose chains start from `first` to `end - 1`. Other threads are reordering the chains on either side. */
static void write_buckets(const void *context, size_t first, size_t end, Buffer *out)
{
    const Writer *writer = context;
    const IndexedTable *table = &writer->table;
    const InstrRecord *records = table->records->items;
    LOWER_BOUND(first_bucket, table->bucket_count, table->bucket_starts[first_bucket] < first);
    LOWER_BOUND(end_bucket, table->bucket_count, table->bucket_starts[end_bucket] < end);
    end = table->bucket_starts[end_bucket];
    for (size_t at = table->bucket_starts[first_bucket]; at < end;) {
        size_t bucket = table_bucket_of(table, &records[table->chains[at]]);
        for (; at < table->bucket_starts[bucket + 1]; at++)
            record_prefetch(&records[table->chains[MIN(at + 2 * RECORD_LOOKAHEAD, end - 1)]],
                            &records[table->chains[MIN(at + RECORD_LOOKAHEAD, end - 1)]]);
        write_bucket(writer, bucket, out);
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

static void measure_buckets(Writer *writer)
{
    const IndexedTable *table = &writer->table;
    size_t size = (table->bucket_count + 2) * WORD;
    char *words = memset(buffer_extend(&writer->buckets, size), 0, size);
    store_le64(words, table->bucket_count);
    store_le64(words + WORD, table->name_count);
    for (size_t i = 0; i < table->records->count; i++) {
        const InstrRecord *record = &table->records->items[i];
        prefetch(words + (table_bucket_of(table, record_ahead(table->records, record)) + 2) * WORD);
        char *word = words + (table_bucket_of(table, record) + 2) * WORD;
        uint64_t name_size = table->firsts[i] == i ? ENTRY_HEADER_SIZE + record->name.size : 0;
        store_le64(word, load_le64(word) + name_size + record_size(record, writer->version));
    }
}

/* These do not depend on each other. The longest come first. */
enum { PART_RANKS, PART_SUMMARIES, PART_ROOM, PART_SIZES, PART_CHAINS, PART_COUNT };

static void prepare_part(void *context, size_t part, uint32_t worker)
{
    (void)worker;
    Writer *writer = context;
    if (part == PART_RANKS) {
        indexed_table_rank_names(&writer->table);
    } else if (part == PART_ROOM) {
        output_make_room(writer->output);
    } else if (part == PART_SIZES) {
        measure_buckets(writer);
    } else if (part == PART_CHAINS) {
        indexed_table_fill_buckets(&writer->table);
    } else {
        write_summary(writer->profile, false, &writer->summaries);
        if (writer->profile->variant & VARIANT_CONTEXT_SENSITIVE)
            write_summary(writer->profile, true, &writer->summaries);
    }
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

static bool check_bucket(const IndexedTable *table, size_t bucket, Error *err)
{
    size_t names = 0;
    for (size_t i = table->bucket_starts[bucket]; i < table->bucket_starts[bucket + 1]; i++)
        names += table->firsts[table->chains[i]] == table->chains[i];
    return names <= UINT16_MAX ||
           error_set(err, "%zu names fall into one bucket, which holds at most %d", names, UINT16_MAX);
}

/* Turns the sizes in `buckets` into offsets. `offset` is where the records start, and afterwards where they end. */
static bool place_buckets(const IndexedTable *table, uint64_t *offset, const Buffer *buckets, Error *err)
{
    char *word = buckets->data + 2 * (size_t)WORD;
    uint64_t next = *offset;
    for (size_t bucket = 0; bucket < table->bucket_count; bucket++, word += WORD) {
        uint64_t size = load_le64(word), is_used = size != 0;
        if (size > UINT16_MAX && !check_bucket(table, bucket, err))
            return false;
        store_le64(word, is_used * next);
        next += is_used * sizeof(uint16_t) + size;
    }
    *offset = next;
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
    Writer writer = {profile, &options->release, options->release.indexed_version, .output = output};
    writer.table = indexed_table_create(&profile->records, &writer.table_arena);
    parallel_for(PART_COUNT, parallel_workers(options->threads, profile->records.count / RECORDS_PER_WORKER),
                 prepare_part, &writer);

    Buffer header = {0}, tail = writer.buckets;
    Offsets offsets = {0};
    write_header(&writer, &offsets, &header);
    uint64_t records_end = header.size;
    bool ok = place_buckets(&writer.table, &records_end, &tail, err);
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
        output_expect(output, offsets.table + tail.size);
        output_write(output, buffer_view(&header));
        output_write_items(output, profile->records.count, options->threads, write_buckets, &writer);
        output_write(output, bytes_make(padding, offsets.table - records_end));
        output_write(output, buffer_view(&tail));
    }
    buffer_free(&header);
    buffer_free(&tail);
    buffer_free(&writer.summaries);
    arena_free(&writer.table_arena);
    return ok;
}
