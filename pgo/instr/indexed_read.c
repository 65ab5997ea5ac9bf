#include "pgo/instr/indexed.h"
#include "pgo/instr/readers.h"
#include "pgo/instr/sections.h"
#include "pgo/instr/shapes.h"
#include "pgo/memory/readers.h"
#include "support/memory.h"
#include "support/parallel.h"

#include <inttypes.h>

enum { BYTES_PER_WORKER = 1 << 20 };

/* A run of buckets. */
typedef struct {
    IndexedWalk walk;
    Arena arena;
    InstrRecordArray records; /* in its share of the room for all, or in `overflow` if they outgrew that */
    Arena overflow;
    bool identifies, checks_names;
    uint64_t identity;  /* of its names and their hashes */
    Bytes damaged_name; /* the first that has not the hash that is stored with it */
    bool ok;
    Error err;
} Stretch;

/* The compiler would not find a function whose name and stored hash disagree. */
static Bytes first_damaged_name(const InstrRecord *records, size_t count, uint32_t threads)
{
    uint64_t *hashes = checked_malloc(count * sizeof *hashes);
    hash_names(&records->name, sizeof(InstrRecord), hashes, sizeof *hashes, count, threads);
    size_t i = 0;
    while (i < count && hashes[i] == records[i].name_hash)
        i++;
    free(hashes);
    return i < count ? records[i].name : BYTES("");
}

static bool decode_batch(Stretch *s)
{
    size_t first = s->records.count;
    if (!indexed_walk_batch(&s->walk, &s->arena, &s->overflow, &s->records, &s->err))
        return false;
    for (const InstrRecord *record = s->records.items + first; record < s->records.items + s->records.count; record++) {
        if (record->name.size == 0 || record->counter_count == 0)
            return error_set(&s->err, "records: a function has no %s", record->name.size ? "counters" : "name");
        if (s->identifies)
            s->identity += hash_mix(record->name_hash, hash_bytes(record->name) * 3);
    }
    if (s->checks_names && s->damaged_name.size == 0)
        s->damaged_name = first_damaged_name(s->records.items + first, s->records.count - first, 1);
    return true;
}

static void decode_stretch(void *context, size_t index, uint32_t worker)
{
    (void)worker;
    /* A copy on the stack keeps the threads off each other's cache lines. */
    Stretch s = ((Stretch *)context)[index];
    if (!s.walk.leaves_counters)
        arena_reserve(&s.arena, MIN(cursor_left(&s.walk.cursor), s.walk.stop - indexed_walk_offset(&s.walk)) / 2);
    do
        s.ok = decode_batch(&s);
    while (s.ok && s.walk.names_left && indexed_walk_offset(&s.walk) < s.walk.stop);
    ((Stretch *)context)[index] = s;
}

static Stretch *plan_stretches(const IndexedProfile *index, const ReadOptions *options, uint32_t count,
                               const InstrRecordArray *room)
{
    Stretch *stretches = checked_calloc(count, sizeof(Stretch));
    size_t share = room->capacity / count;
    for (uint32_t i = 0; i < count; i++) {
        Stretch *s = &stretches[i];
        s->walk = i ? indexed_walk_from(index, index->bucket_count / count * i) : indexed_walk(index);
        s->walk.stop = i ? index->records_end - (sizeof(uint64_t) - 1) : UINT64_MAX; /* only padding is left then */
        s->records = (InstrRecordArray){room->items + share * i, 0, share};
        s->walk.leaves_counters = options->counters_rarely_change;
        s->identifies = !options->trust_name_hashes && options->known;
        s->checks_names = !options->trust_name_hashes && !options->known;
        if (i)
            s[-1].walk.stop = indexed_walk_offset(&s->walk);
    }
    return stretches;
}

/* Each must end where the next starts, and together they must have all names. */
static bool check_stretches(const IndexedProfile *index, const Stretch *stretches, uint32_t count, Error *err)
{
    uint64_t names = 0;
    bool is_whole = true;
    for (const Stretch *s = stretches, *last = s + count - 1; s <= last; s++) {
        if (!s->ok) {
            *err = s->err;
            return false;
        }
        names += index->name_count - s->walk.names_left;
        is_whole &= !s->walk.left_in_bucket && (s == last ? cursor_left(&s->walk.cursor) < sizeof(uint64_t)
                                                          : indexed_walk_offset(&s->walk) == s->walk.stop);
    }
    return (is_whole && names == index->name_count) ||
           error_set(err, "hash table: it counts %" PRIu64 " names, but there are more", index->name_count);
}

/* Closes the gaps in `room`. If a stretch outgrew its share, that could overwrite the next, so they move elsewhere. */
static void join_stretches(const Stretch *stretches, uint32_t count, InstrRecordArray *room)
{
    InstrRecordArray all = *room;
    size_t total = 0;
    for (const Stretch *s = stretches; s < stretches + count; s++) {
        total += s->records.count;
        all = s->overflow.chunk ? (InstrRecordArray){0} : all;
    }
    ARRAY_RESERVE(NULL, &all, total);
    for (const Stretch *s = stretches; s < stretches + count; all.count += s++->records.count)
        if (s->records.count && all.items + all.count != s->records.items)
            memmove(all.items + all.count, s->records.items, s->records.count * sizeof(InstrRecord));
    if (all.items != room->items)
        free(room->items);
    *room = all;
}

/* Hashing the names is left out for a program whose names were hashed before. */
static bool check_names(const Stretch *stretches, uint32_t count, const InstrRecordArray *records,
                        const ReadOptions *options, Error *err)
{
    Bytes damaged = {0};
    uint64_t identity = 0;
    for (const Stretch *s = stretches; s < stretches + count; s++) {
        identity += s->identity;
        damaged = damaged.size ? damaged : s->damaged_name;
    }
    if (stretches->identifies && records->count && !known_programs_meet(options->known, identity))
        damaged = first_damaged_name(records->items, records->count, options->threads);
    return damaged.size == 0 || error_set(err, "records: the name '%.*s' or its stored hash is damaged",
                                          BYTES_ARG(bytes_first(damaged, 1024)));
}

/* The hash table says where to split. If anything is wrong, a single walk decides, so that threads change nothing. */
static bool read_records(const IndexedProfile *index, const ReadOptions *options, uint32_t workers,
                         InstrProfile *profile, Error *err)
{
    if (options->counters_rarely_change)
        input_allow_changes(&profile->input);
    ARRAY_RESERVE(NULL, &profile->records, indexed_likely_records(index) + workers);
    Stretch *stretches = plan_stretches(index, options, workers, &profile->records);
    parallel_for(workers, workers, decode_stretch, stretches);
    bool is_whole = check_stretches(index, stretches, workers, err);
    if (is_whole)
        join_stretches(stretches, workers, &profile->records);
    bool ok = is_whole && check_names(stretches, workers, &profile->records, options, err);
    for (Stretch *s = stretches; s < stretches + workers; s++) {
        arena_adopt(&profile->arena, &s->arena);
        arena_free(&s->overflow);
    }
    free(stretches);
    return is_whole || workers == 1 ? ok : read_records(index, options, 1, profile, err);
}

/* A section that starts with its size. */
static bool find_section(const IndexedProfile *index, uint64_t offset, const char *title, Bytes *section, Error *err)
{
    Cursor cursor = cursor_over(bytes_after(index->file, offset));
    uint64_t size = cursor_u64(&cursor);
    *section = cursor_bytes(&cursor, size);
    return !cursor.failed ||
           error_set(err,
                     "%s: truncated or damaged: %" PRIu64 " bytes at offset %" PRIu64 " do not fit in the file's %zu",
                     title, size + sizeof size, offset, index->file.size);
}

static bool read_binary_ids(const IndexedProfile *index, InstrProfile *profile, Error *err)
{
    Bytes section;
    return index->version < INDEXED_SINCE_BINARY_IDS ||
           (find_section(index, index->binary_ids_offset, "binary ids", &section, err) &&
            binary_ids_read(section, false, profile, err));
}

static bool read_vtable_names(const IndexedProfile *index, InstrProfile *profile, Error *err)
{
    Bytes section;
    if (index->version < INDEXED_SINCE_VTABLES)
        return true;
    return find_section(index, index->vtable_names_offset, "vtable names", &section, err) &&
           (name_section_read(section, 1, profile, &profile->vtable_names, err) || error_prefix(err, "vtable names"));
}

static bool read_traces(const IndexedProfile *index, InstrProfile *profile, Error *err)
{
    if (index->version < INDEXED_SINCE_TRACES || !(index->variant & VARIANT_TEMPORAL))
        return true;
    Cursor cursor = cursor_over(bytes_after(index->file, index->traces_offset));
    uint64_t count = cursor_u64(&cursor);
    profile->traces_seen = cursor_u64(&cursor);
    for (; count > 0; count--) {
        uint64_t weight = cursor_u64(&cursor), length = cursor_u64(&cursor);
        const uint8_t *stored = cursor_take(&cursor, length, sizeof(uint64_t));
        if (cursor.failed)
            break;
        Trace trace = {weight, ARENA_ARRAY(&profile->arena, uint64_t, length), length};
        for (size_t i = 0; i < length; i++)
            trace.functions[i] = load_le64(stored + i * sizeof(uint64_t));
        ARRAY_PUSH(NULL, &profile->traces, trace);
    }
    return !cursor.failed ||
           error_set(err, "temporal traces: truncated or damaged: they do not end within the file's %zu bytes",
                     index->file.size);
}

bool indexed_read(InstrProfile *profile, const char *name, const ReadOptions *options, Error *err)
{
    IndexedProfile index;
    uint32_t workers = parallel_workers(options->threads, profile->input.contents.size / BYTES_PER_WORKER);
    bool ok = indexed_open(&index, profile->input.contents, &profile->arena, err) &&
              read_records(&index, options, workers, profile, err) && read_binary_ids(&index, profile, err) &&
              read_vtable_names(&index, profile, err) && read_traces(&index, profile, err) &&
              (!index.shapes_offset || options->skip_shapes ||
               shapes_read(bytes_after(index.file, index.shapes_offset), options->threads, profile, err)) &&
              (!(index.variant & VARIANT_MEMORY_PROFILE) || memory_indexed_read(profile, index.memory_offset, err));
    profile->version = index.version;
    profile->variant = index.variant;
    if (!ok)
        return error_prefix(err, "%s", name);
    origin_add_source(&profile->origin,
                      &(ProfileSourceFormat){name, INSTR_FORMAT_INDEXED, index.version, index.variant},
                      profile->records.items, profile->records.count);
    return true;
}
