/* The parts of LLVM's binary sample formats. Every number is a ULEB128, `list of X` is a count and that many X, and a
 * name or a context is an index into its table.
 *
 *     plain file      magic, version, summary, name table, and functions up to the end
 *     summary         total count, largest count, largest head count, number of counts, number of functions,
 *                     list of (cutoff, least count, number of counts)
 *     name table      list of text that ends in NUL; in an extensible file also of MD5s, as ULEB128 or in 8 bytes
 *     context table   list of list of (name, location), outermost caller first
 *     function        head count, name or context, body
 *     body            total count, list of record, list of (location, name, body) for the inlined calls,
 *                     and if the file has vtables, list of (location, list of (name, count))
 *     record          location, count, list of (name, count) for the targets of a call
 *     location        line offset or probe number, discriminator
 *
 * read_extensible.c finds the same parts in the sections of the extensible format.
 *
 * After a failure every read yields 0, so the code tests for one only before it follows an index or loops. A profile
 * keeps its records and inlinees sorted by location, without repeats. Files nearly always are, so items are appended,
 * and `unsettled` notes that they must be sorted at the end. */
#include "pgo/sample/decoder.h"

#include "pgo/sample/build.h"
#include "pgo/sample/format.h"
#include "pgo/sample/readers.h"

#include <inttypes.h>

/* The fewest bytes that an item of each list takes, one for each number. They bound a count before it sizes memory. */
enum {
    TARGET_SIZE = 2,
    CUTOFF_SIZE = 3,
    FRAME_SIZE = 3,
    RECORD_SIZE = 3,
    CONTEXT_SIZE = 1 + FRAME_SIZE,
    INLINEE_SIZE = 6
};

bool sample_decode_version(Cursor *in, Error *err)
{
    cursor_uleb(in); /* the magic number */
    uint64_t version = cursor_uleb(in);
    if (in->failed)
        return error_set(err, "the header is cut short");
    return version == SAMPLE_FORMAT_VERSION ||
           error_set(err, "sample profile version %" PRIu64 " is not supported; LLVM 14 to 23 write version %d",
                     version, SAMPLE_FORMAT_VERSION);
}

void decoder_start(SampleDecoder *d, Bytes data)
{
    d->in = cursor_over(data);
    d->origin = d->in.at;
}

void decoder_fail(SampleDecoder *d, const char *problem)
{
    if (!d->in.failed)
        d->problem = problem;
    d->in.failed = true;
}

bool decoder_check(const SampleDecoder *d, const char *part, Error *err)
{
    return !d->in.failed || error_set(err, "damaged at byte %td of %s: %s", d->in.at - d->origin, part,
                                      d->problem ? d->problem : "the data is cut short");
}

void decoder_finish(SampleDecoder *d)
{
    if (d->unsettled)
        sample_profile_settle(d->profile);
    arena_free(&d->scratch);
}

uint32_t decode_count(SampleDecoder *d, size_t least_size)
{
    uint64_t count = cursor_uleb(&d->in);
    if (count <= UINT32_MAX && count * least_size <= cursor_left(&d->in))
        return (uint32_t)count;
    decoder_fail(d, "a count exceeds the data that is left");
    return 0;
}

SampleLocation decode_location(SampleDecoder *d)
{
    uint64_t line = cursor_uleb(&d->in);
    if (line > SAMPLE_LARGEST_LINE_OFFSET)
        decoder_fail(d, "a line offset does not fit 16 bits");
    return sample_location((uint32_t)line, (uint32_t)cursor_uleb(&d->in));
}

NameEntry *decode_name_entry(SampleDecoder *d)
{
    uint64_t index = cursor_uleb(&d->in);
    if (index >= d->name_count)
        decoder_fail(d, "a name is missing from the name table");
    return d->in.failed ? NULL : &d->names[index];
}

static const SampleName *resolve(SampleDecoder *d, NameEntry *entry)
{
    if (!entry->name)
        entry->name = entry->text.data ? sample_profile_intern(d->profile, entry->text)
                                       : sample_names_intern_guid(d->profile->names, entry->guid);
    return entry->name;
}

static const SampleName *decode_name(SampleDecoder *d)
{
    NameEntry *entry = decode_name_entry(d);
    return entry ? resolve(d, entry) : NULL;
}

ContextEntry *decode_context_entry(SampleDecoder *d)
{
    uint64_t index = cursor_uleb(&d->in);
    if (index >= d->context_count)
        decoder_fail(d, "a context is missing from the context table");
    return d->in.failed ? NULL : &d->contexts[index];
}

void decode_summary(SampleDecoder *d)
{
    Summary *summary = ARENA_NEW(&d->profile->arena, Summary);
    summary->kind = SUMMARY_SAMPLE;
    summary->is_partial = d->profile->traits.partial;
    summary->total_count = cursor_uleb(&d->in);
    summary->max_count = cursor_uleb(&d->in);
    summary->max_function_count = cursor_uleb(&d->in);
    summary->num_counts = (uint32_t)cursor_uleb(&d->in);
    summary->num_functions = (uint32_t)cursor_uleb(&d->in);
    summary->entry_count = decode_count(d, CUTOFF_SIZE);
    SummaryEntry *entries = ARENA_ARRAY(&d->profile->arena, SummaryEntry, summary->entry_count);
    for (size_t i = 0; i < summary->entry_count; i++) {
        entries[i].cutoff = (uint32_t)cursor_uleb(&d->in);
        entries[i].min_count = cursor_uleb(&d->in);
        entries[i].num_counts = cursor_uleb(&d->in);
    }
    summary->entries = entries;
    d->profile->stored_summary = summary;
}

static Bytes decode_string(SampleDecoder *d)
{
    const uint8_t *nul = memchr(d->in.at, 0, cursor_left(&d->in));
    Bytes text = cursor_bytes(&d->in, nul ? (size_t)(nul - d->in.at) : SIZE_MAX);
    cursor_u8(&d->in);
    return text;
}

void decode_name_table(SampleDecoder *d, uint32_t flags)
{
    bool fixed_width = flags & NAMES_SECTION_FIXED_WIDTH;
    d->name_count = decode_count(d, fixed_width ? sizeof(uint64_t) : 1);
    d->names = ARENA_ZEROED(&d->scratch, NameEntry, d->name_count);
    for (size_t i = 0; i < d->name_count && !d->in.failed; i++) {
        if (fixed_width)
            d->names[i].guid = cursor_u64(&d->in);
        else if (flags & NAMES_SECTION_MD5)
            d->names[i].guid = cursor_uleb(&d->in);
        else
            d->names[i].text = decode_string(d);
    }
}

void decode_context_table(SampleDecoder *d)
{
    d->context_count = decode_count(d, CONTEXT_SIZE);
    d->contexts = ARENA_ZEROED(&d->scratch, ContextEntry, d->context_count);
    for (size_t i = 0; i < d->context_count && !d->in.failed; i++) {
        uint32_t count = decode_count(d, FRAME_SIZE);
        if (count == 0 || count > SAMPLE_DEPTH_LIMIT) {
            decoder_fail(d, count ? "a context has too many frames" : "a context is empty");
            return;
        }
        SampleFrame *frames = ARENA_ARRAY(&d->scratch, SampleFrame, count);
        for (uint32_t f = 0; f < count; f++) {
            frames[f].name = decode_name(d);
            frames[f].location = decode_location(d);
        }
        frames[count - 1].location = 0; /* the last frame is the function itself, and calls nothing */
        d->contexts[i] = (ContextEntry){frames, count, NULL};
    }
}

/* The records of vtables have no count of their own. */
static void decode_records(SampleDecoder *d, SampleRecords *records, bool with_counts)
{
    Arena *arena = &d->profile->arena;
    uint32_t count = decode_count(d, RECORD_SIZE);
    SAMPLE_RESERVE(arena, records->items, records->capacity, records->count + count);
    for (uint32_t i = 0; i < count && !d->in.failed; i++) {
        SampleLocation location = decode_location(d) & d->mask;
        d->unsettled |= records->count && location <= ARRAY_LAST(records).location;
        SampleRecord *record = sample_records_append(arena, records, location, with_counts ? cursor_uleb(&d->in) : 0);
        uint32_t target_count = decode_count(d, TARGET_SIZE);
        SAMPLE_RESERVE(arena, record->targets, record->target_capacity, target_count);
        for (uint32_t t = 0; t < target_count; t++) {
            const SampleName *name = decode_name(d);
            if (!name)
                return;
            sample_record_append_target(arena, record, name, cursor_uleb(&d->in));
        }
        if (target_count > 1)
            sample_record_settle(record);
    }
}

static void decode_body(SampleDecoder *d, FunctionSamples *samples, uint32_t depth)
{
    sample_count_add(&samples->total, cursor_uleb(&d->in), 1);
    decode_records(d, &samples->body, true);
    uint32_t count = decode_count(d, INLINEE_SIZE);
    if (count && depth == SAMPLE_DEPTH_LIMIT)
        decoder_fail(d, "inlining is nested too deep");
    SampleInlinees *inlinees = &samples->inlinees;
    for (uint32_t i = 0; i < count; i++) {
        SampleLocation location = decode_location(d) & d->mask;
        const SampleName *name = decode_name(d);
        if (!name)
            return;
        FunctionSamples *callee = samples_append_inlinee(&d->profile->arena, samples, location, name);
        const SampleInlinee *added = &ARRAY_LAST(inlinees);
        d->unsettled |= inlinees->count > 1 && !sample_inlinee_precedes(added - 1, added);
        decode_body(d, callee, depth + 1);
    }
    if (d->has_vtables)
        decode_records(d, &samples->vtables, false);
}

/* A function may come twice; then the second adds to the first. */
static FunctionSamples *decode_identity(SampleDecoder *d)
{
    if (d->profile->traits.context_sensitive) {
        ContextEntry *entry = decode_context_entry(d);
        if (entry && !entry->function)
            entry->function = sample_profile_add_context(d->profile, entry->frames, entry->frame_count);
        return entry ? entry->function : NULL;
    }
    NameEntry *entry = decode_name_entry(d);
    if (entry && !entry->function)
        entry->function = sample_profile_add(d->profile, resolve(d, entry));
    return entry ? entry->function : NULL;
}

void decode_function(SampleDecoder *d)
{
    uint64_t head = cursor_uleb(&d->in);
    FunctionSamples *samples = decode_identity(d);
    if (!samples)
        return;
    sample_count_add(&samples->head, head, 1);
    decode_body(d, samples, 1);
}

bool sample_read_binary(SampleProfile *profile, Bytes contents, const SampleReadOptions *options, Error *err)
{
    profile->format = SAMPLE_FORMAT_BINARY;
    profile->traits.flow_sensitive = options->assume_flow_sensitive;
    SampleDecoder d = {.profile = profile, .mask = sample_location_mask(profile, options)};
    decoder_start(&d, contents);
    if (!sample_decode_version(&d.in, err))
        return false;
    decode_summary(&d);
    decode_name_table(&d, 0);
    while (!d.in.failed && cursor_left(&d.in))
        decode_function(&d);
    decoder_finish(&d);
    return decoder_check(&d, "the file", err);
}
