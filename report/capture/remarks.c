#include "report/capture/remarks.h"

#include "ir/bitcode/bit_reader.h"
#include "support/input.h"

#define REMARKS_MAGIC "RMRK"

enum { REMARK_META_BLOCK = 8, REMARK_BLOCK };
enum { REMARK_STRINGS = 3, REMARK_HEADER = 5, REMARK_PLACE, REMARK_HOTNESS, REMARK_PLACED_ARGUMENT, REMARK_ARGUMENT };

typedef struct {
    Buffer *decisions, message;
    bool is_wanted;
    uint64_t line, column;
} Remark;

static bool is_deciding_pass(Bytes pass)
{
    return bytes_ends_with(pass, BYTES("inline")) || bytes_equal(pass, BYTES("pgo-icall-prom"));
}

static void end_remark(Remark *remark)
{
    if (remark->is_wanted)
        decisions_add(remark->decisions, remark->line, remark->column, buffer_view(&remark->message));
    remark->message.size = remark->line = remark->column = 0;
    remark->is_wanted = false;
}

static uint64_t number_after(Bytes text, Bytes key)
{
    size_t start = bytes_find_last(text, key), size = 0;
    text = start == BYTES_NOT_FOUND ? BYTES("") : bytes_after(text, start + key.size);
    while (size < text.size && char_is_digit(text.data[size]))
        size++;
    uint64_t number;
    return bytes_parse_u64(bytes_first(text, size), 10, &number) ? number : 0;
}

/* Double quotes are for names with control characters or other alphabets, which are the only ones to have escapes. */
static void add_scalar(Buffer *message, Bytes value)
{
    if (value.size < 2 || !strchr("'\"", value.data[0])) {
        buffer_bytes(message, value);
        return;
    }
    for (size_t i = 1; i + 1 < value.size; i++) {
        buffer_char(message, value.data[i]);
        i += value.data[i] == '\'' && value.data[0] == '\'';
    }
}

/* LLVM lays these files out in one way. A YAML library would add a tenth to the time of a compile. */
static void read_yaml(Bytes text, Remark *remark)
{
    while (text.size) {
        Bytes line = bytes_split(&text, '\n');
        if (bytes_consume(&line, BYTES("Pass:"))) {
            remark->is_wanted = is_deciding_pass(bytes_trim(line));
        } else if (bytes_starts_with(line, BYTES("DebugLoc:"))) {
            while (text.size && !bytes_ends_with(line, BYTES("}")))
                line.size += 1 + bytes_split(&text, '\n').size;
            remark->line = number_after(line, BYTES("Line: "));
            remark->column = number_after(line, BYTES("Column: "));
        } else if (remark->is_wanted && bytes_consume(&line, BYTES("  - "))) {
            bytes_split(&line, ':');
            add_scalar(&remark->message, bytes_trim(line));
        } else if (bytes_equal(line, BYTES("..."))) {
            end_remark(remark);
        }
    }
}

static Bytes string_at(const BytesArray *strings, uint64_t index)
{
    return index < strings->count ? strings->items[index] : BYTES("");
}

static void read_remark_block(BitReader *r, const BytesArray *strings, Remark *remark)
{
    while (bit_next_record(r)) {
        if (r->code == REMARK_HEADER) {
            remark->is_wanted = is_deciding_pass(string_at(strings, r->operands[2]));
        } else if (r->code == REMARK_PLACE) {
            remark->line = r->operands[1];
            remark->column = r->operands[2];
        } else if (r->code == REMARK_ARGUMENT || r->code == REMARK_PLACED_ARGUMENT) {
            buffer_bytes(&remark->message, string_at(strings, r->operands[1]));
        }
    }
    end_remark(remark);
}

static void read_strings(const BitStream *stream, BitBlock block, BytesArray *strings, Arena *arena)
{
    BitReader r;
    for (bit_open(&r, stream, block, arena); bit_next_record(&r);)
        for (Bytes rest = r.blob; r.code == REMARK_STRINGS && rest.size;)
            ARRAY_PUSH(arena, strings, bytes_split(&rest, '\0'));
}

/* Its strings come last. */
static void read_bitstream(Bytes bytes, Remark *remark, Arena *arena)
{
    BitStream stream = {bytes};
    ARRAY(BitBlock) blocks = {0};
    BytesArray strings = {0};
    BitReader top, r;
    Error damage;
    bit_open(&top, &stream, bit_top_level(&stream), arena);
    while (!strings.count && top.at < top.block.end) {
        if (bit_next(&top) != BIT_INNER_BLOCK ||
            (top.inner.id == BLOCK_INFO && !bit_read_block_info(&stream, top.inner, arena, &damage)))
            return;
        if (top.inner.id == REMARK_META_BLOCK)
            read_strings(&stream, top.inner, &strings, arena);
        else if (top.inner.id == REMARK_BLOCK)
            ARRAY_PUSH(arena, &blocks, top.inner);
    }
    ArenaMark mark = arena_mark(arena);
    ARRAY_EACH (block, &blocks) {
        bit_open(&r, &stream, *block, arena);
        read_remark_block(&r, &strings, remark);
        arena_rewind(arena, mark);
    }
}

void remarks_read_record(Bytes record, Buffer *decisions)
{
    Remark remark = {decisions};
    Arena arena = {0};
    if (bytes_starts_with(record, BYTES(REMARKS_MAGIC)))
        read_bitstream(record, &remark, &arena);
    else
        read_yaml(record, &remark);
    arena_free(&arena);
    buffer_free(&remark.message);
}

bool remarks_read_file(const char *path, Buffer *decisions)
{
    Input file;
    if (!input_peek(&file, path))
        return false;
    remarks_read_record(file.contents, decisions);
    input_close(&file);
    return true;
}

/* "FILE:LINE:COLUMN PASS (KIND): MESSAGE" */
static bool read_rustc_note(Bytes note, Buffer *decisions)
{
    size_t end = bytes_find(note, BYTES("): "));
    Bytes head = bytes_first(note, end), words[3];
    for (size_t i = COUNT_OF(words); i-- > 0;) {
        size_t space = bytes_find_last(head, BYTES(" "));
        words[i] = bytes_after(head, space + 1);
        head = bytes_first(head, space);
    }
    if (end == BYTES_NOT_FOUND || !is_deciding_pass(words[1]) || !bytes_in_list(words[2], "(success (missed (analysis"))
        return false;
    uint64_t line = number_after(bytes_first(words[0], bytes_find_last(words[0], BYTES(":"))), BYTES(":"));
    decisions_add(decisions, line, number_after(words[0], BYTES(":")), bytes_after(note, end + strlen("): ")));
    return true;
}

static bool is_rustc_remark(Bytes line, Buffer *decisions)
{
    bool is_json = bytes_consume(&line, BYTES("{\"$message_type\":\"diagnostic\",\"message\":\""));
    if (bytes_starts_with(line, is_json ? BYTES("-C remark requires") : BYTES("warning: -C remark requires")))
        return true;
    if (!is_json)
        return bytes_consume(&line, BYTES("note: ")) && read_rustc_note(line, decisions);
    size_t end = bytes_find(line, BYTES("\",\"code\":null,\"level\":\"note\""));
    return end != BYTES_NOT_FOUND && read_rustc_note(bytes_first(line, end), decisions);
}

Bytes remarks_sift_rustc(Bytes text, bool *follows_remark, Buffer *decisions, Buffer *others)
{
    for (size_t end; (end = bytes_find(text, BYTES("\n"))) != BYTES_NOT_FOUND; text = bytes_after(text, end + 1)) {
        bool is_spacing = end == 0 && *follows_remark;
        *follows_remark = is_rustc_remark(bytes_first(text, end), decisions);
        if (!*follows_remark && !is_spacing)
            buffer_bytes(others, bytes_first(text, end + 1));
    }
    return text;
}
