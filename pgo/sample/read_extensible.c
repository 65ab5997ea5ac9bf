/* The extensible binary format: a table of sections, each of which may be compressed. */
#include "pgo/sample/readers.h"

#include "pgo/sample/decoder.h"
#include "pgo/sample/format.h"
#include "support/compress.h"
#include "support/input.h"
#include "support/memory.h"

typedef struct {
    SampleDecoder d;
    const SampleReadOptions *options;
    Bytes offsets;          /* the latest function offset table */
    ARRAY(char *) unpacked; /* names and offsets point into these */
    IntMap wanted_guids;
    BytesMap wanted_names;
    bool knows_wanted;
} ExtensibleReader;

const char *sample_section_name(uint64_t type)
{
    switch (type) {
    case 0:
        return "InvalidSection";
    case SAMPLE_SECTION_SUMMARY:
        return "ProfileSummarySection";
    case SAMPLE_SECTION_NAMES:
        return "NameTableSection";
    case SAMPLE_SECTION_SYMBOLS:
        return "ProfileSymbolListSection";
    case SAMPLE_SECTION_OFFSETS:
        return "FuncOffsetTableSection";
    case SAMPLE_SECTION_METADATA:
        return "FunctionMetadata";
    case SAMPLE_SECTION_CONTEXTS:
        return "CSNameTableSection";
    case SAMPLE_SECTION_FUNCTIONS:
        return "LBRProfileSection";
    default:
        return "UnknownSection";
    }
}

bool sample_read_sections(Bytes contents, Arena *arena, SampleSections *sections, Error *err)
{
    Cursor in = cursor_over(contents);
    if (!sample_decode_version(&in, err))
        return false;
    uint64_t count = cursor_u64(&in);
    if (in.failed || count > cursor_left(&in) / SAMPLE_SECTION_ENTRY_SIZE)
        return error_set(err, "the section table is cut short");
    uint64_t room = contents.size;
    for (uint64_t i = 0; i < count; i++) {
        SampleSection section = {.type = cursor_u64(&in)};
        section.common_flags = cursor_u32(&in);
        section.own_flags = cursor_u32(&in);
        section.offset = cursor_u64(&in);
        section.size = cursor_u64(&in);
        if (section.size && (section.offset > contents.size || section.size > contents.size - section.offset))
            return error_set(err, "%s ends beyond the file, which is cut short or damaged",
                             sample_section_name(section.type));
        if (section.size > room)
            return error_set(err, "the sections overlap");
        room -= section.size;
        ARRAY_PUSH(arena, sections, section);
    }
    return true;
}

/* Needs the flags of the name table. */
static void gather_wanted(ExtensibleReader *r)
{
    const SampleReadOptions *options = r->options;
    const SampleTraits *traits = &r->d.profile->traits;
    for (size_t i = 0; i < options->wanted_count; i++) {
        SuffixElision policy = options->wanted_elision ? options->wanted_elision[i] : SUFFIX_ELIDE_NONE;
        Bytes name = sample_canonical_name(options->wanted[i], policy, traits->unique_suffixes);
        if (traits->hashed_names)
            int_set_add(&r->d.scratch, &r->wanted_guids, hash_md5(name));
        else
            bytes_map_put(&r->d.scratch, &r->wanted_names, name, NULL);
        if (options->remapper)
            remapper_add(options->remapper, name);
    }
    r->knows_wanted = true;
}

static bool is_wanted(const ExtensibleReader *r, Bytes text, uint64_t guid)
{
    if (r->d.profile->traits.hashed_names)
        return int_map_find(&r->wanted_guids, text.data ? hash_md5(text) : guid);
    Bytes equivalent;
    return bytes_map_find(&r->wanted_names, text) ||
           (r->options->remapper && remapper_find(r->options->remapper, text, &equivalent));
}

static bool context_leads_to(const ContextEntry *outer, const ContextEntry *inner)
{
    uint32_t last = outer->frame_count - 1;
    return outer->frame_count <= inner->frame_count && outer->frames[last].name == inner->frames[last].name &&
           memcmp(outer->frames, inner->frames, last * sizeof(SampleFrame)) == 0;
}

/* Reads the key of an entry in the offset table. Contexts are sorted, so those that a wanted one calls follow it. */
static bool next_is_wanted(ExtensibleReader *r, const ContextEntry **wanted_root)
{
    if (!r->d.profile->traits.context_sensitive) {
        const NameEntry *entry = decode_name_entry(&r->d);
        return entry && is_wanted(r, entry->text, entry->guid);
    }
    const ContextEntry *context = decode_context_entry(&r->d);
    if (!context)
        return false;
    if (*wanted_root && context_leads_to(*wanted_root, context))
        return true;
    const SampleName *leaf = context->frames[context->frame_count - 1].name;
    if (!is_wanted(r, leaf->text, leaf->guid))
        return false;
    *wanted_root = context;
    return true;
}

static void read_wanted_functions(ExtensibleReader *r)
{
    SampleDecoder *d = &r->d;
    if (!r->knows_wanted)
        gather_wanted(r);
    Cursor functions = d->in;
    U64Array offsets = {0};
    const ContextEntry *wanted_root = NULL;
    d->in = cursor_over(r->offsets);
    for (uint32_t left = decode_count(d, 2); left && !d->in.failed; left--) {
        bool wanted = next_is_wanted(r, &wanted_root);
        uint64_t offset = cursor_uleb(&d->in);
        if (wanted)
            ARRAY_PUSH(&d->scratch, &offsets, offset);
    }
    bool table_is_sound = !d->in.failed;
    d->in = functions;
    size_t size = cursor_left(&functions), decoded = 0;
    for (size_t i = 0; i < offsets.count && table_is_sound && !d->in.failed; i++) {
        /* Entries that overlap could make us decode the same bytes without end. */
        table_is_sound = offsets.items[i] < size && decoded < size;
        if (table_is_sound) {
            d->in.at = functions.at + offsets.items[i];
            decode_function(d);
            decoded += (size_t)(d->in.at - functions.at) - offsets.items[i];
        }
    }
    if (!table_is_sound)
        decoder_fail(d, "the function offset table does not fit it");
    if (!d->in.failed)
        d->in.at = d->in.end;
}

static void read_functions(ExtensibleReader *r)
{
    /* A summary that has to be computed needs every function. */
    if (r->options->only_wanted && r->offsets.size && r->d.profile->stored_summary)
        read_wanted_functions(r);
    while (!r->d.in.failed && cursor_left(&r->d.in))
        decode_function(&r->d);
    /* Metadata finds inlinees by searching. */
    if (r->d.unsettled)
        sample_profile_settle(r->d.profile);
    r->d.unsettled = false;
}

/* `samples` is NULL for a function that was not decoded. */
static void read_function_metadata(SampleDecoder *d, FunctionSamples *samples, uint32_t flags, uint32_t depth)
{
    if (!cursor_left(&d->in))
        return;
    uint64_t checksum = flags & METADATA_SECTION_CHECKSUMS ? cursor_uleb(&d->in) : 0;
    uint64_t attributes = flags & METADATA_SECTION_ATTRIBUTES ? cursor_uleb(&d->in) : 0;
    if (samples) {
        samples->checksum = checksum;
        samples->attributes = (uint32_t)attributes;
    }
    if (d->profile->traits.context_sensitive)
        return;
    uint32_t count = decode_count(d, 3);
    if (count && depth == SAMPLE_DEPTH_LIMIT)
        decoder_fail(d, "inlining is nested too deep");
    for (uint32_t i = 0; i < count; i++) {
        SampleLocation location = decode_location(d) & d->mask;
        const NameEntry *entry = decode_name_entry(d);
        if (!entry)
            return;
        read_function_metadata(d, samples ? samples_find_inlinee(samples, location, entry->name) : NULL, flags,
                               depth + 1);
    }
}

static void read_metadata(SampleDecoder *d, uint32_t flags)
{
    d->profile->traits.probe_based = flags & METADATA_SECTION_CHECKSUMS;
    while (!d->in.failed && cursor_left(&d->in)) {
        FunctionSamples *samples;
        if (d->profile->traits.context_sensitive) {
            const ContextEntry *entry = decode_context_entry(d);
            samples = entry ? entry->function : NULL;
        } else {
            const NameEntry *entry = decode_name_entry(d);
            samples = entry ? entry->function : NULL;
        }
        read_function_metadata(d, samples, flags, 1);
    }
}

static void read_summary(ExtensibleReader *r, uint32_t flags)
{
    SampleProfile *profile = r->d.profile;
    profile->traits.partial = flags & SUMMARY_SECTION_PARTIAL;
    profile->traits.preinlined = flags & SUMMARY_SECTION_PREINLINED;
    profile->traits.flow_sensitive = flags & SUMMARY_SECTION_FLOW_SENSITIVE;
    profile->traits.context_sensitive = flags & SUMMARY_SECTION_CONTEXTS;
    r->d.has_vtables = flags & SUMMARY_SECTION_VTABLES;
    r->d.mask = sample_location_mask(profile, r->options);
    if (profile->stored_summary || profile->functions.count)
        decoder_fail(&r->d, "the summary must come once, before the functions");
    decode_summary(&r->d);
}

static void read_symbols(SampleDecoder *d)
{
    SampleProfile *profile = d->profile;
    Bytes list = cursor_bytes(&d->in, cursor_left(&d->in));
    if (profile->has_symbol_list || (list.size && list.data[list.size - 1]))
        decoder_fail(d, profile->has_symbol_list ? "there are two symbol lists" : "the last symbol is cut short");
    profile->symbol_list = arena_bytes(&profile->arena, list);
    profile->has_symbol_list = true;
}

static void decode_section(ExtensibleReader *r, const SampleSection *section)
{
    SampleDecoder *d = &r->d;
    switch (section->type) {
    case SAMPLE_SECTION_SUMMARY:
        read_summary(r, section->own_flags);
        break;
    case SAMPLE_SECTION_NAMES:
        d->profile->traits.unique_suffixes = section->own_flags & NAMES_SECTION_UNIQUE_SUFFIXES;
        decode_name_table(d, section->own_flags);
        break;
    case SAMPLE_SECTION_CONTEXTS:
        decode_context_table(d);
        break;
    case SAMPLE_SECTION_OFFSETS:
        r->offsets = cursor_bytes(&d->in, cursor_left(&d->in));
        break;
    case SAMPLE_SECTION_FUNCTIONS:
        read_functions(r);
        r->offsets = (Bytes){0};
        break;
    case SAMPLE_SECTION_METADATA:
        read_metadata(d, section->own_flags);
        break;
    case SAMPLE_SECTION_SYMBOLS:
        read_symbols(d);
        break;
    default: /* the format lets other tools add their own */
        d->in.at = d->in.end;
    }
    if (cursor_left(&d->in))
        decoder_fail(d, "data is left over");
}

static bool unpack_section(ExtensibleReader *r, Bytes *data, Error *err)
{
    Cursor in = cursor_over(*data);
    uint64_t size = cursor_uleb(&in);
    Bytes stream = cursor_bytes(&in, cursor_uleb(&in));
    if (in.failed || size > INPUT_SIZE_LIMIT)
        return error_set(err, "the size of the compressed data is wrong");
    Buffer unpacked = {0};
    bool ok = zlib_unpack(stream, size, &unpacked, err);
    ARRAY_PUSH(&r->d.scratch, &r->unpacked, unpacked.data);
    *data = buffer_view(&unpacked);
    return ok;
}

static bool read_sections(ExtensibleReader *r, Bytes contents, Error *err)
{
    SampleSections sections = {0};
    if (!sample_read_sections(contents, &r->d.scratch, &sections, err))
        return false;
    ARRAY_EACH (section, &sections)
        if (section->type == SAMPLE_SECTION_NAMES &&
            section->own_flags & (NAMES_SECTION_MD5 | NAMES_SECTION_FIXED_WIDTH))
            r->d.profile->traits.hashed_names = true;
    ARRAY_EACH (section, &sections) {
        if (!section->size || (r->options->skip_flat && section->common_flags & SECTION_FLAT))
            continue;
        const char *name = sample_section_name(section->type);
        Bytes data = bytes_make(contents.data + section->offset, section->size);
        if (section->common_flags & SECTION_COMPRESSED && !unpack_section(r, &data, err))
            return error_prefix(err, "%s", name);
        decoder_start(&r->d, data);
        decode_section(r, section);
        if (!decoder_check(&r->d, name, err))
            return false;
    }
    const SampleProfile *profile = r->d.profile;
    return profile->stored_summary || profile->functions.count || error_set(err, "the file holds no samples");
}

bool sample_read_extensible(SampleProfile *profile, Bytes contents, const SampleReadOptions *options, Error *err)
{
    profile->format = SAMPLE_FORMAT_EXTENSIBLE;
    ExtensibleReader reader = {.d = {.profile = profile, .mask = UINT64_MAX}, .options = options};
    bool ok = read_sections(&reader, contents, err);
    if (reader.knows_wanted && options->remapper)
        remapper_clear(options->remapper);
    ARRAY_EACH (block, &reader.unpacked)
        free(*block);
    decoder_finish(&reader.d);
    return ok;
}
