/* Whatever the bitcode loader accepts comes back from the bitcode writer as it was, both directly and by way of text.
 */
#include "fuzz.h"

#include "ir/bitcode/bit_writer.h"
#include "ir/bitcode/load.h"
#include "ir/read.h"
#include "ir/write.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

/* `*release` is 0 or that of `contents`, and becomes that. */
static bool convert(Bytes contents, uint32_t *release, IrFormat format, Buffer *out, Error *err)
{
    IrModule *module = ir_read_bytes("fuzz", contents, (IrReadOptions){*release, 1}, err);
    if (!module)
        return false;
    /* Damage can take away the producer's name. A later release would make the pointers in our text opaque. */
    bool would_upgrade = module->typed_pointers && !module->dialect.reads_typed_pointers;
    *release = would_upgrade ? OLDEST_RELEASE : module->dialect.number;
    Output *output = output_to_buffer(out);
    ir_choose_writer(module, format);
    bool ok = ir_write(module, output, err);
    output_discard(output);
    ir_module_destroy(module);
    return ok;
}

/* The key of "!7" or "#7" at the start of `*text`, which moves past it; else 0. */
static uint64_t take_reference(Bytes *text)
{
    if (text->size < 2 || !strchr("!#%", text->data[0]) || !isdigit((unsigned char)text->data[1]))
        return 0;
    uint64_t key = (unsigned char)text->data[0];
    for (*text = bytes_after(*text, 1); text->size && isdigit((unsigned char)text->data[0]);
         *text = bytes_after(*text, 1))
        key = key << 4 | (unsigned)(text->data[0] - '0');
    return key;
}

static uint64_t meaning_of(uint64_t key, const IntMap *meanings)
{
    const MapValue *meaning = int_map_find(meanings, key);
    return meaning ? meaning->number : 0;
}

/* The hash of " !kind !7" or " !kind !DIExpression()" at the start of `*text`, which moves past it; else 0. */
static uint64_t take_attachment(Bytes *text, const IntMap *meanings)
{
    Bytes rest = *text;
    if (!bytes_consume(&rest, BYTES(" !")))
        return 0;
    Bytes kind = bytes_split(&rest, ' ');
    uint64_t key = take_reference(&rest);
    if (bytes_contains(kind, BYTES(",")) || bytes_contains(kind, BYTES("!")) ||
        !(key || bytes_starts_with(rest, BYTES("!DIExpression("))))
        return 0;
    uint64_t node = key ? meaning_of(key, meanings) : hash_bytes(bytes_split(&rest, ')'));
    *text = rest;
    return hash_mix(hash_bytes(kind), node);
}

/* A node or an attribute group counts as its entry in `meanings`. Where types have numbers, no %7 counts. Attachments
 * count in any order, as a writer sorts them by its own numbers for their kinds. */
static uint64_t line_hash(Bytes line, const IntMap *meanings, bool has_numbered_types)
{
    uint64_t hash = 0, attachments = 0;
    while (line.size) {
        uint64_t attachment = take_attachment(&line, meanings);
        attachments += attachment;
        if (attachment)
            continue;
        uint64_t key = line.data[0] != '%' || has_numbered_types ? take_reference(&line) : 0;
        hash = hash_mix(hash, key ? meaning_of(key, meanings) : (unsigned char)line.data[0]);
        line = bytes_after(line, !key);
    }
    return hash + attachments;
}

/* A hash of a printed module that leaves out what a writer may renumber, and what nothing uses. Each round follows the
 * references one step further. */
static uint64_t fingerprint(Bytes text, bool has_numbered_types)
{
    enum { ROUNDS = 6 };
    Arena arena = {0};
    IntMap meanings = {0};
    uint64_t hash = 0;
    for (int round = 0; round < ROUNDS; round++) {
        IntMap next = {0};
        hash = 0;
        for (Bytes rest = text; rest.size;) {
            Bytes line = bytes_split(&rest, '\n');
            if (!line.size || line.data[0] == '%')
                continue;
            bytes_consume(&line, BYTES("attributes "));
            uint64_t key = take_reference(&line);
            if (key)
                int_map_put(&arena, &next, key, NULL)->number = line_hash(line, &meanings, has_numbered_types);
            else
                hash = hash_mix(hash, line_hash(line, &meanings, has_numbered_types));
        }
        meanings = next;
    }
    arena_free(&arena);
    return hash;
}

/* Unless it is refused, the bitcode for `input` must read back as `text`. */
static void check_round_trip(Bytes input, uint32_t release, Buffer *text)
{
    Buffer bitcode = {0}, again = {0};
    bool numbered = bytes_contains(buffer_view(text), BYTES("\n%0 = type"));
    Error err = {"the modules differ"};
    if (convert(input, &release, IR_FORMAT_BITCODE, &bitcode, &err) &&
        (!convert(buffer_view(&bitcode), &release, IR_FORMAT_TEXT, &again, &err) ||
         fingerprint(buffer_view(text), numbered) != fingerprint(buffer_view(&again), numbered))) {
        fprintf(stderr, "%s\n=== became ===\n%s\n=== %s\n", buffer_c_string(text), buffer_c_string(&again),
                err.message);
        abort();
    }
    buffer_free(&bitcode);
    buffer_free(&again);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Bytes contents = bytes_make(data, size);
    Buffer text = {0};
    uint32_t release = 0;
    Error err;
    if (bitcode_has_magic(contents) && convert(contents, &release, IR_FORMAT_TEXT, &text, &err)) {
        check_round_trip(contents, release, &text);
        check_round_trip(buffer_view(&text), release, &text);
    }
    buffer_free(&text);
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
