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
    InstrRecordArray records;
    size_t likely_records;
    bool ok;
    Error err;
} Stretch;

static void decode_stretch(void *context, size_t index, uint32_t worker)
{
    (void)worker;
    Stretch *s = (Stretch *)context + index;
    arena_reserve(&s->arena, MIN(cursor_left(&s->walk.cursor), s->walk.stop - indexed_walk_offset(&s->walk)) / 2);
    ARRAY_RESERVE(NULL, &s->records, s->likely_records);
    s->ok = indexed_walk_records(&s->walk, &s->arena, NULL, &s->records, &s->err);
    ARRAY_EACH (record, &s->records)
        if (s->ok && (record->name.size == 0 || record->counter_count == 0))
            s->ok = error_set(&s->err, "records: a function has no %s", record->name.size ? "counters" : "name");
}

static Stretch *plan_stretches(const IndexedProfile *index, uint32_t count)
{
    Stretch *stretches = checked_calloc(count, sizeof(Stretch));
    stretches[0] = (Stretch){indexed_walk(index), .likely_records = indexed_likely_records(index)};
    for (uint32_t i = 1; i < count; i++) {
        stretches[i].walk = indexed_walk_from(index, index->bucket_count / count * i);
        stretches[i].walk.stop = index->records_end - (sizeof(uint64_t) - 1); /* only padding is left then */
        stretches[i].likely_records = indexed_likely_records(index) / count;
        stretches[i - 1].walk.stop = indexed_walk_offset(&stretches[i].walk);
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

/* The hash table says where to split. If anything is wrong, a single walk decides, so that threads change nothing. */
static bool read_records(const IndexedProfile *index, uint32_t workers, InstrProfile *profile, Error *err)
{
    Stretch *stretches = plan_stretches(index, workers);
    parallel_for(workers, workers, decode_stretch, stretches);
    bool ok = check_stretches(index, stretches, workers, err);
    InstrRecordArray all = stretches[0].records;
    for (Stretch *s = stretches; s < stretches + workers; s++) {
        arena_adopt(&profile->arena, &s->arena);
        if (s == stretches)
            continue;
        ARRAY_RESERVE(NULL, &all, all.count + s->records.count);
        if (ok && s->records.count)
            memcpy(all.items + all.count, s->records.items, s->records.count * sizeof(InstrRecord));
        all.count += s->records.count;
        free(s->records.items);
    }
    free(stretches);
    if (ok) {
        profile->records = all;
        return true;
    }
    free(all.items);
    return workers > 1 && read_records(index, 1, profile, err);
}

static uint64_t identify_program(const InstrRecordArray *records)
{
    uint64_t identity = 0;
    ARRAY_EACH (record, records)
        identity += hash_mix(record->name_hash, hash_bytes(record->name) * 3);
    return identity;
}

/* The compiler would not find a function whose name and stored hash disagree. */
static bool check_names(const InstrRecordArray *records, const ReadOptions *options, Error *err)
{
    if (records->count == 0 || options->trust_name_hashes ||
        (options->known && known_programs_meet(options->known, identify_program(records))))
        return true;
    uint64_t *hashes = checked_malloc(records->count * sizeof *hashes);
    hash_names(&records->items->name, sizeof(InstrRecord), hashes, sizeof *hashes, records->count, options->threads);
    size_t i = 0;
    while (i < records->count && hashes[i] == records->items[i].name_hash)
        i++;
    free(hashes);
    return i == records->count || error_set(err, "records: the name '%.*s' or its stored hash is damaged",
                                            BYTES_ARG(bytes_first(records->items[i].name, 1024)));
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
              read_records(&index, workers, profile, err) && check_names(&profile->records, options, err) &&
              read_binary_ids(&index, profile, err) && read_vtable_names(&index, profile, err) &&
              read_traces(&index, profile, err) &&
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
