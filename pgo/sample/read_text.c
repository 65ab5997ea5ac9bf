/* The text format:
 *     function:total:head           or [caller:3 @ function]:total:head
 *      line[.discriminator]: count [target:count]...
 *      line[.discriminator]: vtables name:count...
 *      line[.discriminator]: inlinee:total      whose own lines follow, indented by one more space
 *      !CFGChecksum: number         !Attributes: number         !Flat
 */
#include "pgo/sample/readers.h"

#include "pgo/sample/build.h"
#include "pgo/sample/format.h"
#include "support/lines.h"
#include "support/memory.h"

/* A function whose lines are being read. They gather on the parser's stacks, so its arrays get their exact size. */
typedef struct {
    FunctionSamples *samples;
    size_t first_record, first_inlinee;
} OpenFunction;

typedef struct {
    SampleProfile *profile;
    Arena *arena;
    Error *err;
    SampleLocation mask;
    ARRAY(OpenFunction) open;
    ARRAY(SampleRecord) records;
    ARRAY(SampleInlinee) inlinees;
    ARRAY(SampleFrame) frames;
    size_t metadata_depth; /* of the function that has had its metadata, or 0 */
    bool unsettled;
} TextParser;

static const char too_large[] = "a count does not fit 64 bits";

static bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static const char *skip_blanks(const char *at, const char *end)
{
    while (at < end && is_blank(*at))
        at++;
    return at;
}

/* Returns what follows the digits; NULL if there are none, or too many. */
static inline const char *scan_number(const char *at, const char *end, uint64_t *value)
{
    enum { ALWAYS_FITS = 19 };
    const char *first = at;
    uint64_t number = 0;
    for (; at < end && char_is_digit(*at); at++)
        number = number * 10 + (uint64_t)(*at - '0');
    *value = number;
    if (at == first || (at - first > ALWAYS_FITS && !bytes_parse_u64(bytes_between(first, at), 10, value)))
        return NULL;
    return at;
}

static inline const char *scan_location(const char *at, const char *end, SampleLocation *location)
{
    uint64_t line, discriminator = 0;
    at = scan_number(at, end, &line);
    if (at && at < end && *at == '.')
        at = scan_number(at + 1, end, &discriminator);
    *location = sample_location((uint32_t)line, (uint32_t)discriminator);
    return (line | discriminator) <= UINT32_MAX ? at : NULL;
}

/* Takes ":number" off the end. */
static bool take_last_count(Bytes *text, uint64_t *count)
{
    const char *end = text->data + text->size, *digits = end;
    while (digits > text->data && char_is_digit(digits[-1]))
        digits--;
    const char *colon = digits;
    while (colon > text->data && is_blank(colon[-1]))
        colon--;
    if (colon == text->data || colon[-1] != ':' || !scan_number(digits, end, count))
        return false;
    *text = bytes_between(text->data, colon - 1);
    return true;
}

static bool split_header(Bytes *name, uint64_t *total, uint64_t *head)
{
    return take_last_count(name, head) && take_last_count(name, total) && name->size;
}

bool sample_text_is_plausible(Bytes contents)
{
    LineReader lines;
    Error ignored;
    Bytes line;
    if (!lines_open(&lines, contents, &ignored))
        return false;
    while (lines_next(&lines, &line)) {
        uint64_t total, head;
        if (line.size && bytes_trim(line).size && bytes_trim(line).data[0] != '#')
            return !is_blank(line.data[0]) && split_header(&line, &total, &head);
    }
    return false;
}

static bool expected(TextParser *p, const char *what, Bytes line)
{
    enum { SHOWN = 120 };
    line = bytes_trim(line);
    for (size_t i = 0; i < line.size; i++)
        if ((unsigned char)line.data[i] < ' ' && line.data[i] != '\t')
            return error_set(p->err, "expected %s, found binary data", what);
    return error_set(p->err, "expected %s, found '%.*s%s'", what, BYTES_ARG(bytes_first(line, SHOWN)),
                     line.size > SHOWN ? "..." : "");
}

static void open_function(TextParser *p, FunctionSamples *samples)
{
    ARRAY_PUSH(NULL, &p->open, (OpenFunction){samples, p->records.count, p->inlinees.count});
    p->metadata_depth = 0;
}

/* Moves what is above `first` on a stack to the end of an array of the function. */
#define MOVE_FROM_STACK(arena, array, stack, first)                                                             \
    do {                                                                                                        \
        size_t moved_ = (stack)->count - (first);                                                               \
        SAMPLE_RESERVE(arena, (array)->items, (array)->capacity, (array)->count + moved_);                      \
        if (moved_)                                                                                             \
            memcpy((array)->items + (array)->count, (stack)->items + (first), moved_ * sizeof *(array)->items); \
        (array)->count += (uint32_t)moved_;                                                                     \
        (stack)->count = (first);                                                                               \
    } while (0)

static void close_functions_below(TextParser *p, size_t depth)
{
    while (p->open.count > depth) {
        OpenFunction function = ARRAY_POP(&p->open);
        MOVE_FROM_STACK(p->arena, &function.samples->body, &p->records, function.first_record);
        MOVE_FROM_STACK(p->arena, &function.samples->inlinees, &p->inlinees, function.first_inlinee);
    }
}

/* "name:3.1". A name may hold colons itself, and an offset may be negative. */
static SampleFrame parse_frame(TextParser *p, Bytes text)
{
    const char *end = text.data + text.size, *digits = end;
    while (digits > text.data && (char_is_digit(digits[-1]) || digits[-1] == '.'))
        digits--;
    bool negative = digits > text.data && digits[-1] == '-';
    const char *after_colon = digits - negative;
    SampleLocation location;
    if (after_colon > text.data && after_colon[-1] == ':' && scan_location(digits, end, &location) == end) {
        text = bytes_between(text.data, after_colon - 1);
        if (negative)
            location = sample_location(-sample_location_line(location), sample_location_discriminator(location));
    } else {
        location = 0;
    }
    return (SampleFrame){text.size ? sample_names_intern(p->profile->names, text) : NULL, location};
}

static const char *find_frame_separator(const char *first, const char *end)
{
    for (const char *at = first; (at = memchr(at, '@', (size_t)(end - at))); at++)
        if (at > first && at[-1] == ' ' && at + 1 < end && at[1] == ' ')
            return at - 1;
    return NULL;
}

static FunctionSamples *parse_context(TextParser *p, Bytes text)
{
    if (!bytes_ends_with(text, BYTES("]"))) {
        expected(p, "']' at the end of the context", text);
        return NULL;
    }
    p->frames.count = 0;
    for (const char *at = text.data + 1, *end = text.data + text.size - 1; at;) {
        const char *separator = find_frame_separator(at, end);
        SampleFrame frame = parse_frame(p, bytes_between(at, separator ? separator : end));
        if (!frame.name) {
            expected(p, "a function name in each frame of the context", text);
            return NULL;
        }
        if (p->frames.count == SAMPLE_DEPTH_LIMIT) {
            error_set(p->err, "the context has more than %d frames", SAMPLE_DEPTH_LIMIT);
            return NULL;
        }
        ARRAY_PUSH(NULL, &p->frames, frame);
        at = separator ? separator + strlen(" @ ") : NULL;
    }
    ARRAY_LAST(&p->frames).location = 0;
    return sample_profile_add_context(p->profile, p->frames.items, (uint32_t)p->frames.count);
}

static bool parse_header(TextParser *p, Bytes line)
{
    Bytes name = line;
    uint64_t total, head;
    if (!split_header(&name, &total, &head))
        return expected(p, "'function:total:head' or an indented line", line);
    close_functions_below(p, 0);

    SampleProfile *profile = p->profile;
    size_t known = profile->functions.count;
    bool has_context = name.data[0] == '[';
    if (known && has_context != profile->traits.context_sensitive)
        return error_set(p->err, "functions with and without a [context] cannot share a profile");
    profile->traits.context_sensitive = has_context;
    FunctionSamples *samples =
        has_context ? parse_context(p, name) : sample_profile_add(profile, sample_names_intern(profile->names, name));
    if (!samples)
        return false;
    p->unsettled |= profile->functions.count == known;
    open_function(p, samples);
    return (sample_count_add(&samples->total, total, 1) && sample_count_add(&samples->head, head, 1)) ||
           error_set(p->err, too_large);
}

/* Names that are not mangled may hold blanks and colons: a name ends at a colon that a whole number follows. */
static bool parse_targets(TextParser *p, SampleRecord *record, const char *at, const char *end)
{
    while ((at = skip_blanks(at, end)) < end) {
        const char *colon = at, *after;
        uint64_t count;
        do {
            colon = *at == ':' ? NULL : memchr(colon + 1, ':', (size_t)(end - colon - 1));
            if (!colon)
                return expected(p, "'target:count'", bytes_between(at, end));
            after = scan_number(colon + 1, end, &count);
        } while (!after || (after < end && !is_blank(*after)));
        const SampleName *name = sample_names_intern(p->profile->names, bytes_between(at, colon));
        sample_record_append_target(p->arena, record, name, count);
        at = after;
    }
    return sample_record_settle(record) || error_set(p->err, too_large);
}

static bool parse_record(TextParser *p, SampleLocation location, const char *at, const char *end)
{
    SampleRecord record = {.location = location};
    const char *after = scan_number(at, end, &record.count);
    if (!after || (after < end && !is_blank(*after)))
        return expected(p, "a count that fits 64 bits", bytes_between(at, end));
    if (after < end && !parse_targets(p, &record, after, end))
        return false;
    if (p->records.count > ARRAY_LAST(&p->open).first_record)
        p->unsettled |= location <= ARRAY_LAST(&p->records).location;
    ARRAY_PUSH(NULL, &p->records, record);
    return true;
}

static bool parse_vtables(TextParser *p, SampleLocation location, Bytes list)
{
    SampleRecords *vtables = &ARRAY_LAST(&p->open).samples->vtables;
    p->unsettled = true;
    return parse_targets(p, sample_records_append(p->arena, vtables, location, 0), list.data, list.data + list.size);
}

static bool parse_inlinee(TextParser *p, SampleLocation location, Bytes text)
{
    Bytes name = text;
    uint64_t total;
    if (!take_last_count(&name, &total) || !name.size)
        return expected(p, "a count or 'inlinee:total'", text);
    if (p->open.count == SAMPLE_DEPTH_LIMIT)
        return error_set(p->err, "inlining is nested more than %d deep", SAMPLE_DEPTH_LIMIT);
    SampleInlinee inlinee = {location, samples_create(p->arena, sample_names_intern(p->profile->names, name))};
    inlinee.callee->total = total;
    if (p->inlinees.count > ARRAY_LAST(&p->open).first_inlinee)
        p->unsettled |= !sample_inlinee_precedes(&ARRAY_LAST(&p->inlinees), &inlinee);
    ARRAY_PUSH(NULL, &p->inlinees, inlinee);
    open_function(p, inlinee.callee);
    return true;
}

static bool parse_metadata(TextParser *p, Bytes line)
{
    FunctionSamples *samples = ARRAY_LAST(&p->open).samples;
    SampleTraits *traits = &p->profile->traits;
    Bytes text = line;
    uint64_t value;
    p->metadata_depth = p->open.count;
    /* A remark for people that the function has no inlinees. */
    if (bytes_equal(text, BYTES("!Flat")) && p->open.count == 1) {
        samples->state = 1;
        return true;
    }
    bool has_value = take_last_count(&text, &value);
    if (has_value && bytes_equal(text, BYTES("!CFGChecksum"))) {
        samples->checksum = value ? value : samples->checksum;
        traits->probe_based |= value && p->open.count == 1;
        return true;
    }
    if (has_value && value <= UINT32_MAX && bytes_equal(text, BYTES("!Attributes"))) {
        samples->attributes = (uint32_t)value;
        traits->preinlined |= (value & SAMPLE_SHOULD_BE_INLINED) != 0;
        return true;
    }
    return expected(p, "'!CFGChecksum: number', '!Attributes: number' or '!Flat'", line);
}

static bool ambiguous_depth(TextParser *p, size_t depth)
{
    return error_set(p->err, "indented by %zu spaces where at most %zu can be; each level of inlining adds one", depth,
                     p->open.count);
}

/* A number is a count, unless it is as long as the MD5 of a name and a colon follows it. */
bool sample_text_is_inlinee(Bytes text)
{
    size_t digits = 0;
    while (digits < text.size && char_is_digit(text.data[digits]))
        digits++;
    if (!digits)
        return !bytes_starts_with(text, BYTES("vtables "));
    return digits >= SAMPLE_FEWEST_HASH_DIGITS && digits < text.size && text.data[digits] == ':';
}

static bool parse_indented(TextParser *p, size_t depth, const char *at, const char *end)
{
    if (!p->open.count)
        return expected(p, "'function:total:head' before the first indented line", bytes_between(at, end));
    close_functions_below(p, depth);
    /* Spare spaces do no harm until there is an inlinee that the line could belong to. */
    bool too_deep = depth > p->open.count;
    if (too_deep && p->inlinees.count > ARRAY_LAST(&p->open).first_inlinee)
        return ambiguous_depth(p, depth);
    if (*at == '!')
        return parse_metadata(p, bytes_between(at, end));
    if (p->metadata_depth == p->open.count)
        return error_set(p->err, "samples follow the function's metadata, which must come last");

    SampleLocation location;
    const char *colon = scan_location(at, end, &location);
    if (!colon || colon == end || *colon != ':')
        return expected(p, "'line[.discriminator]: count [target:count]...'", bytes_between(at, end));
    if (sample_location_line(location) > SAMPLE_LARGEST_LINE_OFFSET)
        return error_set(p->err, "the line offset %u does not fit 16 bits", sample_location_line(location));
    location &= p->mask;

    at = skip_blanks(colon + 1, end);
    Bytes rest = bytes_between(at, end);
    if (sample_text_is_inlinee(rest))
        return too_deep ? ambiguous_depth(p, depth) : parse_inlinee(p, location, rest);
    return bytes_consume(&rest, BYTES("vtables ")) ? parse_vtables(p, location, rest)
                                                   : parse_record(p, location, at, end);
}

static bool parse_line(TextParser *p, Bytes line)
{
    const char *at = line.data, *end = at + line.size;
    while (at < end && *at == ' ')
        at++;
    const char *text = skip_blanks(at, end);
    if (text == end || *text == '#')
        return true;
    if (text != at)
        return error_set(p->err, "a tab in the indentation is ambiguous; use one space for each level of inlining");
    return at == line.data ? parse_header(p, line) : parse_indented(p, (size_t)(at - line.data), at, end);
}

/* parse_metadata marks flat functions in `state`. */
static void finish_flat_functions(SampleProfile *profile, bool skip)
{
    SampleFunctions functions = skip ? sample_profile_take_functions(profile) : profile->functions;
    ARRAY_EACH (function, &functions) {
        if (skip && !(*function)->state)
            sample_profile_adopt(profile, *function);
        (*function)->state = 0;
    }
}

static bool parse_lines(TextParser *p, Bytes contents, const char *path)
{
    LineReader lines;
    if (!lines_open(&lines, contents, p->err))
        return error_prefix(p->err, "%s", path);
    for (Bytes line; lines_next(&lines, &line);)
        if (line.size && !parse_line(p, line))
            return error_prefix(p->err, "%s:%zu", path, lines.number);
    close_functions_below(p, 0);
    if (!p->profile->functions.count)
        return error_set(p->err, "%s: the file holds no samples", path);
    return !p->unsettled || sample_profile_settle(p->profile) || error_set(p->err, "%s: %s", path, too_large);
}

bool sample_read_text(SampleProfile *profile, Bytes contents, const char *path, const SampleReadOptions *options,
                      Error *err)
{
    profile->format = SAMPLE_FORMAT_TEXT;
    profile->traits.flow_sensitive = options->assume_flow_sensitive;
    TextParser parser = {profile, &profile->arena, err, sample_location_mask(profile, options)};
    bool ok = parse_lines(&parser, contents, path);
    finish_flat_functions(profile, options->skip_flat);
    free(parser.open.items);
    free(parser.records.items);
    free(parser.inlinees.items);
    free(parser.frames.items);
    return ok;
}
