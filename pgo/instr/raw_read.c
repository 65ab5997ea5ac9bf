#include "pgo/instr/raw_layout.h"
#include "pgo/instr/readers.h"
#include "pgo/instr/sections.h"
#include "pgo/instr/uniformity.h"
#include "pgo/instr/value_data.h"
#include "support/parallel.h"
#include "support/search.h"
#include "support/sort.h"
#include "support/tasks.h"

#include <inttypes.h>

/* No program counts this far, so a larger counter is damage. */
#define LARGEST_RAW_COUNT (UINT64_C(1) << 56)

/* Records may share counters. This bounds the memory that their copies take, in counters per byte of the file. */
enum { COUNTERS_PER_BYTE = 4, TIMESTAMP_SIZE = 8, NAME_BYTES_PER_WORKER = 32 * 1024 };

typedef struct {
    uint64_t time, name_hash;
} FirstCall;

/* The run-time address of a function or vtable. */
typedef RawVtable Located;
typedef ARRAY(Located) LocatedArray;

typedef struct {
    InstrProfile *profile;
    const char *name;
    const ReadOptions *options;
    Arena scratch;
    uint64_t counter_budget;
    ARRAY(FirstCall) first_calls;

    /* The program or library being read. */
    RawLayout layout;
    Cursor values;
    InstrRecord *records;
    size_t record_count;
    uint64_t identity; /* of its names and functions */
    IntMap name_at_address;
    U32Array with_sites;         /* positions of records */
    LocatedArray vtables;        /* by address */
    uint64_t unclaimed_counters; /* the offset from which no record has its counters in place; UINT64_MAX if none can */
    bool has_huge_counter;
    BytesArray names; /* on the heap, like their hashes */
    uint64_t *name_hashes;
} Reader;

#define EARLIER_CALL(a, b) ((a)->time < (b)->time || ((a)->time == (b)->time && (a)->name_hash < (b)->name_hash))
#define LOWER_ADDRESS(a, b) ((a)->address < (b)->address)
DEFINE_STABLE_SORT(sort_calls, FirstCall, EARLIER_CALL)
DEFINE_STABLE_SORT(sort_by_address, Located, LOWER_ADDRESS)

__attribute__((cold)) static bool fail_slice(Bytes section, uint64_t offset, uint64_t size, Error *err)
{
    if (bytes_after(section, offset).size < size)
        return error_set(err, "%" PRIu64 " bytes at offset %" PRId64 " are outside the section's %zu", size,
                         (int64_t)offset, section.size);
    return error_set(err, "the functions claim far more than the file holds");
}

static inline bool slice(Reader *r, Bytes section, uint64_t offset, uint32_t count, size_t size, Bytes *out, Error *err)
{
    *out = bytes_first(bytes_after(section, offset), count * size);
    if (out->size != count * size || count > r->counter_budget)
        return fail_slice(section, offset, count * size, err);
    r->counter_budget -= count;
    return true;
}

static void note_first_call(Reader *r, Bytes *stored, uint64_t name_hash)
{
    uint64_t time = raw_u64(&r->layout, stored->data);
    if (time != 0 && time != UINT64_MAX)
        ARRAY_PUSH(&r->scratch, &r->first_calls, (FirstCall){time, name_hash});
    *stored = bytes_after(*stored, TIMESTAMP_SIZE);
}

static void copy_counters(Reader *r, const char *stored, InstrRecord *record)
{
    UnalignedU64 *counters = record->counters = ARENA_ARRAY(&r->profile->arena, uint64_t, record->counter_count);
    /* With byte coverage, the program clears the byte of a block that it reaches. */
    for (size_t i = 0, count = record->counter_count; i < count; i++)
        counters[i] = r->layout.counter_size == 1 ? stored[i] == 0 : raw_u64(&r->layout, stored + i * sizeof(uint64_t));
}

/* One sweep over the section is much faster than a loop for each function. It may raise a false alarm. */
static bool may_have_huge_counter(const RawLayout *layout)
{
    uint64_t bits[4] = {0};
    size_t count = layout->counter_size == 1 ? 0 : layout->counters.size / sizeof(uint64_t), i = 0;
    for (; i + COUNT_OF(bits) <= count; i += COUNT_OF(bits))
#pragma GCC unroll 4
        for (size_t lane = 0; lane < COUNT_OF(bits); lane++)
            bits[lane] |= load_le64(layout->counters.data + (i + lane) * sizeof(uint64_t));
    for (; i < count; i++)
        bits[0] |= load_le64(layout->counters.data + i * sizeof(uint64_t));
    char all[sizeof(uint64_t)];
    store_le64(all, bits[0] | bits[1] | bits[2] | bits[3]);
    return raw_u64(layout, all) >= LARGEST_RAW_COUNT;
}

static inline bool read_counters(Reader *r, const RawFunction *function, InstrRecord *record, Error *err)
{
    const RawLayout *layout = &r->layout;
    Bytes stored;
    if (!slice(r, layout->counters, function->counters_offset, function->counter_count, layout->counter_size, &stored,
               err))
        return error_prefix(err, "counters section");
    bool is_temporal = layout->variant & VARIANT_TEMPORAL;
    if (stored.size <= (is_temporal ? TIMESTAMP_SIZE : 0))
        return error_set(err, "data section: the number of counters is zero");
    if (is_temporal)
        note_first_call(r, &stored, function->name_hash);
    record->counter_count = (uint32_t)(layout->counter_size == 1 ? stored.size : stored.size / sizeof(uint64_t));
    if (function->counters_offset & (layout->counter_size - 1))
        return error_set(err, "counters section: the offset %" PRIu64 " is inside a counter",
                         function->counters_offset);
    if (function->counters_offset < r->unclaimed_counters) {
        copy_counters(r, stored.data, record);
        return true;
    }
    record->counters = (UnalignedU64 *)stored.data;
    r->unclaimed_counters = (uint64_t)(stored.data + stored.size - layout->counters.data);
    return true;
}

static bool read_bitmap(Reader *r, const RawFunction *function, InstrRecord *record, Error *err)
{
    Bytes stored;
    if (!slice(r, r->layout.bitmaps, function->bitmap_offset, function->bitmap_size, 1, &stored, err))
        return error_prefix(err, "bitmap section");
    record->bitmap = arena_copy(&r->profile->arena, stored.data, stored.size);
    record->bitmap_size = function->bitmap_size;
    return true;
}

static bool read_uniformity(Reader *r, const RawFunction *function, InstrRecord *record, Error *err)
{
    Bytes stored;
    if (!slice(r, r->layout.uniform_counters, function->uniform_offset, function->counter_count, sizeof(uint64_t),
               &stored, err))
        return error_prefix(err, "uniform counters section");
    uint64_t *counts = ARENA_ARRAY(&r->profile->arena, uint64_t, record->counter_count);
    size_t timestamp_slots = function->counter_count - record->counter_count;
    for (size_t i = 0; i < record->counter_count; i++)
        counts[i] = raw_u64(&r->layout, stored.data + (timestamp_slots + i) * sizeof(uint64_t));
    record->uniformity = uniformity_from_counts(record, counts, &r->profile->arena);
    return true;
}

/* Applies `action` to every value of one kind. */
static inline void each_value(Reader *r, const InstrRecord *record, ValueKind kind,
                              void (*action)(Reader *, uint64_t *))
{
    const ValueSite *sites = record_sites(record, kind);
    for (uint32_t i = 0; i < record->site_count[kind]; i++)
        for (uint32_t v = 0; v < sites[i].count; v++)
            action(r, &sites[i].values[v].value);
}

static void want_function(Reader *r, uint64_t *address)
{
    int_map_put(&r->scratch, &r->name_at_address, *address, NULL);
}

static void resolve_function(Reader *r, uint64_t *address)
{
    *address = int_map_find(&r->name_at_address, *address)->number;
}

/* An object points into its vtable, not at the start. */
static void resolve_vtable(Reader *r, uint64_t *address)
{
    LOWER_BOUND(at, r->vtables.count, r->vtables.items[at].address <= *address);
    const Located *vtable = at ? &r->vtables.items[at - 1] : NULL;
    *address = vtable && *address - vtable->address <= vtable->size ? vtable->name_hash : 0;
}

/* Most functions are no call's target, and a filter that is much sparser than the map tells so at once. */
static void name_wanted_functions(Reader *r)
{
    enum { SPARSENESS = 16 };
    const IntMap *map = &r->name_at_address;
    size_t mask = map->capacity * SPARSENESS - 1;
    bool *filter = ARENA_ZEROED(&r->scratch, bool, mask + 1);
    for (size_t i = 0; i < map->capacity; i++)
        filter[hash_mix(0, map->entries[i].key) & mask] = true;
    const RawLayout layout = r->layout;
    for (size_t i = 0; i < r->record_count; i++) {
        RawFunction function = raw_function(&layout, i);
        bool may_be_wanted = (function.address != 0) & filter[hash_mix(0, function.address) & mask];
        MapValue *wanted = may_be_wanted ? int_map_find(map, function.address) : NULL;
        if (wanted && wanted->number == 0)
            wanted->number = function.name_hash;
    }
}

/* Turns the addresses in value sites into name hashes. */
static void resolve_addresses(Reader *r)
{
    if (r->name_at_address.capacity)
        name_wanted_functions(r);
    for (size_t i = 0; i < r->layout.vtables.size / r->layout.vtable_size; i++) {
        RawVtable vtable = raw_vtable(&r->layout, i);
        if (vtable.address)
            ARRAY_PUSH(&r->scratch, &r->vtables, vtable);
    }
    sort_by_address(r->vtables.items, r->vtables.count);
    ARRAY_EACH (position, &r->with_sites) {
        each_value(r, &r->records[*position], VALUE_CALL_TARGET, resolve_function);
        each_value(r, &r->records[*position], VALUE_VTABLE, resolve_vtable);
    }
}

static inline bool read_record(Reader *r, const RawFunction *function, InstrRecord *record, Error *err)
{
    record_start(record, BYTES(""), function->name_hash, function->hash);
    if (!read_counters(r, function, record, err) || (function->bitmap_size && !read_bitmap(r, function, record, err)) ||
        (r->layout.uniform_counters.size && !read_uniformity(r, function, record, err)))
        return false;
    if (!function->has_value_sites)
        return true;
    if (!value_data_read(&r->values, r->layout.big_endian, &r->profile->arena, record, err))
        return false;
    each_value(r, record, VALUE_CALL_TARGET, want_function);
    ARRAY_PUSH(&r->scratch, &r->with_sites, (uint32_t)(record - r->records));
    return true;
}

static bool read_records(Reader *r, Error *err)
{
    InstrRecordArray *all = &r->profile->records;
    r->record_count = r->layout.functions.size / r->layout.function_size;
    ARRAY_RESERVE(NULL, all, all->count + r->record_count + 1);
    r->records = all->items + all->count;
    bool are_words = r->layout.counter_size == sizeof(uint64_t) && r->layout.big_endian == (BYTE_ORDER == BIG_ENDIAN) &&
                     (uintptr_t)r->layout.counters.data % sizeof(uint64_t) == 0;
    r->unclaimed_counters = are_words ? 0 : UINT64_MAX;
    const RawLayout layout = r->layout; /* a copy, which the stores cannot alias */
    for (size_t i = 0; i < r->record_count; i++) {
        RawFunction function = raw_function(&layout, i);
        if (!read_record(r, &function, &r->records[i], err))
            return error_prefix(err, "function %zu of %zu", i + 1, r->record_count);
        r->identity += hash_mix(function.name_hash + i, function.hash * 3);
    }
    all->count += r->record_count;
    resolve_addresses(r);
    return true;
}

/* Shares nothing with read_records. */
static bool decode_names(Reader *r, Error *err)
{
    r->names.count = 0;
    if (!name_section_read(r->layout.names, r->options->threads, r->profile, &r->names, err))
        return error_prefix(err, "names section");
    r->name_hashes = checked_realloc(r->name_hashes, r->names.count * sizeof(uint64_t));
    hash_names(r->names.items, sizeof(Bytes), r->name_hashes, sizeof(uint64_t), r->names.count, r->options->threads);
    return name_section_read(r->layout.vtable_names, 1, r->profile, &r->profile->vtable_names, err) ||
           error_prefix(err, "vtable names");
}

static bool attach_names(Reader *r, Error *err)
{
    const BytesArray *names = &r->names;
    const uint64_t *hashes = r->name_hashes;
    IntMap position = {0};
    /* Names mostly come in the order of the records, and the table is built only once they do not. */
    for (size_t i = 0, next = 0; i < r->record_count; i++, next++) {
        InstrRecord *record = &r->records[i];
        if (next >= names->count || hashes[next] != record->name_hash) {
            if (position.capacity == 0) {
                int_map_reserve(&r->scratch, &position, names->count + 1);
                for (size_t n = names->count; n-- > 0;)
                    int_map_put(&r->scratch, &position, hashes[n], NULL)->number = n;
            }
            const MapValue *found = int_map_find(&position, record->name_hash);
            if (!found)
                return error_set(err, "names section: no name has the hash 0x%016" PRIx64 " of function %zu of %zu",
                                 record->name_hash, i + 1, r->record_count);
            next = found->number;
        }
        record->name = names->items[next];
    }
    return true;
}

static bool read_records_or_names(void *context, size_t part, uint32_t worker, Arena *scratch, Error *err)
{
    (void)worker;
    (void)scratch;
    return part == 0 ? read_records(context, err) : decode_names(context, err);
}

static bool read_functions(Reader *r, Error *err)
{
    /* The message on a huge counter needs its name, and a function that is left out keeps the program unknown. */
    KnownPrograms *known = r->has_huge_counter ? NULL : r->options->known;
    if (!known) {
        uint32_t workers = parallel_workers(r->options->threads, r->layout.names.size / NAME_BYTES_PER_WORKER);
        return tasks_run(2, MIN(workers, 2U), read_records_or_names, r, err) && attach_names(r, err);
    }
    if (!read_records(r, err))
        return false;
    uint64_t program = hash_mix(hash_mix(r->identity, hash_bytes(r->layout.names)), hash_bytes(r->layout.vtable_names));
    return known_programs_meet(known, program) || (decode_names(r, err) && attach_names(r, err));
}

static bool handle_huge_counters(Reader *r, Error *err)
{
    HugeCounters policy = r->options->huge_counters;
    size_t kept = 0;
    for (size_t i = 0; i < r->record_count; i++) {
        const InstrRecord *record = &r->records[i];
        uint64_t largest = record_largest_count(record);
        if (largest > LARGEST_RAW_COUNT) {
            error_set(err, "function '%.*s': excessively large counter value suggests corrupted profile data: %" PRIu64,
                      BYTES_ARG(bytes_first(record->name, 1024)), largest);
            if (policy == HUGE_COUNTERS_REFUSED)
                return false;
            diagnostics_printf(r->options->diagnostics, SEVERITY_WARNING, "%s: %s%s", r->name, err->message,
                               policy == HUGE_COUNTERS_DROPPED ? "; this file's counts for it are left out" : "");
        }
        if (largest <= LARGEST_RAW_COUNT || policy == HUGE_COUNTERS_KEPT)
            r->records[kept++] = *record;
    }
    r->profile->records.count -= r->record_count - kept;
    return true;
}

static bool adopt_variant(Reader *r, Error *err)
{
    InstrProfile *profile = r->profile;
    if (profile->records.count == 0) {
        profile->version = r->layout.version;
        profile->variant = r->layout.variant;
    } else if (r->layout.functions.size) {
        if ((profile->variant ^ r->layout.variant) & VARIANT_LAYOUT)
            return error_set(err, "the file holds profiles with different counter layouts: %s; and %s",
                             layout_name(profile->variant).text, layout_name(r->layout.variant).text);
        profile->variant |= r->layout.variant;
    }
    return true;
}

/* Reads the binary ids. If the functions and their names are in the program, gets them from there. */
static bool identify_program(Reader *r, Error *err)
{
    const BytesArray *ids = &r->profile->binary_ids;
    size_t first_id = ids->count;
    if (!binary_ids_read(r->layout.binary_ids, r->layout.big_endian, r->profile, err))
        return false;
    if (!r->layout.is_correlated)
        return true;
    Binaries *binaries = r->options->binaries;
    if (!binaries)
        return error_set(err,
                         "the profile has counters but no functions, as -profile-correlate leaves those in the "
                         "program; merge it with --%s=PROGRAM",
                         r->layout.variant & VARIANT_DEBUG_INFO_CORRELATED ? "debug-info" : "binary-file");
    return binaries->find_functions(binaries, first_id < ids->count ? ids->items[first_id] : BYTES(""), &r->layout,
                                    err);
}

/* The run-time library writes every record in its own release's layout. A static library that another release
 * instrumented therefore garbles the file. */
static bool suspect_mixed_objects(Error *err)
{
    Error cause = *err;
    return error_set(err,
                     "%s\nunless the file is damaged, the program is linked from objects that different compiler "
                     "releases instrumented; rebuild them with one, or link the others as a shared library",
                     cause.message);
}

/* Moves `offset` on to the next profile in the file. */
static bool read_one_profile(Reader *r, size_t *offset, Error *err)
{
    Bytes file = r->profile->input.contents;
    if (!raw_layout_read(file, *offset, &r->layout, err))
        return false;
    r->values = cursor_over(r->layout.rest);
    r->identity = r->layout.version;
    r->name_at_address = (IntMap){0};
    r->vtables.count = r->with_sites.count = 0;
    r->has_huge_counter = may_have_huge_counter(&r->layout);
    if (!identify_program(r, err) || !adopt_variant(r, err))
        return false;
    if (!read_functions(r, err))
        return suspect_mixed_objects(err);
    origin_add_source(&r->profile->origin,
                      &(ProfileSourceFormat){r->name, INSTR_FORMAT_RAW, r->layout.version, r->layout.variant},
                      r->records, r->record_count);
    if (r->has_huge_counter && !handle_huge_counters(r, err))
        return false;
    for (*offset = file.size - cursor_left(&r->values); *offset < file.size && file.data[*offset] == 0;)
        ++*offset;
    return true;
}

static void build_trace(Reader *r)
{
    size_t length = r->first_calls.count;
    sort_calls(r->first_calls.items, length);
    Trace trace = {1, ARENA_ARRAY(&r->profile->arena, uint64_t, length), length};
    for (size_t i = 0; i < length; i++)
        trace.functions[i] = r->first_calls.items[i].name_hash;
    ARRAY_PUSH(NULL, &r->profile->traces, trace);
    r->profile->traces_seen = 1;
}

bool raw_read(InstrProfile *profile, const char *name, const ReadOptions *options, Error *err)
{
    size_t size = profile->input.contents.size;
    Reader reader = {profile, name, options, .counter_budget = COUNTERS_PER_BYTE * size};
    bool ok = true;
    input_allow_changes(&profile->input);
    for (size_t offset = 0; ok && offset < size;)
        ok = read_one_profile(&reader, &offset, err);
    if (ok && reader.first_calls.count)
        build_trace(&reader);
    arena_free(&reader.scratch);
    free(reader.names.items);
    free(reader.name_hashes);
    return ok || error_prefix(err, "%s", name);
}
