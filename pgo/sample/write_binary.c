/* The binary and extensible binary formats. They share their summary, name table and function bodies. */
#include "pgo/sample/writers.h"

#include "pgo/sample/format.h"
#include "pgo/sample/summarize.h"
#include "support/compress.h"
#include "support/parallel.h"
#include "support/sort.h"

typedef struct {
    const FunctionSamples *samples;
    uint32_t index;  /* in the table of names, or of contexts */
    uint64_t offset; /* in its section */
} Entry;

typedef struct {
    const SampleProfile *profile;
    const SampleWriteOptions *options;
    Arena arena;
    Buffer out;
    SampleNameList names; /* sorted */
    uint32_t *name_index; /* by id */
    Entry *entries;       /* in the order of the profile */
    Entry **ranked;
    Entry **by_context; /* only if the profile is context-sensitive */
    size_t count;
    uint32_t metadata_flags;
    bool with_vtables;
    ARRAY(SampleTarget) targets;
} Encoder;

typedef const SampleName *Name;
typedef Entry *EntryPointer;

static bool name_precedes(const Name *a, const Name *b)
{
    return sample_name_compare(*a, *b) < 0;
}

static bool context_precedes(const EntryPointer *a, const EntryPointer *b)
{
    return samples_compare_contexts((*a)->samples, (*b)->samples) < 0;
}

static bool entry_ranks_before(const EntryPointer *a, const EntryPointer *b)
{
    return samples_rank_before((*a)->samples, (*b)->samples);
}

DEFINE_STABLE_SORT(sort_by_rank, EntryPointer, entry_ranks_before)
DEFINE_STABLE_SORT(sort_names, Name, name_precedes)
DEFINE_STABLE_SORT(sort_contexts, EntryPointer, context_precedes)

static void number_names_and_contexts(Encoder *e)
{
    e->names = sample_profile_names(e->profile, true, &e->arena);
    sort_names(e->names.items, e->names.count);
    e->name_index = ARENA_ARRAY(&e->arena, uint32_t, e->profile->names->count);
    for (size_t i = 0; i < e->names.count; i++)
        e->name_index[e->names.items[i]->id] = (uint32_t)i;

    e->count = e->profile->functions.count;
    e->entries = ARENA_ARRAY(&e->arena, Entry, e->count);
    e->ranked = ARENA_ARRAY(&e->arena, EntryPointer, e->count);
    for (size_t i = 0; i < e->count; i++) {
        const FunctionSamples *samples = e->profile->functions.items[i];
        e->entries[i] = (Entry){samples, e->name_index[samples->name->id], 0};
        e->ranked[i] = &e->entries[i];
    }
    sort_by_rank(e->ranked, e->count);
    if (!e->profile->traits.context_sensitive)
        return;
    e->by_context = ARENA_COPY(&e->arena, EntryPointer, e->ranked, e->count);
    sort_contexts(e->by_context, e->count);
    for (size_t i = 0; i < e->count; i++)
        e->by_context[i]->index = (uint32_t)i;
}

static void put(Encoder *e, uint64_t number)
{
    if (number < 0x80)
        buffer_char(&e->out, (char)number);
    else
        buffer_uleb(&e->out, number);
}

static void put_name(Encoder *e, const SampleName *name)
{
    put(e, e->name_index[name->id]);
}

static void put_location(Encoder *e, SampleLocation location)
{
    put(e, sample_location_line(location));
    put(e, sample_location_discriminator(location));
}

static void put_targets(Encoder *e, const SampleTarget *targets, uint32_t count)
{
    put(e, count);
    for (uint32_t i = 0; i < count; i++) {
        put_name(e, targets[i].name);
        put(e, targets[i].count);
    }
}

static void put_body(Encoder *e, const FunctionSamples *samples)
{
    put(e, samples->total);
    put(e, samples->body.count);
    ARRAY_EACH (record, &samples->body) {
        put_location(e, record->location);
        put(e, record->count);
        if (record->target_count) {
            ARRAY_RESERVE(&e->arena, &e->targets, record->target_count);
            sample_record_rank_targets(record, e->targets.items);
        }
        put_targets(e, e->targets.items, record->target_count);
    }
    put(e, samples->inlinees.count);
    ARRAY_EACH (inlinee, &samples->inlinees) {
        put_location(e, inlinee->location);
        put_name(e, inlinee->callee->name);
        put_body(e, inlinee->callee);
    }
    if (!e->with_vtables)
        return;
    put(e, samples->vtables.count);
    ARRAY_EACH (vtables, &samples->vtables) {
        put_location(e, vtables->location);
        put_targets(e, vtables->targets, vtables->target_count);
    }
}

static uint32_t put_summary(Encoder *e)
{
    Summary summary = sample_summarize(e->profile, &e->options->summary, &e->arena);
    const uint64_t totals[] = {summary.total_count, summary.max_count,     summary.max_function_count,
                               summary.num_counts,  summary.num_functions, summary.entry_count};
    for (size_t i = 0; i < COUNT_OF(totals); i++)
        put(e, totals[i]);
    for (size_t i = 0; i < summary.entry_count; i++) {
        put(e, summary.entries[i].cutoff);
        put(e, summary.entries[i].min_count);
        put(e, summary.entries[i].num_counts);
    }
    const SampleTraits *traits = &e->profile->traits;
    return (traits->partial ? SUMMARY_SECTION_PARTIAL : 0) |
           (traits->context_sensitive ? SUMMARY_SECTION_CONTEXTS : 0) |
           (traits->flow_sensitive ? SUMMARY_SECTION_FLOW_SENSITIVE : 0) |
           (traits->preinlined ? SUMMARY_SECTION_PREINLINED : 0) | (e->with_vtables ? SUMMARY_SECTION_VTABLES : 0);
}

static uint32_t put_names(Encoder *e, bool hashed)
{
    uint32_t flags = hashed ? NAMES_SECTION_MD5 | NAMES_SECTION_FIXED_WIDTH : 0;
    put(e, e->names.count);
    ARRAY_EACH (name, &e->names) {
        if (hashed) {
            buffer_le64(&e->out, sample_name_guid(*name));
            continue;
        }
        sample_name_print(*name, &e->out);
        buffer_char(&e->out, '\0');
        if (sample_name_is_unique((*name)->text))
            flags = NAMES_SECTION_UNIQUE_SUFFIXES;
    }
    /* llvm-profgen knows the names that it hashes, and says so. */
    if (e->profile->traits.hashed_names && e->profile->traits.unique_suffixes)
        flags |= NAMES_SECTION_UNIQUE_SUFFIXES;
    return flags;
}

static void put_contexts(Encoder *e)
{
    put(e, e->by_context ? e->count : 0);
    for (size_t i = 0; e->by_context && i < e->count; i++) {
        const FunctionSamples *samples = e->by_context[i]->samples;
        put(e, samples->frame_count);
        for (uint32_t f = 0; f < samples->frame_count; f++) {
            put_name(e, samples->frames[f].name);
            put_location(e, samples->frames[f].location);
        }
    }
}

static bool belongs(const Encoder *e, const Entry *entry, const SampleSection *section)
{
    bool is_flat = !entry->samples->inlinees.count;
    return !section || !e->options->split || is_flat == ((section->common_flags & SECTION_FLAT) != 0);
}

/* `section` is NULL in the plain format. */
static void put_functions(Encoder *e, const SampleSection *section)
{
    size_t start = e->out.size;
    for (size_t i = 0; i < e->count; i++) {
        Entry *entry = e->ranked[i];
        if (!belongs(e, entry, section))
            continue;
        entry->offset = e->out.size - start;
        put(e, entry->samples->head);
        put(e, entry->index);
        put_body(e, entry->samples);
    }
}

static uint32_t put_offsets(Encoder *e, const SampleSection *section)
{
    size_t count = 0;
    for (size_t i = 0; i < e->count; i++)
        count += belongs(e, e->ranked[i], section);
    put(e, count);
    for (size_t i = 0; i < e->count; i++) {
        const Entry *entry = e->by_context ? e->by_context[i] : e->ranked[i];
        if (belongs(e, entry, section)) {
            put(e, entry->index);
            put(e, entry->offset);
        }
    }
    return e->by_context ? OFFSETS_SECTION_ORDERED : 0;
}

static void put_function_metadata(Encoder *e, const FunctionSamples *samples)
{
    if (e->metadata_flags & METADATA_SECTION_CHECKSUMS)
        put(e, samples->checksum);
    if (e->metadata_flags & METADATA_SECTION_ATTRIBUTES)
        put(e, samples->attributes);
    if (e->by_context)
        return;
    put(e, samples->inlinees.count);
    ARRAY_EACH (inlinee, &samples->inlinees) {
        put_location(e, inlinee->location);
        put_name(e, inlinee->callee->name);
        put_function_metadata(e, inlinee->callee);
    }
}

static uint32_t put_metadata(Encoder *e)
{
    for (size_t i = 0; e->metadata_flags && i < e->count; i++) {
        put(e, e->entries[i].index);
        put_function_metadata(e, e->entries[i].samples);
    }
    return e->metadata_flags;
}

/* Returns the section's own flags. */
static uint32_t put_section(Encoder *e, const SampleSection *section)
{
    switch (section->type) {
    case SAMPLE_SECTION_SUMMARY:
        return put_summary(e);
    case SAMPLE_SECTION_NAMES:
        return put_names(e, e->options->hash_names || e->profile->traits.hashed_names);
    case SAMPLE_SECTION_CONTEXTS:
        put_contexts(e);
        return 0;
    case SAMPLE_SECTION_FUNCTIONS:
        put_functions(e, section);
        return 0;
    case SAMPLE_SECTION_OFFSETS:
        return put_offsets(e, section);
    case SAMPLE_SECTION_SYMBOLS:
        buffer_bytes(&e->out, e->profile->symbol_list);
        return 0;
    default:
        return put_metadata(e);
    }
}

enum { MOST_SECTIONS = 8, LARGE_SECTIONS = 3 };

typedef struct {
    SampleSection sections[MOST_SECTIONS]; /* as the table lists them: offsets before the functions that they index */
    size_t order[MOST_SECTIONS];           /* of writing */
    size_t count;
    Buffer contents[MOST_SECTIONS];
    bool packs_as_llvm;
} Layout;

static Layout choose_layout(const Encoder *e)
{
    if (!e->options->split)
        return (Layout){{{SAMPLE_SECTION_SUMMARY},
                         {SAMPLE_SECTION_NAMES},
                         {SAMPLE_SECTION_CONTEXTS},
                         {SAMPLE_SECTION_OFFSETS},
                         {SAMPLE_SECTION_FUNCTIONS},
                         {SAMPLE_SECTION_SYMBOLS},
                         {SAMPLE_SECTION_METADATA}},
                        {0, 1, 2, 4, 5, 3, 6},
                        7};
    return (Layout){{{SAMPLE_SECTION_SUMMARY},
                     {SAMPLE_SECTION_NAMES},
                     {SAMPLE_SECTION_OFFSETS},
                     {SAMPLE_SECTION_FUNCTIONS},
                     {SAMPLE_SECTION_OFFSETS, SECTION_FLAT},
                     {SAMPLE_SECTION_FUNCTIONS, SECTION_FLAT},
                     {SAMPLE_SECTION_SYMBOLS},
                     {SAMPLE_SECTION_METADATA}},
                    {0, 1, 3, 2, 5, 4, 6, 7},
                    8};
}

static void compress_section(void *context, size_t index, uint32_t worker)
{
    enum { SMALLEST_OUTPUT = 9 };
    (void)worker;
    Layout *layout = context;
    Buffer *contents = &layout->contents[index], stream = {0};
    size_t size = contents->size;
    layout->sections[index].common_flags |= SECTION_COMPRESSED;
    if (!size)
        return;
    if (layout->packs_as_llvm)
        zlib_pack(buffer_view(contents), SMALLEST_OUTPUT, &stream);
    else
        zlib_pack_quickly(buffer_view(contents), &stream);
    contents->size = 0;
    buffer_uleb(contents, size);
    buffer_uleb(contents, stream.size);
    buffer_bytes(contents, buffer_view(&stream));
    buffer_free(&stream);
}

/* `header` holds the magic number and the version. */
static void write_sections(Layout *layout, Buffer *header, Output *output)
{
    buffer_le64(header, layout->count);
    uint64_t offset = header->size + layout->count * SAMPLE_SECTION_ENTRY_SIZE;
    for (size_t i = 0; i < layout->count; i++) {
        layout->sections[layout->order[i]].offset = offset;
        offset += layout->contents[layout->order[i]].size;
    }
    for (size_t i = 0; i < layout->count; i++) {
        const SampleSection *section = &layout->sections[i];
        buffer_le64(header, section->type);
        buffer_le32(header, section->common_flags);
        buffer_le32(header, section->own_flags);
        buffer_le64(header, section->offset);
        buffer_le64(header, layout->contents[i].size);
    }
    output_write(output, buffer_view(header));
    for (size_t i = 0; i < layout->count; i++) {
        output_write(output, buffer_view(&layout->contents[layout->order[i]]));
        buffer_free(&layout->contents[layout->order[i]]);
    }
}

static void write_extensible(Encoder *e, Output *output)
{
    const SampleTraits *traits = &e->profile->traits;
    SampleExtras extras = sample_profile_extras(e->profile);
    e->with_vtables = extras.vtables && !e->options->omit_vtables;
    e->metadata_flags = traits->probe_based ? METADATA_SECTION_CHECKSUMS : 0;
    if (traits->context_sensitive || traits->preinlined || extras.attributes)
        e->metadata_flags |= METADATA_SECTION_ATTRIBUTES;

    Layout layout = choose_layout(e);
    Buffer header = e->out;
    for (size_t i = 0; i < layout.count; i++) {
        SampleSection *section = &layout.sections[layout.order[i]];
        e->out = (Buffer){0};
        section->own_flags = put_section(e, section);
        layout.contents[layout.order[i]] = e->out;
    }
    e->out = header;
    layout.packs_as_llvm = e->options->packs_as_llvm;
    if (e->options->compress)
        parallel_for(layout.count, parallel_workers(e->options->threads, LARGE_SECTIONS), compress_section, &layout);
    write_sections(&layout, &e->out, output);
}

/* Text can say things that would make a binary file unreadable. */
static bool check_encodable(const Encoder *e, Error *err)
{
    ARRAY_EACH (name, &e->names)
        if ((*name)->text.size && memchr((*name)->text.data, 0, (*name)->text.size))
            return error_set(err, "the name that starts with '%s' holds a NUL byte", (*name)->text.data);
    ARRAY_EACH (function, &e->profile->functions)
        for (uint32_t i = 0; i < (*function)->frame_count; i++)
            if (sample_location_line((*function)->frames[i].location) > SAMPLE_LARGEST_LINE_OFFSET)
                return error_set(err, "a context of '%.*s' has a line offset that does not fit 16 bits",
                                 BYTES_ARG((*function)->name->text));
    return true;
}

bool sample_write_binary(const SampleProfile *profile, const SampleWriteOptions *options, Output *output, Error *err)
{
    Encoder e = {profile, options};
    number_names_and_contexts(&e);
    bool ok = check_encodable(&e, err), extensible = options->format == SAMPLE_FORMAT_EXTENSIBLE;
    if (ok) {
        put(&e, extensible ? SAMPLE_MAGIC_EXTENSIBLE : SAMPLE_MAGIC_BINARY);
        put(&e, SAMPLE_FORMAT_VERSION);
        if (extensible) {
            write_extensible(&e, output);
        } else {
            put_summary(&e);
            put_names(&e, false);
            put_functions(&e, NULL);
            output_write(output, buffer_view(&e.out));
        }
    }
    buffer_free(&e.out);
    arena_free(&e.arena);
    return ok;
}
