#include "pgo/instr/indexed.h"

#include "pgo/instr/format.h"
#include "pgo/instr/origin.h"
#include "pgo/instr/uniformity.h"
#include "pgo/instr/value_data.h"
#include "pgo/names.h"
#include "support/hash.h"
#include "support/saturate.h"

#include <inttypes.h>

static bool check_format(Bytes file, Error *err)
{
    switch (instr_format_of(file)) {
    case INSTR_FORMAT_INDEXED:
        return true;
    case INSTR_FORMAT_RAW:
        return error_set(err, "this is a raw profile; merge it first: pgo-profdata merge FILE -o FILE.profdata");
    case INSTR_FORMAT_TEXT:
        return error_set(err, "this is text, not an indexed profile; if it is a text profile, merge it first: "
                              "pgo-profdata merge FILE -o FILE.profdata");
    case INSTR_FORMAT_EMPTY:
        return error_set(err, "the profile is empty");
    case INSTR_FORMAT_RAW_MEMORY:
        return error_set(err, "this is a raw memory profile; merge it first: "
                              "pgo-profdata merge FILE --profiled-binary=PROGRAM -o FILE.profdata");
    case INSTR_FORMAT_UNKNOWN:
        break;
    }
    return error_set(err, "not an indexed instrumentation profile (bad magic)");
}

static bool read_summary(Cursor *cursor, SummaryKind kind, Arena *arena, Summary *summary)
{
    uint64_t field_count = cursor_u64(cursor), entry_count = cursor_u64(cursor);
    const uint8_t *first_field = cursor_take(cursor, field_count, sizeof(uint64_t));
    const uint8_t *entry = cursor_take(cursor, entry_count, 3 * sizeof(uint64_t));
    if (cursor->failed)
        return false;
    Cursor fields = cursor_over(bytes_make(first_field, field_count * sizeof(uint64_t)));
    summary->kind = kind;
    summary->num_functions = (uint32_t)cursor_u64(&fields);
    summary->num_counts = (uint32_t)cursor_u64(&fields);
    summary->max_function_count = cursor_u64(&fields);
    summary->max_count = cursor_u64(&fields);
    summary->max_internal_count = cursor_u64(&fields);
    summary->total_count = cursor_u64(&fields);
    SummaryEntry *entries = ARENA_ARRAY(arena, SummaryEntry, entry_count);
    for (size_t i = 0; i < entry_count; i++, entry += 3 * sizeof(uint64_t))
        entries[i] = (SummaryEntry){(uint32_t)load_le64(entry), load_le64(entry + 8), load_le64(entry + 16)};
    summary->entries = entries;
    summary->entry_count = entry_count;
    return true;
}

static bool read_summaries(IndexedProfile *profile, Cursor *cursor, Arena *arena)
{
    if (profile->version < INDEXED_SINCE_SUMMARY) {
        /* LLVM takes such a file to have an empty summary. */
        SummaryBuilder empty = {0};
        profile->summary = summary_finish(&empty, SUMMARY_INSTR, default_cutoffs, DEFAULT_CUTOFF_COUNT, arena);
        return true;
    }
    return read_summary(cursor, SUMMARY_INSTR, arena, &profile->summary) &&
           (!(profile->variant & VARIANT_CONTEXT_SENSITIVE) ||
            read_summary(cursor, SUMMARY_CS_INSTR, arena, &profile->cs_summary));
}

static bool read_table(IndexedProfile *profile, uint64_t offset, Error *err)
{
    size_t size = profile->file.size;
    if (offset < profile->records_start)
        return error_set(err, "header: the hash table's offset, %" PRIu64 ", points into the header", offset);
    Cursor cursor = cursor_over(bytes_after(profile->file, offset));
    profile->records_end = offset;
    profile->bucket_count = cursor_u64(&cursor);
    profile->name_count = cursor_u64(&cursor);
    profile->buckets = cursor_take(&cursor, profile->bucket_count, sizeof(uint64_t));
    if (cursor.failed)
        return error_set(err, "hash table: truncated or damaged: found %zu bytes, expected at least %" PRIu64, size,
                         saturating_add(offset, saturating_mul(saturating_add(profile->bucket_count, 2), 8)));
    if (__builtin_popcountll(profile->bucket_count) != 1)
        return error_set(err, "hash table: %" PRIu64 " buckets is not a power of two", profile->bucket_count);
    if (profile->name_count > (offset - profile->records_start) / (3 * sizeof(uint64_t)))
        return error_set(err, "hash table: %" PRIu64 " names do not fit in the file", profile->name_count);
    return true;
}

static uint64_t read_offset_since(Cursor *cursor, const IndexedProfile *profile, uint32_t first_version)
{
    return profile->version >= first_version ? cursor_u64(cursor) : 0;
}

bool indexed_open(IndexedProfile *profile, Bytes file, Arena *arena, Error *err)
{
    *profile = (IndexedProfile){.file = file};
    if (!check_format(file, err))
        return false;
    Cursor cursor = cursor_over(bytes_after(file, sizeof(uint64_t)));
    uint64_t version_word = cursor_u64(&cursor);
    profile->version = (uint32_t)version_word;
    profile->variant = version_word & VARIANT_MASK;
    if (!cursor.failed && (profile->version == 0 || profile->version > INDEXED_NEWEST_VERSION))
        return refuse_format_version("indexed", profile->version, 1, INDEXED_NEWEST_VERSION, err);
    uint64_t spare = cursor_u64(&cursor); /* the largest count, until there was a summary */
    profile->shapes_offset = profile->version >= INDEXED_SINCE_SUMMARY ? spare : 0;
    uint64_t hash_type = cursor_u64(&cursor), table_offset = cursor_u64(&cursor);
    profile->memory_offset = read_offset_since(&cursor, profile, INDEXED_SINCE_MEMORY_PROFILE);
    profile->binary_ids_offset = read_offset_since(&cursor, profile, INDEXED_SINCE_BINARY_IDS);
    profile->traces_offset = read_offset_since(&cursor, profile, INDEXED_SINCE_TRACES);
    profile->vtable_names_offset = read_offset_since(&cursor, profile, INDEXED_SINCE_VTABLES);
    if (cursor.failed)
        return error_set(err, "header: truncated: the file has only %zu bytes", file.size);
    if (hash_type != 0)
        return error_set(err, "header: unknown hash type %" PRIu64, hash_type);
    if (!read_summaries(profile, &cursor, arena))
        return error_set(err, "summary: truncated or damaged: it does not end within the file's %zu bytes", file.size);
    profile->records_start = file.size - cursor_left(&cursor);
    return read_table(profile, table_offset, err);
}

/* 0 if the bucket is empty. */
static uint64_t bucket_offset(const IndexedProfile *profile, uint64_t bucket)
{
    return load_le64(profile->buckets + bucket * sizeof(uint64_t));
}

/* The records from `offset` on. */
static Cursor records_from(const IndexedProfile *profile, uint64_t offset)
{
    Cursor cursor = cursor_over(bytes_after(bytes_first(profile->file, profile->records_end), offset));
    cursor.failed = offset < profile->records_start;
    return cursor;
}

static inline bool read_entry(const IndexedProfile *profile, Cursor *cursor, IndexedEntry *entry, Error *err)
{
    const char *start = (const char *)cursor->at;
    entry->name_hash = cursor_u64(cursor);
    uint64_t name_size = cursor_u64(cursor), data_size = cursor_u64(cursor);
    entry->name = cursor_bytes(cursor, name_size);
    entry->encoded_records = cursor_bytes(cursor, data_size);
    return !cursor->failed ||
           error_set(err, "records: the entry at offset %td overruns its section", start - profile->file.data);
}

/* A count of bytes, and then those bytes, `stride` apart and padded to a whole word. */
static inline Bytes take_byte_list(Cursor *cursor, size_t stride)
{
    uint64_t count = cursor_u64(cursor);
    cursor->failed |= count > UINT32_MAX;
    return bytes_make(cursor_take(cursor, (count * stride + 7) / sizeof(uint64_t), sizeof(uint64_t)), count);
}

static inline bool decode_record(uint32_t version, Cursor *cursor, bool leaves_counters, Arena *arena,
                                 InstrRecord *record, Error *err)
{
    record->hash = cursor_u64(cursor);
    uint64_t count = version >= INDEXED_SINCE_COUNTER_COUNT ? cursor_u64(cursor) : cursor_left(cursor) / 8;
    const uint8_t *counters = cursor_take(cursor, count, sizeof(uint64_t));
    size_t stride = version >= INDEXED_SINCE_UNIFORMITY ? 1 : sizeof(uint64_t);
    Bytes bitmap = version >= INDEXED_SINCE_BITMAPS ? take_byte_list(cursor, stride) : BYTES("");
    Bytes uniform_bits = version >= INDEXED_SINCE_UNIFORMITY ? take_byte_list(cursor, 1) : BYTES("");
    if (cursor->failed || count > UINT32_MAX)
        return error_set(err, "its counters overrun the record");
    record->uniformity = uniform_bits.size ? uniformity_from_bits(uniform_bits, arena) : NULL;
    record->counter_count = (uint32_t)count;
    record->counters = leaves_counters ? (UnalignedU64 *)counters : ARENA_COPY(arena, uint64_t, counters, count);
    for (size_t i = 0; BYTE_ORDER == BIG_ENDIAN && i < count; i++)
        record->counters[i] = le64toh(record->counters[i]);
    record->bitmap_size = (uint32_t)bitmap.size;
    record->bitmap = bitmap.size ? arena_alloc(arena, bitmap.size) : NULL;
    for (size_t i = 0; i < bitmap.size; i++)
        record->bitmap[i] = (uint8_t)bitmap.data[i * stride];
    return version < INDEXED_SINCE_VALUES || value_data_read(cursor, false, arena, record, err);
}

/* Appends the entry's records to `out`, which grows in `list_arena`. */
static inline bool decode_entry(const IndexedProfile *profile, const IndexedEntry *entry, bool leaves_counters,
                                Arena *arena, Arena *list_arena, InstrRecordArray *out, Error *err)
{
    Cursor cursor = cursor_over(entry->encoded_records);
    do {
        ARRAY_RESERVE(list_arena, out, out->count + 1);
        InstrRecord *record = &out->items[out->count];
        record_start(record, entry->name, entry->name_hash, 0);
        if (!decode_record(profile->version, &cursor, leaves_counters, arena, record, err))
            return error_prefix(err, "records: function '%.*s'", BYTES_ARG(bytes_first(entry->name, 1024)));
        out->count++;
    } while (cursor_left(&cursor));
    return true;
}

bool indexed_decode(const IndexedProfile *profile, const IndexedEntry *entry, Arena *arena, InstrRecordArray *out,
                    Error *err)
{
    return decode_entry(profile, entry, false, arena, arena, out, err);
}

static bool find_exactly(const IndexedProfile *profile, Bytes name, Arena *arena, InstrRecordArray *out, Error *err)
{
    *out = (InstrRecordArray){0};
    uint64_t name_hash = hash_md5(name);
    uint64_t offset = bucket_offset(profile, name_hash & (profile->bucket_count - 1));
    if (offset == 0)
        return true;
    Cursor cursor = records_from(profile, offset);
    uint16_t count = cursor_u16(&cursor);
    if (cursor.failed)
        return error_set(err, "hash table: a bucket's offset, %" PRIu64 ", is outside the records", offset);
    for (; count > 0; count--) {
        IndexedEntry entry;
        if (!read_entry(profile, &cursor, &entry, err))
            return false;
        if (entry.name_hash == name_hash && bytes_equal(entry.name, name))
            return indexed_decode(profile, &entry, arena, out, err);
    }
    return true;
}

bool indexed_use_remapper(IndexedProfile *profile, NameRemapper *remapper, char separator, Error *err)
{
    profile->remapper = remapper;
    profile->name_separator = separator;
    IndexedWalk walk = indexed_walk(profile);
    for (IndexedEntry entry; indexed_next(&walk, &entry, err);)
        remapper_add(remapper, profile_name_mangled_part(entry.name, separator));
    return !walk.failed;
}

/* `name` with its mangled part spelt as the profile spells it, or empty. */
static Bytes remapped_name(const IndexedProfile *profile, Bytes name, Arena *arena)
{
    Bytes mangled = profile_name_mangled_part(name, profile->name_separator), equivalent;
    if (!remapper_find(profile->remapper, mangled, &equivalent))
        return BYTES("");
    Bytes before = bytes_between(name.data, mangled.data), after = bytes_after(name, before.size + mangled.size);
    return arena_printf(arena, "%.*s%.*s%.*s", BYTES_ARG(before), BYTES_ARG(equivalent), BYTES_ARG(after));
}

bool indexed_find_all(const IndexedProfile *profile, Bytes name, Arena *arena, InstrRecordArray *out, Error *err)
{
    Bytes remapped = profile->remapper ? remapped_name(profile, name, arena) : BYTES("");
    if (remapped.size && !find_exactly(profile, remapped, arena, out, err))
        return false;
    return (remapped.size && out->count) || find_exactly(profile, name, arena, out, err);
}

static uint64_t counter_sum(const InstrRecord *record)
{
    uint64_t sum = 0;
    for (uint32_t i = 0; i < record->counter_count; i++)
        if (record->counters[i] != PSEUDO_COUNT_HOT)
            sum = saturating_add(sum, record->counters[i]);
    return sum;
}

LookupResult indexed_find(const IndexedProfile *profile, Bytes name, Bytes legacy_name, uint64_t hash, Arena *arena,
                          Lookup *out, Error *err)
{
    *out = (Lookup){0};
    if (!indexed_find_all(profile, name, arena, &out->same_name, err))
        return LOOKUP_DAMAGED;
    if (out->same_name.count == 0 && legacy_name.size && !bytes_equal(name, legacy_name) &&
        !indexed_find_all(profile, legacy_name, arena, &out->same_name, err))
        return LOOKUP_DAMAGED;
    LookupResult result = LOOKUP_MISSING;
    ARRAY_EACH (record, &out->same_name) {
        if (record->hash == hash) {
            out->record = record;
            return LOOKUP_FOUND;
        }
        if (((record->hash ^ hash) & HASH_CONTEXT_SENSITIVE) == 0) {
            out->mismatched_sum = MAX(out->mismatched_sum, counter_sum(record));
            result = LOOKUP_HASH_MISMATCH;
        }
    }
    return result;
}

IndexedWalk indexed_walk(const IndexedProfile *profile)
{
    return (IndexedWalk){profile, records_from(profile, profile->records_start), profile->name_count, UINT64_MAX};
}

IndexedWalk indexed_walk_from(const IndexedProfile *profile, uint64_t bucket)
{
    uint64_t offset = 0;
    for (; !offset && bucket < profile->bucket_count; bucket++)
        offset = bucket_offset(profile, bucket);
    IndexedWalk walk = indexed_walk(profile);
    walk.cursor = records_from(profile, offset);
    return walk;
}

bool indexed_next(IndexedWalk *walk, IndexedEntry *entry, Error *err)
{
    if (walk->names_left == 0 || walk->failed)
        return false;
    if (walk->left_in_bucket == 0 && indexed_walk_offset(walk) >= walk->stop)
        return false;
    if (walk->left_in_bucket == 0)
        walk->left_in_bucket = cursor_u16(&walk->cursor);
    walk->cursor.failed |= walk->left_in_bucket == 0;
    walk->left_in_bucket--;
    walk->names_left--;
    walk->failed = !read_entry(walk->profile, &walk->cursor, entry, err);
    return !walk->failed;
}

/* Each entry says where the next one starts, so without this every step would wait for memory. */
static inline void prefetch_entries(const uint8_t **loaded, const Cursor *cursor)
{
    enum { LINE = 64, DISTANCE = 2048 };
    const uint8_t *goal = cursor->at + MIN(cursor_left(cursor), (size_t)DISTANCE);
    for (; goal - *loaded >= LINE; *loaded += LINE)
        prefetch(*loaded);
}

__attribute__((flatten)) bool indexed_walk_batch(IndexedWalk *walk, Arena *arena, Arena *list_arena,
                                                 InstrRecordArray *out, Error *err)
{
    enum { BYTES_PER_BATCH = 128 << 10 };
    uint64_t batch_end = indexed_walk_offset(walk) + BYTES_PER_BATCH;
    const uint8_t *loaded = walk->cursor.at;
    IndexedEntry entry;
    while ((walk->left_in_bucket || indexed_walk_offset(walk) < batch_end) && indexed_next(walk, &entry, err)) {
        prefetch_entries(&loaded, &walk->cursor);
        if (!decode_entry(walk->profile, &entry, walk->leaves_counters, arena, list_arena, out, err))
            return false;
    }
    return !walk->failed;
}
