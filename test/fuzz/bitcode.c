/* Whatever the bitcode loader accepts can be loaded and written whole. */
#include "fuzz.h"

#include "ir/bitcode/bit_writer.h"
#include "ir/bitcode/load.h"
#include "ir/read.h"
#include "ir/write.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Bytes contents = bytes_make(data, size);
    Error err;
    IrModule *module =
        bitcode_has_magic(contents) ? ir_read_bytes("fuzz.bc", contents, (IrReadOptions){.threads = 1}, &err) : NULL;
    if (!module)
        return 0;
    Buffer text = {0};
    Output *output = output_to_buffer(&text);
    ir_choose_writer(module, IR_FORMAT_TEXT);
    ir_write(module, output, &err);
    output_discard(output);
    buffer_free(&text);
    ir_module_destroy(module);
    return 0;
}

/* A changed byte usually derails the whole bitstream. Changing single records instead reaches the checks behind it. */
typedef struct {
    BitWriter writer;
    BitCatalog blobs;
    Arena arena;
    uint64_t random, odds;
} Mutator;

static uint64_t below(Mutator *m, uint64_t limit)
{
    m->random = hash_mix(m->random, 1);
    return m->random % limit;
}

/* Returns how many times to write the record. */
static uint64_t mutate_record(Mutator *m, BitReader *r)
{
    uint64_t *operand = &r->operands[below(m, MAX(r->count, 1))];
    switch (below(m, 8)) {
    case 0:
        return below(m, 2) * 2;
    case 1:
        r->code = (uint32_t)below(m, BC_BODY_DEBUG_RECORD_DECLARE_VALUE + 1);
        break;
    case 2:
        r->count = (uint32_t)below(m, MIN(r->count + 2, r->capacity));
        break;
    case 3:
        *operand = UINT64_MAX >> below(m, 64);
        break;
    case 4:
    case 5:
        *operand = below(m, 64);
        break;
    default:
        *operand += below(m, 7) - 3;
    }
    return 1;
}

static void copy_record(Mutator *m, BitReader *r)
{
    if (r->blob.size) {
        if (r->block.id != (r->code == BC_MD_STRINGS ? BLOCK_METADATA : BLOCK_STRING_TABLE))
            return;
        bit_write_record(&m->writer, r->code, r->operands, r->count);
        bit_write_blob(&m->writer, &r->blob, 1);
        return;
    }
    for (uint64_t times = below(m, m->odds) ? 1 : mutate_record(m, r); times > 0; times--)
        bit_write_record(&m->writer, r->code, r->operands, r->count);
}

static void copy_block(Mutator *m, const BitStream *stream, BitBlock block)
{
    BitReader r;
    bit_open(&r, stream, block, &m->arena);
    for (BitEntry entry; (entry = bit_next(&r)) != BIT_DONE;) {
        if (entry == BIT_RECORD && m->writer.depth > 0) {
            copy_record(m, &r);
        } else if (entry == BIT_INNER_BLOCK && r.inner.id != BLOCK_INFO && m->writer.depth < BIT_MAX_OPEN_BLOCKS) {
            bool has_blob = r.inner.id == BLOCK_METADATA || r.inner.id == BLOCK_STRING_TABLE;
            bit_write_enter(&m->writer, r.inner.id, has_blob ? &m->blobs : NULL);
            if (has_blob)
                bit_write_define(&m->writer, &m->blobs);
            copy_block(m, stream, r.inner);
            bit_write_leave(&m->writer);
        }
    }
}

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    Mutator m = {.random = seed, .odds = size / 16 + 1};
    static const BitField table[] = {{BIT_LITERAL, BC_TABLE_ENTRY}, {BIT_BLOB, 0}};
    static const BitField strings[] = {{BIT_LITERAL, BC_MD_STRINGS}, {BIT_VBR, 6}, {BIT_VBR, 6}, {BIT_BLOB, 0}};
    bit_catalog_add(&m.blobs, table, COUNT_OF(table));
    bit_catalog_add(&m.blobs, strings, COUNT_OF(strings));
    Input input = {0};
    BitcodeOutline outline;
    Buffer out = {0};
    Error err;
    if (below(&m, 4) && input_copy(&input, bytes_make(data, size), &err) &&
        bitcode_outline_read(&outline, input.contents, &m.arena, &err)) {
        bit_write_start(&m.writer, &out);
        copy_block(&m, &outline.stream, bit_top_level(&outline.stream));
    }
    if (out.size && out.size <= capacity)
        memcpy(data, out.data, size = out.size);
    else
        size = LLVMFuzzerMutate(data, size, capacity);
    buffer_free(&out);
    arena_free(&m.arena);
    input_close(&input);
    return size;
}
