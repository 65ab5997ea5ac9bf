#include "ir/bitcode/bit_reader.h"

#include "support/buffer.h"

#include <inttypes.h>

/* Every read starts at or before the block's end, and the input's padding covers what it may overrun. */
enum { MAX_WIDTH = 32, MAGIC_BITS = 32 };

static const char *const block_names[BLOCK_LIMIT + 1] = {
    [BLOCK_INFO] = "abbreviation block",
    [BLOCK_MODULE] = "module block",
    [BLOCK_ATTRIBUTE_LISTS] = "attribute list block",
    [BLOCK_ATTRIBUTE_GROUPS] = "attribute group block",
    [BLOCK_CONSTANTS] = "constants block",
    [BLOCK_FUNCTION] = "function block",
    [BLOCK_IDENTIFICATION] = "identification block",
    [BLOCK_VALUE_NAMES] = "value name block",
    [BLOCK_METADATA] = "metadata block",
    [BLOCK_ATTACHMENTS] = "metadata attachment block",
    [BLOCK_TYPES] = "type block",
    [BLOCK_USE_LISTS] = "use-list block",
    [BLOCK_MODULE_PATHS] = "module path block",
    [BLOCK_SUMMARY] = "summary block",
    [BLOCK_BUNDLE_TAGS] = "operand bundle tag block",
    [BLOCK_METADATA_KINDS] = "metadata kind block",
    [BLOCK_STRING_TABLE] = "string table block",
    [BLOCK_FULL_LTO_SUMMARY] = "full LTO summary block",
    [BLOCK_SYMBOL_TABLE] = "symbol table block",
    [BLOCK_SYNC_SCOPES] = "sync scope block",
    [BIT_TOP_LEVEL] = "top level",
};

bool bit_fail(BitReader *r, const char *format, ...)
{
    if (r->fault)
        return false;
    va_list arguments;
    va_start(arguments, format);
    const char *cause = arena_vprintf(r->arena, format, arguments).data;
    va_end(arguments);
    uint64_t byte = r->stream->file_offset + r->entry_at / 8;
    r->fault = arena_printf(r->arena, "%s, byte %" PRIu64 ": %s", block_names[r->block.id], byte, cause).data;
    return false;
}

bool bit_fail_unknown(BitReader *r)
{
    return bit_fail(r, "unknown record %u", r->code);
}

bool bit_fail_misplaced(BitReader *r)
{
    return bit_fail(r, "misplaced %s", block_names[r->inner.id]);
}

bool bit_finish(const BitReader *r, Error *err)
{
    return !r->fault || error_set(err, "%s", r->fault);
}

/* At least 57 bits. */
static inline uint64_t peek(const char *bits, uint64_t at)
{
    return load_le64(bits + at / 8) >> (at % 8);
}

static inline uint64_t read_fixed(const char *bits, uint64_t *at, uint32_t width)
{
    uint64_t value = peek(bits, *at) & ((UINT64_C(1) << width) - 1);
    *at += width;
    return value;
}

static inline uint64_t read_vbr(const char *bits, uint64_t *at, uint32_t width)
{
    uint64_t more = UINT64_C(1) << (width - 1), chunk = peek(bits, *at), value = chunk & (more - 1);
    *at += width;
    for (uint32_t shift = width - 1; chunk & more; shift += width - 1) {
        if (shift >= 64) {
            *at = UINT64_MAX;
            break;
        }
        chunk = peek(bits, *at);
        *at += width;
        value |= (chunk & (more - 1)) << shift;
    }
    return value;
}

/* In chunks of six bits, the lowest bit of each of nine, and the bit of each that says "more". */
#define CHUNK_STARTS UINT64_C(0x1041041041041)
#define CHUNK_MORE_BITS (CHUNK_STARTS << 5)
enum { CHUNKS_PER_PEEK = 9 };
_Static_assert(BIT_OPERAND_VBR == 6, "the masks are for the operands of a record without an abbreviation");

/* Most of a file with debug info is such operands, of one to four chunks in no order that a branch could predict. */
static inline uint64_t read_operand(const char *bits, uint64_t *at)
{
    uint32_t chunks = (uint32_t)peek(bits, *at), ends = ~chunks & (uint32_t)(CHUNK_MORE_BITS & 0xffffff);
    if (__builtin_expect(!ends, 0))
        return read_vbr(bits, at, BIT_OPERAND_VBR);
    *at += (uint32_t)__builtin_ctz(ends) + 1;
    chunks &= ends ^ (ends - 1);
    uint32_t pairs = (chunks & 0x1f01f) | (chunks >> 1 & 0x3e03e0);
    return (pairs & 0x3ff) | (pairs >> 2 & 0xffc00);
}

uint64_t bit_read_vbr(const char *bits, uint64_t *at, uint32_t width)
{
    return read_vbr(bits, at, width);
}

static bool overrun(BitReader *r)
{
    return bit_fail(r, r->block.id == BIT_TOP_LEVEL ? "the file is cut short" : "an entry runs past the block's end");
}

/* These two yield 0 once the reader is past the end. */
static uint64_t take_fixed(BitReader *r, uint32_t width)
{
    return r->at <= r->block.end ? read_fixed(r->stream->bytes.data, &r->at, width) : 0;
}

static uint64_t take_vbr(BitReader *r, uint32_t width)
{
    return r->at <= r->block.end ? read_vbr(r->stream->bytes.data, &r->at, width) : 0;
}

static void align_to_word(BitReader *r)
{
    if (r->at <= r->block.end)
        r->at = (r->at + 31) & ~UINT64_C(31);
}

static bool has_room(BitReader *r, uint64_t count, uint64_t width)
{
    uint64_t bits;
    return (r->at <= r->block.end && !__builtin_mul_overflow(count, width, &bits) && bits <= r->block.end - r->at) ||
           overrun(r);
}

BitBlock bit_top_level(const BitStream *stream)
{
    return (BitBlock){MAGIC_BITS, (uint64_t)stream->bytes.size * 8, BIT_TOP_LEVEL, BIT_TOP_LEVEL_WIDTH};
}

static void start(BitReader *r, const BitStream *stream, BitBlock block, BitAbbreviations known, Arena *arena)
{
    /* Field by field: this runs for every metadata node. */
    r->stream = stream;
    r->arena = arena;
    r->block = block;
    r->at = r->entry_at = block.at;
    r->fault = NULL;
    r->skipped = 0;
    r->code = r->count = 0;
    r->stale_count = BIT_ZEROED_OPERANDS;
    r->blob = (Bytes){0};
    /* With no spare capacity, the shared list is copied before it grows. */
    r->abbreviations = (BitAbbreviations){known.items, known.count, known.count};
    r->capacity = BIT_MAX_FIELDS;
    r->operands = ARENA_ARRAY(arena, uint64_t, r->capacity);
}

void bit_open(BitReader *r, const BitStream *stream, BitBlock block, Arena *arena)
{
    start(r, stream, block, block.id < BLOCK_LIMIT ? stream->predefined[block.id] : (BitAbbreviations){0}, arena);
}

BitVisit bit_remember(const BitReader *r, Arena *arena)
{
    BitVisit visit = {r->block, r->abbreviations};
    size_t shared = r->stream->predefined[r->block.id].count, count = r->abbreviations.count;
    if (count > shared)
        visit.abbreviations.items = ARENA_COPY(arena, BitAbbreviation, r->abbreviations.items, count);
    for (size_t i = shared; i < count; i++) {
        BitAbbreviation *own = &visit.abbreviations.items[i];
        own->fields = ARENA_COPY(arena, BitField, own->fields, own->count);
    }
    return visit;
}

void bit_revisit(BitReader *r, const BitStream *stream, const BitVisit *visit, Arena *arena)
{
    start(r, stream, visit->block, visit->abbreviations, arena);
}

static bool field_is_valid(const BitField *fields, uint32_t index, uint32_t count)
{
    BitField field = fields[index];
    bool is_element = index > 0 && fields[index - 1].encoding == BIT_ARRAY;
    switch (field.encoding) {
    case BIT_LITERAL:
        return !is_element;
    case BIT_FIXED:
        return field.value <= MAX_WIDTH;
    case BIT_VBR:
        return field.value >= 2 && field.value <= MAX_WIDTH;
    case BIT_CHAR6:
        return true;
    case BIT_ARRAY:
        return index > 0 && index + 2 == count;
    case BIT_BLOB:
        return index > 0 && index + 1 == count && !is_element;
    }
    return false;
}

static BitField take_field(BitReader *r)
{
    if (take_fixed(r, 1))
        return (BitField){BIT_LITERAL, take_vbr(r, BIT_LITERAL_VBR)};
    BitField field = {(BitEncoding)take_fixed(r, BIT_ENCODING_WIDTH), 0};
    if (field.encoding == BIT_LITERAL)
        return (BitField){BIT_VBR, 0}; /* no such encoding */
    if (field.encoding == BIT_CHAR6)
        field.value = 6;
    if ((field.encoding == BIT_FIXED || field.encoding == BIT_VBR) && !(field.value = take_vbr(r, BIT_FIELD_WIDTH_VBR)))
        field.encoding = BIT_LITERAL;
    return field;
}

static bool define_abbreviation(BitReader *r)
{
    uint64_t count = take_vbr(r, BIT_FIELD_COUNT_VBR);
    if (count == 0 || count > BIT_MAX_FIELDS)
        return bit_fail(r, "an abbreviation has %" PRIu64 " fields", count);
    BitField *fields = ARENA_ARRAY(r->arena, BitField, count);
    for (uint32_t i = 0; i < count; i++) {
        fields[i] = take_field(r);
        if (!field_is_valid(fields, i, (uint32_t)count))
            return bit_fail(r, "malformed abbreviation");
    }
    ARRAY_PUSH(r->arena, &r->abbreviations, (BitAbbreviation){fields, (uint32_t)count});
    return has_room(r, 0, 1);
}

static inline uint64_t read_scalar(const char *bits, uint64_t *at, BitField field)
{
    if (field.encoding == BIT_VBR)
        return read_vbr(bits, at, (uint32_t)field.value);
    if (field.encoding == BIT_LITERAL)
        return field.value;
    uint64_t value = read_fixed(bits, at, (uint32_t)field.value);
    return field.encoding == BIT_CHAR6 ? (uint64_t)BIT_CHAR6_ALPHABET[value] : value;
}

INLINED bool read_array(BitReader *r, BitField element, bool is_bare)
{
    if (r->at > r->block.end)
        return overrun(r);
    const char *bits = r->stream->bytes.data;
    uint64_t length = read_vbr(bits, &r->at, BIT_OPERAND_VBR);
    if (!has_room(r, length, element.value))
        return false;
    if (r->count + length > r->capacity) {
        if (r->count + length > UINT32_MAX)
            return bit_fail(r, "a record is too long");
        r->operands = array_grow(r->arena, r->operands, &r->capacity, r->count + length, sizeof(uint64_t));
    }
    uint64_t at = r->at, end = r->block.end, *out = r->operands + r->count;
    for (uint64_t i = 0; i < length && at <= end; i++)
        out[i] = is_bare ? read_operand(bits, &at) : read_scalar(bits, &at, element);
    r->at = at;
    r->count += (uint32_t)length;
    return at <= end || overrun(r);
}

/* Counts the chunks that end an operand, nine chunks at a time. */
static inline bool skip_operands(BitReader *r)
{
    const char *bits = r->stream->bytes.data;
    uint64_t left = take_vbr(r, BIT_OPERAND_VBR), at = r->at;
    while (left && at <= r->block.end) {
        /* Each chunk's place gets the number of operands that have ended up to it. */
        uint64_t ended = ((~peek(bits, at) & CHUNK_MORE_BITS) >> 5) * CHUNK_STARTS;
        uint64_t total = ended >> (CHUNKS_PER_PEEK - 1) * BIT_OPERAND_VBR & 15;
        if (total >= left) {
            at += (uint32_t)__builtin_ctzll((ended + (32 - left) * CHUNK_STARTS) & CHUNK_MORE_BITS) + 1;
            break;
        }
        left -= total;
        at += (uint64_t)CHUNKS_PER_PEEK * BIT_OPERAND_VBR;
    }
    r->at = at;
    return at <= r->block.end || overrun(r);
}

static bool read_blob(BitReader *r)
{
    uint64_t size = take_vbr(r, BIT_OPERAND_VBR);
    align_to_word(r);
    if (!has_room(r, size, 8))
        return false;
    r->blob = bytes_make(r->stream->bytes.data + r->at / 8, size);
    r->at += size * 8;
    align_to_word(r);
    return has_room(r, 0, 1);
}

static inline bool read_abbreviated(BitReader *r, BitAbbreviation abbreviation)
{
    const char *bits = r->stream->bytes.data;
    const BitField *field = abbreviation.fields, *last = field + abbreviation.count;
    uint64_t at = r->at, end = r->block.end, *out = r->operands;
    r->code = (uint32_t)read_scalar(bits, &at, *field++);
    for (; field < last && at <= end; field++) {
        if (field->encoding == BIT_VBR)
            *out++ = read_vbr(bits, &at, (uint32_t)field->value);
        else if (field->encoding == BIT_ARRAY || field->encoding == BIT_BLOB)
            break;
        else
            *out++ = read_scalar(bits, &at, *field);
    }
    r->at = at;
    r->count = (uint32_t)(out - r->operands);
    if (at > end)
        return overrun(r);
    return field == last || (field->encoding == BIT_BLOB ? read_blob(r) : read_array(r, field[1], false));
}

static inline bool read_record(BitReader *r, uint64_t id)
{
    r->count = 0;
    r->blob.size = 0;
    bool ok;
    if (id == BIT_UNABBREVIATED) {
        r->code = (uint32_t)read_vbr(r->stream->bytes.data, &r->at, BIT_OPERAND_VBR);
        bool is_skipped = r->code < sizeof(BitCodes) * 8 && r->skipped >> r->code & 1;
        ok = is_skipped ? skip_operands(r) : read_array(r, (BitField){BIT_VBR, BIT_OPERAND_VBR}, true);
    } else if (id - BIT_FIRST_ABBREVIATION < r->abbreviations.count) {
        ok = read_abbreviated(r, r->abbreviations.items[id - BIT_FIRST_ABBREVIATION]);
    } else {
        ok = bit_fail(r, "undefined abbreviation %" PRIu64, id);
    }
    if (r->count < r->stale_count)
        memset(r->operands + r->count, 0, (r->stale_count - r->count) * sizeof(uint64_t));
    r->stale_count = MIN(r->count, BIT_ZEROED_OPERANDS);
    return ok;
}

static bool step_over_block(BitReader *r)
{
    uint64_t id = take_vbr(r, BIT_BLOCK_ID_VBR), width = take_vbr(r, BIT_BLOCK_WIDTH_VBR);
    align_to_word(r);
    uint64_t words = take_fixed(r, 32);
    if (!has_room(r, 0, 1))
        return false;
    if (id >= BLOCK_LIMIT || !block_names[id])
        return bit_fail(r, "unknown block %" PRIu64, id);
    if (width < BIT_TOP_LEVEL_WIDTH || width > MAX_WIDTH || words == 0)
        return bit_fail(r, "malformed start of the %s", block_names[id]);
    if (words * 32 > r->block.end - r->at)
        return bit_fail(r, "the %s is cut short by %" PRIu64 " bytes", block_names[id],
                        words * 4 - (r->block.end - r->at) / 8);
    r->inner = (BitBlock){r->at, r->at + words * 32, (uint32_t)id, (uint32_t)width};
    r->at = r->inner.end;
    return true;
}

BitEntry bit_next(BitReader *r)
{
    while (!r->fault && r->block.end) {
        r->entry_at = r->at;
        if (r->at + r->block.width > r->block.end) {
            overrun(r);
            break;
        }
        uint64_t id = read_fixed(r->stream->bytes.data, &r->at, r->block.width);
        if (id >= BIT_UNABBREVIATED)
            return read_record(r, id) ? BIT_RECORD : BIT_DONE;
        if (id == BIT_ENTER_BLOCK)
            return step_over_block(r) ? BIT_INNER_BLOCK : BIT_DONE;
        if (id == BIT_DEFINE_ABBREVIATION) {
            define_abbreviation(r);
            continue;
        }
        align_to_word(r);
        if (r->at != r->block.end)
            bit_fail(r, "the block ends before its stated length");
        break;
    }
    return BIT_DONE;
}

bool bit_next_record(BitReader *r)
{
    BitEntry entry = bit_next(r);
    return entry == BIT_INNER_BLOCK ? bit_fail_misplaced(r) : entry == BIT_RECORD;
}

bool bit_record_at(BitReader *r, uint64_t at)
{
    if (at < r->block.at || at >= r->block.end)
        return bit_fail(r, "a position lies outside the block");
    r->at = at;
    return bit_next_record(r) || bit_fail(r, "expected a record");
}

Bytes bit_text_between(const BitReader *r, uint32_t first, uint32_t end, Arena *arena)
{
    size_t size = end > first ? end - first : 0;
    char *text = arena_alloc(arena, size + 1);
    for (size_t i = 0; i < size; i++)
        text[i] = (char)r->operands[first + i];
    text[size] = '\0';
    return bytes_make(text, size);
}

bool bit_read_block_info(BitStream *stream, BitBlock block, Arena *arena, Error *err)
{
    BitReader r;
    bit_open(&r, stream, block, arena);
    uint64_t target = BLOCK_LIMIT;
    for (bool more = true; more;) {
        r.abbreviations = (BitAbbreviations){0};
        more = bit_next_record(&r);
        if (r.abbreviations.count && target >= BLOCK_LIMIT)
            more = bit_fail(&r, "abbreviations for an unknown block");
        else
            ARRAY_EACH (abbreviation, &r.abbreviations)
                ARRAY_PUSH(arena, &stream->predefined[target], *abbreviation);
        if (more && r.code == BC_INFO_SET_BLOCK)
            target = r.operands[0];
        else if (more && r.code != BC_INFO_BLOCK_NAME && r.code != BC_INFO_RECORD_NAME)
            more = bit_fail_unknown(&r);
    }
    return bit_finish(&r, err);
}
