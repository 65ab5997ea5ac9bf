#include "ir/bitcode/bit_writer.h"

#include <assert.h>

/* An operand takes most room in chunks of two bits. */
enum { MOST_BYTES_PER_OPERAND = 16, MOST_OVERHEAD = 48, WIDEST_PUT = 56 };

/* A writer's end, in registers while one entry is written. Dropping it takes the entry back. */
typedef struct {
    char *at;
    uint64_t pending;
    uint32_t count; /* below 8 between two puts */
} Pen;

static inline Pen take_pen(BitWriter *w, size_t room)
{
    return (Pen){buffer_reserve(w->out, room + MOST_OVERHEAD), w->pending, w->pending_count};
}

static inline void return_pen(BitWriter *w, Pen pen)
{
    w->out->size = (size_t)(pen.at - w->out->data);
    w->pending = pen.pending;
    w->pending_count = pen.count;
}

static inline void put_fixed(Pen *pen, uint64_t value, uint32_t width)
{
    pen->pending |= value << pen->count;
    pen->count += width;
    store_le64(pen->at, pen->pending);
    pen->at += pen->count / 8;
    pen->pending >>= pen->count & WIDEST_PUT;
    pen->count %= 8;
}

static inline void put_vbr(Pen *pen, uint64_t value, uint32_t width)
{
    uint64_t more = UINT64_C(1) << (width - 1);
    for (; value >= more; value >>= width - 1)
        put_fixed(pen, (value & (more - 1)) | more, width);
    put_fixed(pen, value, width);
}

void bit_write_vbr(BitWriter *w, uint64_t value, uint32_t width)
{
    Pen pen = take_pen(w, 0);
    put_vbr(&pen, value, width);
    return_pen(w, pen);
}

static void write_fixed(BitWriter *w, uint64_t value, uint32_t width)
{
    Pen pen = take_pen(w, 0);
    put_fixed(&pen, value, width);
    return_pen(w, pen);
}

void bit_write_pad(BitWriter *w)
{
    write_fixed(w, 0, (uint32_t)(-bit_write_position(w) % 32));
}

void bit_write_patch(BitWriter *w, uint64_t position, uint32_t value)
{
    assert(position + 32 <= (uint64_t)w->out->size * 8);
    char *at = w->out->data + position / 8;
    store_le64(at, load_le64(at) | (uint64_t)value << position % 8);
}

void bit_catalog_add(BitCatalog *catalog, const BitField *fields, uint32_t count)
{
    assert(catalog->count < BIT_CATALOG_SIZE && fields[0].encoding == BIT_LITERAL &&
           fields[0].value < BIT_CATALOG_CODES);
    bool has_array = count > 2 && fields[count - 2].encoding == BIT_ARRAY;
    uint32_t others = has_array ? 3 : fields[count - 1].encoding == BIT_BLOB ? 2 : 1;
    catalog->items[catalog->count++] =
        (BitCatalogItem){{fields, count}, (uint8_t)fields[0].value, (uint8_t)(count - others), has_array};
    if (!catalog->first[fields[0].value])
        catalog->first[fields[0].value] = (uint8_t)catalog->count;
}

static BitOpenBlock block_with(const BitCatalog *catalog)
{
    static const BitCatalog empty;
    catalog = catalog ? catalog : &empty;
    return (BitOpenBlock){0, 32 - (uint32_t)__builtin_clz(BIT_UNABBREVIATED + catalog->count), catalog};
}

void bit_write_start_run(BitWriter *w, Buffer *out, const BitCatalog *catalog)
{
    *w = (BitWriter){.out = out, .open[0] = block_with(catalog)};
}

void bit_write_start(BitWriter *w, Buffer *out)
{
    bit_write_start_run(w, out, NULL);
    BUFFER_LITERAL(out, BITCODE_MAGIC);
}

void bit_write_append_run(BitWriter *w, const BitWriter *run)
{
    assert(run->depth == 0 && run->open[0].width == w->open[w->depth].width);
    Bytes rest = buffer_view(run->out);
    if (w->pending_count == 0) {
        buffer_bytes(w->out, rest);
        rest.size = 0;
    }
    Pen pen = take_pen(w, rest.size);
    for (; rest.size >= sizeof(uint64_t); rest = bytes_after(rest, WIDEST_PUT / 8))
        put_fixed(&pen, load_le64(rest.data) << 8 >> 8, WIDEST_PUT);
    for (size_t i = 0; i < rest.size; i++)
        put_fixed(&pen, (uint8_t)rest.data[i], 8);
    put_fixed(&pen, run->pending, run->pending_count);
    return_pen(w, pen);
}

void bit_write_enter(BitWriter *w, BitcodeBlockId id, const BitCatalog *catalog)
{
    assert(w->depth < BIT_MAX_OPEN_BLOCKS);
    BitOpenBlock block = block_with(catalog);
    write_fixed(w, BIT_ENTER_BLOCK, w->open[w->depth].width);
    bit_write_vbr(w, id, BIT_BLOCK_ID_VBR);
    bit_write_vbr(w, block.width, BIT_BLOCK_WIDTH_VBR);
    bit_write_pad(w);
    block.length_at = w->out->size;
    w->open[++w->depth] = block;
    buffer_le32(w->out, 0);
}

void bit_write_leave(BitWriter *w)
{
    assert(w->depth > 0);
    write_fixed(w, BIT_END_BLOCK, w->open[w->depth].width);
    bit_write_pad(w);
    size_t length_at = w->open[w->depth--].length_at;
    store_le32(w->out->data + length_at, (uint32_t)((w->out->size - length_at) / 4 - 1));
}

void bit_write_define(BitWriter *w, const BitCatalog *catalog)
{
    for (uint32_t i = 0; i < catalog->count; i++) {
        const BitAbbreviation *item = &catalog->items[i].layout;
        write_fixed(w, BIT_DEFINE_ABBREVIATION, w->open[w->depth].width);
        bit_write_vbr(w, item->count, BIT_FIELD_COUNT_VBR);
        for (const BitField *field = item->fields; field < item->fields + item->count; field++) {
            write_fixed(w, field->encoding == BIT_LITERAL, 1);
            if (field->encoding == BIT_LITERAL)
                bit_write_vbr(w, field->value, BIT_LITERAL_VBR);
            else
                write_fixed(w, field->encoding, BIT_ENCODING_WIDTH);
            if (field->encoding == BIT_FIXED || field->encoding == BIT_VBR)
                bit_write_vbr(w, field->value, BIT_FIELD_WIDTH_VBR);
        }
    }
}

/* 64 for a character outside the alphabet. */
static inline uint64_t char6(uint64_t c)
{
    return c - 'a' < 26   ? c - 'a'
           : c - 'A' < 26 ? c - 'A' + 26
           : c - '0' < 10 ? c - '0' + 52
           : c == '.'     ? 62
           : c == '_'     ? 63
                          : 64;
}

/* False if the value does not fit. */
static inline bool put_scalar(Pen *pen, BitField field, uint64_t value)
{
    if (field.encoding == BIT_VBR) {
        put_vbr(pen, value, (uint32_t)field.value);
        return true;
    }
    put_fixed(pen, value, (uint32_t)field.value);
    return value >> field.value == 0;
}

static inline bool put_array(Pen *pen, BitField element, const uint64_t *operands, size_t count)
{
    size_t done = 0;
    put_vbr(pen, count, BIT_OPERAND_VBR);
    if (element.encoding == BIT_CHAR6)
        while (done < count && put_scalar(pen, (BitField){BIT_FIXED, 6}, char6(operands[done])))
            done++;
    else
        while (done < count && put_scalar(pen, element, operands[done]))
            done++;
    return done == count;
}

void bit_write_blob(BitWriter *w, const Bytes *parts, size_t count)
{
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += parts[i].size;
    bit_write_vbr(w, size, BIT_OPERAND_VBR);
    bit_write_pad(w);
    for (size_t i = 0; i < count; i++)
        buffer_bytes(w->out, parts[i]);
    bit_write_pad(w);
}

/* False if the operands do not fit. A blob is left to the caller. */
static inline bool put_abbreviated(Pen *pen, const BitCatalogItem *item, const uint64_t *operands, size_t count)
{
    const BitField *field = item->layout.fields + 1, *end = field + item->scalar_count;
    for (; field < end; field++, count--)
        if (!put_scalar(pen, *field, *operands++))
            return false;
    return !item->has_array || put_array(pen, end[1], operands, count);
}

void bit_write_record(BitWriter *w, uint32_t code, const uint64_t *operands, size_t count)
{
    const BitCatalog *catalog = w->open[w->depth].catalog;
    uint32_t width = w->open[w->depth].width;
    Pen start = take_pen(w, count * MOST_BYTES_PER_OPERAND), pen;
    uint32_t next = code < BIT_CATALOG_CODES ? catalog->first[code] - 1U : UINT32_MAX;
    for (; next < catalog->count && catalog->items[next].code == code; next++) {
        const BitCatalogItem *item = &catalog->items[next];
        if (item->has_array ? count < item->scalar_count : count != item->scalar_count)
            continue;
        pen = start;
        put_fixed(&pen, BIT_FIRST_ABBREVIATION + next, width);
        if (put_abbreviated(&pen, item, operands, count))
            return return_pen(w, pen);
    }
    pen = start;
    put_fixed(&pen, BIT_UNABBREVIATED, width);
    put_vbr(&pen, code, BIT_OPERAND_VBR);
    put_array(&pen, (BitField){BIT_VBR, BIT_OPERAND_VBR}, operands, count);
    return_pen(w, pen);
}

void bit_write_table(BitWriter *w, BitcodeBlockId id, Bytes contents)
{
    static const BitField fields[] = {{BIT_LITERAL, BC_TABLE_ENTRY}, {BIT_BLOB, 0}};
    BitCatalog catalog = {0};
    bit_catalog_add(&catalog, fields, COUNT_OF(fields));
    bit_write_enter(w, id, &catalog);
    bit_write_define(w, &catalog);
    bit_write_record(w, BC_TABLE_ENTRY, NULL, 0);
    bit_write_blob(w, &contents, 1);
    bit_write_leave(w);
}
