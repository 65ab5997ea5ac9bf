/* The YAML form, which `show --memory` prints. It is read event by event, so that nesting, aliases and size cost
 * nothing beyond what the form itself holds. The first error sticks and ends every loop. */
#include "pgo/memory/readers.h"

#include "pgo/instr/sections.h"
#include "pgo/names.h"
#include "support/lines.h"
#include "support/memory.h"

#include <inttypes.h>
#include <yaml.h>

typedef struct {
    yaml_parser_t parser;
    yaml_event_t event; /* the next one to use */
    const char *name;
    MemoryProfile *memory;
    Arena *arena;
    ARRAY(Frame) frames;
    bool failed;
    Error *err;
} Reader;

bool memory_is_yaml(Bytes text)
{
    LineReader lines;
    Error ignored;
    Bytes line = {0};
    if (!lines_open(&lines, text, &ignored))
        return false;
    while (lines_next(&lines, &line) && (line.size == 0 || line.data[0] == '#'))
        continue;
    return bytes_in_list(bytes_split(&line, ' '), "--- %YAML HeapProfileRecords: DataAccessProfiles:");
}

static PRINTF_LIKE(3) void fail_at(Reader *r, yaml_mark_t place, const char *format, ...)
{
    if (r->failed)
        return;
    r->failed = true;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(r->err->message, sizeof r->err->message, format, arguments);
    va_end(arguments);
    error_prefix(r->err, "%s:%zu:%zu", r->name, place.line + 1, place.column + 1);
}

#define FAIL(r, ...) fail_at(r, (r)->event.start_mark, __VA_ARGS__)
#define QUOTED(text) BYTES_ARG(bytes_first(text, 100))

static void advance(Reader *r)
{
    yaml_event_delete(&r->event);
    if (r->failed || yaml_parser_parse(&r->parser, &r->event))
        return;
    if (r->parser.error == YAML_MEMORY_ERROR)
        out_of_memory();
    fail_at(r, r->parser.error == YAML_READER_ERROR ? r->parser.mark : r->parser.problem_mark, "%s", r->parser.problem);
}

static bool accept(Reader *r, yaml_event_type_t type)
{
    bool matches = !r->failed && r->event.type == type;
    if (matches)
        advance(r);
    return matches;
}

/* The text of the next event, which should be a scalar. It is valid until the reader advances. */
static Bytes peek(Reader *r, const char *wanted)
{
    if (r->event.type != YAML_SCALAR_EVENT) {
        FAIL(r, "expected %s", wanted);
        return BYTES("");
    }
    /* To YAML it is a letter, so it would turn a GUID into a name. */
    Bytes text = bytes_make(r->event.data.scalar.value, r->event.data.scalar.length), space = BYTES("\u00a0");
    if (bytes_starts_with(text, space) || bytes_ends_with(text, space))
        FAIL(r, "a no-break space (U+00A0) is beside %s; replace it with a plain one", wanted);
    return text;
}

/* Enters a list or mapping. False if it is left out, as in "key:". */
static bool enter(Reader *r, yaml_event_type_t start)
{
    if (accept(r, start))
        return true;
    const char *wanted = start == YAML_SEQUENCE_START_EVENT ? "a list" : "a mapping";
    Bytes text = peek(r, wanted);
    if (text.size && !bytes_in_list(text, "~ null"))
        FAIL(r, "expected %s", wanted);
    advance(r);
    return false;
}

#define EACH_ITEM(r)                                       \
    for (bool more_ = enter(r, YAML_SEQUENCE_START_EVENT); \
         more_ && !(r)->failed && !accept(r, YAML_SEQUENCE_END_EVENT);)

typedef struct {
    const char *const *keys;
    size_t key_count, required_count; /* the required ones come first */
    yaml_mark_t place;
    bool is_open;
    uint32_t seen;
    size_t key; /* the position of the last one read */
} Mapping;

/* False at the end of the mapping. */
static bool next_key(Reader *r, Mapping *mapping)
{
    if (!mapping->is_open || accept(r, YAML_MAPPING_END_EVENT)) {
        size_t missing = (size_t)__builtin_ctz(~mapping->seen);
        if (missing < mapping->required_count)
            fail_at(r, mapping->place, "missing required key '%s'", mapping->keys[missing]);
        return false;
    }
    Bytes text = peek(r, "a key");
    for (mapping->key = 0; mapping->key < mapping->key_count; mapping->key++)
        if (bytes_equal(text, bytes_of(mapping->keys[mapping->key])))
            break;
    if (mapping->key == mapping->key_count || mapping->seen >> mapping->key & 1)
        FAIL(r, "%s key '%.*s'", mapping->key == mapping->key_count ? "unknown" : "repeated", QUOTED(text));
    mapping->seen |= 1U << mapping->key;
    advance(r);
    return !r->failed;
}

static Mapping open_mapping(Reader *r, const char *const *keys, size_t key_count, size_t required_count)
{
    Mapping mapping = {keys, key_count, required_count, r->event.start_mark};
    mapping.is_open = enter(r, YAML_MAPPING_START_EVENT);
    return mapping;
}

#define EACH_KEY(mapping, r, keys, required_count) \
    for (Mapping mapping = open_mapping(r, keys, COUNT_OF(keys), required_count); next_key(r, &mapping);)

static bool consume_hex_prefix(Bytes *text)
{
    return bytes_consume(text, BYTES("0x")) || bytes_consume(text, BYTES("0X"));
}

static uint64_t read_number(Reader *r, uint64_t limit)
{
    Bytes text = peek(r, "a number"), digits = text;
    unsigned base = consume_hex_prefix(&digits) ? 16 : bytes_starts_with(text, BYTES("0")) ? 8 : 10;
    uint64_t number = 0;
    if (!bytes_parse_u64(digits, base, &number) || number > limit)
        FAIL(r, "'%.*s' is not a whole number from 0 to %" PRIu64, QUOTED(text), limit);
    advance(r);
    return number;
}

static bool read_truth(Reader *r)
{
    Bytes text = peek(r, "true or false");
    bool is_true = bytes_in_list(text, "true True TRUE yes Yes YES y Y on On ON");
    if (!is_true && !bytes_in_list(text, "false False FALSE no No NO n N off Off OFF"))
        FAIL(r, "'%.*s' is neither true nor false", QUOTED(text));
    advance(r);
    return is_true;
}

static uint64_t read_guid(Reader *r)
{
    Bytes text = peek(r, "a function"), digits = text;
    if (consume_hex_prefix(&digits))
        return read_number(r, UINT64_MAX);
    if (strspn(text.data, "0123456789") == text.size)
        FAIL(r, "expected a function's name, or its GUID in hexadecimal after 0x");
    uint64_t guid = memory_function_guid(text);
    advance(r);
    return guid;
}

static Bytes read_name(Reader *r)
{
    Bytes text = arena_bytes(r->arena, peek(r, "a name"));
    if (!name_section_can_hold(text))
        FAIL(r, "a name cannot be empty or hold the byte 1");
    advance(r);
    return text;
}

static Frame read_frame(Reader *r)
{
    static const char *const keys[] = {"Function", "LineOffset", "Column", "IsInlineFrame"};
    Frame frame = {0};
    EACH_KEY (mapping, r, keys, 4) {
        if (mapping.key == 0)
            frame.function = read_guid(r);
        else if (mapping.key == 3)
            frame.is_inline = read_truth(r);
        else
            *(mapping.key == 1 ? &frame.line_offset : &frame.column) = (uint32_t)read_number(r, UINT32_MAX);
    }
    return frame;
}

static CallStack read_stack(Reader *r)
{
    r->frames.count = 0;
    EACH_ITEM (r) {
        if (r->frames.count == LONGEST_CALL_STACK)
            FAIL(r, "a call stack is limited to %d frames", LONGEST_CALL_STACK);
        ARRAY_PUSH(NULL, &r->frames, read_frame(r));
    }
    return (CallStack){ARENA_COPY(r->arena, Frame, r->frames.items, r->frames.count), r->frames.count};
}

static const char *read_stats(Reader *r)
{
    const Schema *schema = &r->memory->schema;
    char *stats = arena_zeroed(r->arena, schema->size);
    EACH_KEY (mapping, r, stat_names, 0)
        stat_set(schema, stats, (Stat)mapping.key, read_number(r, stat_limit(schema, (Stat)mapping.key)));
    return stats;
}

static Allocation read_allocation(Reader *r)
{
    static const char *const keys[] = {"Callstack", "MemInfoBlock"};
    Allocation allocation = {0};
    EACH_KEY (mapping, r, keys, 2) {
        if (mapping.key == 0)
            allocation.stack = read_stack(r);
        else
            allocation.stats = read_stats(r);
    }
    return allocation;
}

static MemoryCallSite read_call_site(Reader *r)
{
    static const char *const keys[] = {"Frames", "CalleeGuids"};
    /* LLVM 20 lists only the frames. */
    if (r->event.type == YAML_SEQUENCE_START_EVENT)
        return (MemoryCallSite){read_stack(r)};
    MemoryCallSite site = {0};
    EACH_KEY (mapping, r, keys, 1) {
        if (mapping.key == 0)
            site.stack = read_stack(r);
        else
            EACH_ITEM (r)
                ARRAY_PUSH(r->arena, &site.callees, read_guid(r));
    }
    return site;
}

static MemoryRecord read_record(Reader *r)
{
    static const char *const keys[] = {"GUID", "AllocSites", "CallSites"};
    MemoryRecord record = {0};
    EACH_KEY (mapping, r, keys, 1) {
        if (mapping.key == 0)
            record.guid = read_guid(r);
        else if (mapping.key == 1)
            EACH_ITEM (r)
                ARRAY_PUSH(r->arena, &record.allocations, read_allocation(r));
        else
            EACH_ITEM (r)
                ARRAY_PUSH(r->arena, &record.call_sites, read_call_site(r));
    }
    return record;
}

static DataPlace read_place(Reader *r)
{
    static const char *const keys[] = {"FileName", "Line"};
    DataPlace place = {0};
    EACH_KEY (mapping, r, keys, 1) {
        if (mapping.key == 0)
            place.file = read_name(r);
        else
            place.line = (uint32_t)read_number(r, UINT32_MAX);
    }
    return place;
}

static DataAccess read_access(Reader *r)
{
    static const char *const keys[] = {"AccessCount", "Hash", "Symbol", "Locations"};
    DataAccess access = {0};
    EACH_KEY (mapping, r, keys, 1) {
        if (mapping.key < 2)
            *(mapping.key == 0 ? &access.count : &access.literal_hash) = read_number(r, UINT64_MAX);
        else if (mapping.key == 2)
            access.symbol = name_without_suffixes(read_name(r));
        else
            EACH_ITEM (r)
                ARRAY_PUSH(r->arena, &access.places, read_place(r));
    }
    return access;
}

static void read_data(Reader *r, DataProfile *data)
{
    static const char *const keys[] = {"SampledRecords", "KnownColdSymbols", "KnownColdStrHashes"};
    EACH_KEY (mapping, r, keys, 0) {
        EACH_ITEM (r) {
            if (mapping.key == 0)
                ARRAY_PUSH(r->arena, &data->sampled, read_access(r));
            else if (mapping.key == 1)
                ARRAY_PUSH(r->arena, &data->cold_symbols, name_without_suffixes(read_name(r)));
            else
                ARRAY_PUSH(r->arena, &data->cold_literals, read_number(r, UINT64_MAX));
        }
    }
}

static void read_document(Reader *r)
{
    static const char *const keys[] = {"HeapProfileRecords", "DataAccessProfiles"};
    EACH_KEY (mapping, r, keys, 0) {
        if (mapping.key == 1)
            read_data(r, &r->memory->data);
        else
            EACH_ITEM (r)
                ARRAY_PUSH(r->arena, &r->memory->records, read_record(r));
    }
}

bool memory_yaml_read(InstrProfile *profile, const char *name, Error *err)
{
    Reader r = {.name = name, .arena = &profile->arena, .err = err};
    r.memory = memory_profile_start(profile, schema_of(STATS_ALL));
    if (!yaml_parser_initialize(&r.parser))
        out_of_memory();
    yaml_parser_set_input_string(&r.parser, (const unsigned char *)profile->input.contents.data,
                                 profile->input.contents.size);
    advance(&r);
    accept(&r, YAML_STREAM_START_EVENT);
    while (accept(&r, YAML_DOCUMENT_START_EVENT)) {
        read_document(&r);
        accept(&r, YAML_DOCUMENT_END_EVENT);
    }
    yaml_event_delete(&r.event);
    yaml_parser_delete(&r.parser);
    free(r.frames.items);
    return !r.failed;
}
