#include "ir/bitcode/bit_writer.h"

#include <assert.h>

static void put_fixed(BitWriter *w, uint64_t value, uint32_t width)
{
    assert(width <= 32 && value >> width == 0);
    w->pending |= value << w->pending_count;
    w->pending_count += width;
    if (w->pending_count >= 32) {
        buffer_le32(w->out, (uint32_t)w->pending);
        w->pending >>= 32;
        w->pending_count -= 32;
    }
}

static void put_vbr(BitWriter *w, uint64_t value, uint32_t width)
{
    uint64_t more = UINT64_C(1) << (width - 1);
    for (; value >= more; value >>= width - 1)
        put_fixed(w, (value & (more - 1)) | more, width);
    put_fixed(w, value, width);
}

static void pad_to_word(BitWriter *w)
{
    put_fixed(w, 0, -w->pending_count % 32);
}

static void put_entry(BitWriter *w, uint32_t id)
{
    put_fixed(w, id, w->open[w->depth].width);
}

void bit_write_start(BitWriter *w, Buffer *out)
{
    *w = (BitWriter){.out = out, .open[0].width = BIT_TOP_LEVEL_WIDTH};
    BUFFER_LITERAL(out, BITCODE_MAGIC);
}

void bit_write_enter(BitWriter *w, BitcodeBlockId id, uint32_t width)
{
    assert(w->depth < BIT_MAX_OPEN_BLOCKS);
    put_entry(w, BIT_ENTER_BLOCK);
    put_vbr(w, id, BIT_BLOCK_ID_VBR);
    put_vbr(w, width, BIT_BLOCK_WIDTH_VBR);
    pad_to_word(w);
    w->depth++;
    w->open[w->depth].length_at = w->out->size;
    w->open[w->depth].width = width;
    w->open[w->depth].next_abbreviation = BIT_FIRST_ABBREVIATION;
    buffer_le32(w->out, 0);
}

void bit_write_leave(BitWriter *w)
{
    assert(w->depth > 0);
    put_entry(w, BIT_END_BLOCK);
    pad_to_word(w);
    size_t length_at = w->open[w->depth--].length_at;
    store_le32(w->out->data + length_at, (uint32_t)((w->out->size - length_at) / 4 - 1));
}

void bit_write_record(BitWriter *w, uint32_t code, const uint64_t *operands, size_t count)
{
    put_entry(w, BIT_UNABBREVIATED);
    put_vbr(w, code, BIT_OPERAND_VBR);
    put_vbr(w, count, BIT_OPERAND_VBR);
    for (size_t i = 0; i < count; i++)
        put_vbr(w, operands[i], BIT_OPERAND_VBR);
}

BitDefinition bit_write_define(BitWriter *w, const BitField *fields, uint32_t count)
{
    put_entry(w, BIT_DEFINE_ABBREVIATION);
    put_vbr(w, count, BIT_FIELD_COUNT_VBR);
    for (const BitField *field = fields; field < fields + count; field++) {
        put_fixed(w, field->encoding == BIT_LITERAL, 1);
        if (field->encoding == BIT_LITERAL)
            put_vbr(w, field->value, BIT_LITERAL_VBR);
        else
            put_fixed(w, field->encoding, BIT_ENCODING_WIDTH);
        if (field->encoding == BIT_FIXED || field->encoding == BIT_VBR)
            put_vbr(w, field->value, BIT_FIELD_WIDTH_VBR);
    }
    return (BitDefinition){{fields, count}, w->open[w->depth].next_abbreviation++};
}

static void put_scalar(BitWriter *w, BitField field, uint64_t value)
{
    static const char alphabet[] = BIT_CHAR6_ALPHABET;
    if (field.encoding == BIT_FIXED)
        put_fixed(w, value, (uint32_t)field.value);
    else if (field.encoding == BIT_VBR)
        put_vbr(w, value, (uint32_t)field.value);
    else if (field.encoding == BIT_CHAR6)
        put_fixed(w, (uint64_t)(strchr(alphabet, (int)value) - alphabet), 6);
    else
        assert(field.encoding == BIT_LITERAL && field.value == value);
}

static void put_blob(BitWriter *w, Bytes blob)
{
    put_vbr(w, blob.size, BIT_OPERAND_VBR);
    pad_to_word(w);
    buffer_bytes(w->out, blob);
    buffer_repeat(w->out, 0, -blob.size % 4);
}

void bit_write_abbreviated(BitWriter *w, BitDefinition definition, uint32_t code, const uint64_t *operands,
                           size_t count, Bytes blob)
{
    const BitField *fields = definition.layout.fields;
    put_entry(w, definition.id);
    put_scalar(w, fields[0], code);
    size_t next = 0;
    for (uint32_t i = 1; i < definition.layout.count; i++) {
        if (fields[i].encoding == BIT_BLOB) {
            put_blob(w, blob);
        } else if (fields[i].encoding == BIT_ARRAY) {
            put_vbr(w, count - next, BIT_OPERAND_VBR);
            for (i++; next < count; next++)
                put_scalar(w, fields[i], operands[next]);
        } else {
            assert(next < count);
            put_scalar(w, fields[i], operands[next++]);
        }
    }
    assert(next == count);
}

void bit_write_table(BitWriter *w, BitcodeBlockId id, Bytes contents)
{
    static const BitField fields[] = {{BIT_LITERAL, BC_TABLE_ENTRY}, {BIT_BLOB, 0}};
    bit_write_enter(w, id, 3);
    bit_write_abbreviated(w, bit_write_define(w, fields, COUNT_OF(fields)), BC_TABLE_ENTRY, NULL, 0, contents);
    bit_write_leave(w);
}
