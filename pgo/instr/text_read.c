/* The text format has one item on a line. Blank lines and lines that start with "#" mean nothing. */
#include "pgo/instr/readers.h"
#include "pgo/instr/sections.h"
#include "support/lines.h"
#include "support/memory.h"

#include <ctype.h>
#include <inttypes.h>
#include <strings.h>

enum { ANY_BASE = 0, DECIMAL = 10, QUOTED_BYTES = 80 };

typedef struct {
    InstrProfile *profile;
    LineReader lines;
    Bytes line; /* the current one; empty at the end of the file */
    Error *err;
    BytesMap target_hashes, vtable_hashes;
    Arena scratch;
} Parser;

static void advance(Parser *p)
{
    while (lines_next(&p->lines, &p->line)) {
        if (p->line.size && isspace((unsigned char)p->line.data[0]))
            p->line = bytes_trim(p->line);
        if (p->line.size && p->line.data[0] != '#')
            return;
    }
    p->line = BYTES("");
}

static bool expected(Parser *p, const char *what)
{
    if (p->line.size == 0)
        return error_set(p->err, "truncated: the file ends where %s should be", what);
    return error_set(p->err, "expected %s, found '%.*s'", what, BYTES_ARG(bytes_first(p->line, QUOTED_BYTES)));
}

static unsigned take_base_prefix(Bytes *text)
{
    if (text->size < 2 || text->data[0] != '0')
        return DECIMAL;
    int letter = tolower((unsigned char)text->data[1]);
    *text = bytes_after(*text, isdigit(letter) ? 1 : 2);
    return letter == 'x' ? 16 : letter == 'b' ? 2 : letter == 'o' || isdigit(letter) ? 8 : 0;
}

static bool parse_number(Bytes text, unsigned base, uint64_t *out)
{
    base = base == ANY_BASE ? take_base_prefix(&text) : base;
    return base != 0 && bytes_parse_u64(text, base, out);
}

static bool read_number(Parser *p, unsigned base, uint64_t largest, const char *what, uint64_t *out)
{
    if (!parse_number(p->line, base, out) || *out > largest)
        return expected(p, what);
    advance(p);
    return true;
}

/* The number of items that follow, each on a line of its own. */
static bool read_length(Parser *p, unsigned base, const char *what, uint32_t *out)
{
    uint64_t length;
    if (!parse_number(p->line, base, &length))
        return expected(p, what);
    if (length > MIN(p->lines.rest.size, UINT32_MAX))
        return error_set(p->err, "truncated: %s is %" PRIu64 ", but only %zu bytes follow", what, length,
                         p->lines.rest.size);
    *out = (uint32_t)length;
    advance(p);
    return true;
}

static bool read_trace(Parser *p)
{
    Trace trace = {0};
    if (!read_number(p, ANY_BASE, UINT64_MAX, "the weight of a trace", &trace.weight))
        return false;
    if (p->line.size == 0)
        return expected(p, "the functions of a trace");
    U64Array functions = {0};
    for (Bytes rest = p->line; rest.size;) {
        Bytes name = bytes_trim(bytes_split(&rest, ','));
        if (name.size)
            ARRAY_PUSH(&p->profile->arena, &functions, hash_md5(name));
    }
    trace.functions = functions.items;
    trace.length = functions.count;
    ARRAY_PUSH(NULL, &p->profile->traces, trace);
    advance(p);
    return true;
}

static bool read_traces(Parser *p)
{
    uint32_t count = 0;
    bool ok = read_length(p, ANY_BASE, "the number of traces", &count) &&
              read_number(p, ANY_BASE, UINT64_MAX, "the number of traces seen", &p->profile->traces_seen);
    for (; ok && count > 0; count--)
        ok = read_trace(p);
    return ok;
}

static bool read_directive(Parser *p)
{
    static const struct {
        const char *text;
        uint64_t sets, clears;
    } directives[] = {
        {":fe"},
        {":ir", VARIANT_IR},
        {":csir", VARIANT_IR | VARIANT_CONTEXT_SENSITIVE},
        {":entry_first", VARIANT_ENTRY_FIRST},
        {":not_entry_first", 0, VARIANT_ENTRY_FIRST},
        {":instrument_loop_entries", VARIANT_LOOP_ENTRIES},
        {":single_byte_coverage", VARIANT_BYTE_COVERAGE},
        {":temporal_prof_traces", VARIANT_TEMPORAL},
    };
    for (size_t i = 0; i < COUNT_OF(directives); i++) {
        if (strlen(directives[i].text) != p->line.size ||
            strncasecmp(directives[i].text, p->line.data, p->line.size) != 0)
            continue;
        p->profile->variant = (p->profile->variant | directives[i].sets) & ~directives[i].clears;
        advance(p);
        return directives[i].sets != VARIANT_TEMPORAL || read_traces(p);
    }
    return expected(p, "a header such as ':ir'");
}

static bool read_counters(Parser *p, InstrRecord *record)
{
    if (bytes_equal(p->line, BYTES("0")))
        return error_set(p->err, "the number of counters is zero");
    if (!read_length(p, DECIMAL, "the number of counters", &record->counter_count))
        return false;
    uint64_t *counters = ARENA_ARRAY(&p->profile->arena, uint64_t, record->counter_count);
    record->counters = counters;
    for (uint32_t i = 0; i < record->counter_count; i++)
        if (!read_number(p, DECIMAL, UINT64_MAX, "a count", &counters[i]))
            return false;
    return record->counter_count > 0 || error_set(p->err, "the number of counters is zero");
}

bool text_is_bitmap_size(Bytes line)
{
    uint64_t size;
    return bytes_consume(&line, BYTES("$")) && parse_number(bytes_trim(line), ANY_BASE, &size);
}

static bool read_bitmap(Parser *p, InstrRecord *record)
{
    p->line = bytes_trim(bytes_after(p->line, 1));
    if (!read_length(p, ANY_BASE, "the number of bitmap bytes", &record->bitmap_size))
        return false;
    record->bitmap = arena_alloc(&p->profile->arena, record->bitmap_size);
    for (uint32_t i = 0; i < record->bitmap_size; i++) {
        uint64_t byte;
        if (!read_number(p, ANY_BASE, UINT8_MAX, "a bitmap byte", &byte))
            return false;
        record->bitmap[i] = (uint8_t)byte;
    }
    return true;
}

static uint64_t hash_symbol(Parser *p, ValueKind kind, Bytes name)
{
    if (bytes_equal(name, BYTES(EXTERNAL_SYMBOL)))
        return 0;
    bool is_vtable = kind == VALUE_VTABLE, is_new;
    MapValue *hash = bytes_map_put(&p->scratch, is_vtable ? &p->vtable_hashes : &p->target_hashes, name, &is_new);
    if (is_new) {
        hash->number = hash_md5(name);
        BytesArray *names = is_vtable ? &p->profile->vtable_names : &p->profile->target_names;
        ARRAY_PUSH(NULL, names, name);
    }
    return hash->number;
}

static bool read_value(Parser *p, ValueKind kind, ValueCount *out)
{
    size_t colon = bytes_find_last(p->line, BYTES(":"));
    Bytes value = bytes_trim(bytes_first(p->line, colon));
    if (colon == BYTES_NOT_FOUND || value.size == 0 ||
        !parse_number(bytes_trim(bytes_after(p->line, colon + 1)), DECIMAL, &out->count) ||
        (kind == VALUE_MEMOP_SIZE && !parse_number(value, DECIMAL, &out->value)))
        return expected(p, kind == VALUE_MEMOP_SIZE ? "'size:count'" : "'name:count'");
    if (kind != VALUE_MEMOP_SIZE)
        out->value = hash_symbol(p, kind, value);
    advance(p);
    return true;
}

static bool read_site(Parser *p, ValueKind kind, ValueSite *site)
{
    if (!read_length(p, DECIMAL, "the number of values at a site", &site->count))
        return false;
    site->capacity = site->count;
    site->values = ARENA_ARRAY(&p->profile->arena, ValueCount, site->count);
    for (uint32_t i = 0; i < site->count; i++)
        if (!read_value(p, kind, &site->values[i]))
            return false;
    return true;
}

/* Kinds may come in any order, so each is read into sites[kind] first. */
static bool read_kind(Parser *p, InstrRecord *record, ValueSite **sites)
{
    uint64_t kind;
    if (!read_number(p, DECIMAL, VALUE_KIND_COUNT - 1, "a kind of value, 0 to 2", &kind))
        return false;
    if (record->site_count[kind])
        return error_set(p->err, "kind %" PRIu64 " of value appears twice", kind);
    if (!read_length(p, DECIMAL, "the number of value sites", &record->site_count[kind]))
        return false;
    sites[kind] = ARENA_ARRAY(&p->profile->arena, ValueSite, record->site_count[kind]);
    for (uint32_t i = 0; i < record->site_count[kind]; i++)
        if (!read_site(p, (ValueKind)kind, &sites[kind][i]))
            return false;
    return true;
}

static bool read_values(Parser *p, InstrRecord *record)
{
    uint64_t kind_count;
    if (!parse_number(p->line, DECIMAL, &kind_count) || kind_count > UINT32_MAX)
        return true; /* it is the next function's name */
    if (kind_count == 0 || kind_count > VALUE_KIND_COUNT)
        return expected(p, "the next function, or a number of value kinds from 1 to 3");
    advance(p);
    ValueSite *sites[VALUE_KIND_COUNT] = {0};
    for (; kind_count > 0; kind_count--)
        if (!read_kind(p, record, sites))
            return false;
    record->sites = ARENA_ARRAY(&p->profile->arena, ValueSite, record_total_sites(record));
    for (ValueKind kind = 0; kind < VALUE_KIND_COUNT; kind++)
        if (sites[kind])
            memcpy(record_sites(record, kind), sites[kind], record->site_count[kind] * sizeof(ValueSite));
    return true;
}

static bool read_record(Parser *p)
{
    InstrRecord record = {.name = p->line};
    advance(p);
    if (!read_number(p, ANY_BASE, UINT64_MAX, "the function's hash", &record.hash) || !read_counters(p, &record) ||
        (text_is_bitmap_size(p->line) && !read_bitmap(p, &record)) || !read_values(p, &record))
        return error_prefix(p->err, "function '%.*s'", BYTES_ARG(bytes_first(record.name, 1024)));
    ARRAY_PUSH(NULL, &p->profile->records, record);
    return true;
}

/* A crash can leave a block of zeros in a file, which must not pass for part of a name. */
static bool check_no_zero_byte(LineReader lines, const char *name, Error *err)
{
    if (lines.rest.size == 0 || !memchr(lines.rest.data, 0, lines.rest.size))
        return true;
    for (Bytes line; lines_next(&lines, &line) && !memchr(line.data, 0, line.size);) {
    }
    return error_set(err, "%s:%zu: a NUL byte; the file is damaged, or is no text profile", name, lines.number);
}

bool text_read(InstrProfile *profile, const char *name, const ReadOptions *options, Error *err)
{
    Parser p = {.profile = profile, .err = err};
    if (!lines_open(&p.lines, profile->input.contents, err))
        return error_prefix(err, "%s", name);
    if (!check_no_zero_byte(p.lines, name, err))
        return false;
    advance(&p);
    bool ok = true;
    while (ok && bytes_starts_with(p.line, BYTES(":")))
        ok = read_directive(&p);
    while (ok && p.line.size)
        ok = read_record(&p);
    arena_free(&p.scratch);
    if (!ok)
        return error_prefix(err, "%s:%zu", name, p.lines.number);
    hash_record_names(&profile->records, options->threads);
    return true;
}
