/* The first reading of metadata and of bodies: where each node is, without decoding any. */
#include "ir/bitcode/loader.h"

#include "ir/bitcode/node_layout.h"

#include <inttypes.h>

enum { LOCATION_OPERANDS = 7, MAX_SLOT_INDEX = (1 << 30) - 1 };

/* Line, column, scope + 1, inlined-at + 1, implicit, atom group, atom rank. */
typedef struct {
    uint64_t operands[LOCATION_OPERANDS];
    uint32_t node;
} Location;

typedef struct {
    BitcodeScope *scope;
    Arena *scratch, *keep;
    IntMap locations; /* from a hash to a Location */
    bool has_constants;
} Indexer;

static uint32_t place_of(const Indexer *x, BitReader *r)
{
    if (r->entry_at - x->scope->base > UINT32_MAX)
        bit_fail(r, "the block is larger than the limit of 512 MiB");
    return (uint32_t)(r->entry_at - x->scope->base);
}

static size_t add_place(Indexer *x, BitReader *r, U32Array *places)
{
    ARRAY_PUSH(x->scratch, places, place_of(x, r));
    return places->count - 1;
}

/* Instructions carry their locations in place. Equal ones become one node, as they are in text. */
static uint32_t location_node(Indexer *x, BitReader *r, const uint64_t *operands)
{
    uint64_t hash =
        hash_mix(hash_mix(operands[0] << 32 ^ operands[1] ^ operands[5] << 16, 0), operands[2] << 32 ^ operands[3]);
    MapValue *slot = int_map_put(x->scratch, &x->locations, hash, NULL);
    Location *location = slot->pointer;
    if (!location || memcmp(location->operands, operands, sizeof location->operands) != 0) {
        slot->pointer = location = ARENA_ARRAY(x->scratch, Location, 1);
        memcpy(location->operands, operands, sizeof location->operands);
        location->node = (uint32_t)add_place(x, r, &x->scope->node_places);
    }
    return location->node;
}

static void add_slot(Indexer *x, BitReader *r, SlotKind kind, size_t index)
{
    if (index > MAX_SLOT_INDEX)
        bit_fail(r, "too much metadata");
    ARRAY_PUSH(x->scratch, &x->scope->slots, (MetadataSlot){kind, index & MAX_SLOT_INDEX});
}

static void add_node(Indexer *x, BitReader *r)
{
    BitcodeScope *scope = x->scope;
    if (r->code == BC_MD_LOCATION && !r->operands[0] && scope->body.block.end) {
        uint64_t operands[LOCATION_OPERANDS];
        memcpy(operands, r->operands + 1, sizeof operands);
        operands[2]++;
        add_slot(x, r, SLOT_NODE, location_node(x, r, operands));
    } else if (r->code == BC_MD_EXPRESSION && !(r->operands[0] & 1)) {
        add_slot(x, r, SLOT_EXPRESSION, add_place(x, r, &scope->expression_places));
    } else {
        add_slot(x, r, SLOT_NODE, add_place(x, r, &scope->node_places));
    }
}

static void add_numbers(Indexer *x, BitReader *r, SlotKind kind)
{
    U32Array *numbers = &x->scope->numbers;
    add_slot(x, r, kind, numbers->count);
    if (kind == SLOT_LIST)
        ARRAY_PUSH(x->scratch, numbers, r->count);
    for (uint32_t i = 0; i < r->count; i++)
        ARRAY_PUSH(x->scratch, numbers, (uint32_t)MIN(r->operands[i], UINT32_MAX));
}

/* The blob holds the lengths, and then the characters. */
static void index_strings(Indexer *x, BitReader *r)
{
    BitcodeScope *scope = x->scope;
    uint64_t count = r->operands[0], split = r->operands[1], at = 0, total = 0;
    if (scope->string_starts || scope->slots.count || split > r->blob.size || count > split * 8 / STRING_LENGTH_VBR ||
        count >= UINT32_MAX) {
        bit_fail(r, "malformed list of strings");
        return;
    }
    scope->characters = r->blob.data + split;
    scope->string_starts = ARENA_ARRAY(x->keep, uint32_t, count + 1);
    scope->string_starts[0] = 0;
    while (scope->string_count < count) {
        uint64_t length = bit_read_vbr(r->blob.data, &at, STRING_LENGTH_VBR);
        if (at > split * 8 || length > r->blob.size - split - total) {
            bit_fail(r, "a string runs past the end of its record");
            return;
        }
        total += length;
        scope->string_starts[++scope->string_count] = (uint32_t)total;
    }
}

static void index_metadata_record(Indexer *x, BitReader *r)
{
    switch (r->code) {
    case BC_MD_STRINGS:
        index_strings(x, r);
        break;
    case BC_MD_VALUE:
        if (bit_need(r, 2) && bit_allow(r, 2))
            add_numbers(x, r, SLOT_VALUE);
        break;
    case BC_MD_ARG_LIST:
        add_numbers(x, r, SLOT_LIST);
        break;
    case BC_MD_NAME:
    case BC_MD_NAMED_NODE:
    case BC_MD_GLOBAL_DECL_ATTACHMENT:
        if (x->scope->body.block.end)
            bit_fail(r, "record %u belongs to the module", r->code);
        add_place(x, r, &x->scope->later_records);
        break;
    case BC_MD_INDEX_OFFSET: /* these repeat what this pass finds */
    case BC_MD_INDEX:
        break;
    default:
        if (node_layout(r->code) || bit_fail_unknown(r))
            add_node(x, r);
    }
}

static void index_metadata(Indexer *x, BitReader *r)
{
    r->skipped = ~(BIT_CODE(BC_MD_STRINGS) | BIT_CODE(BC_MD_VALUE) | BIT_CODE(BC_MD_ARG_LIST) |
                   BIT_CODE(BC_MD_LOCATION) | BIT_CODE(BC_MD_EXPRESSION));
    while (bit_next_record(r))
        index_metadata_record(x, r);
    x->scope->metadata = bit_remember(r, x->keep);
}

static void keep_arrays(const Indexer *x)
{
    BitcodeScope *scope = x->scope;
    U32Array *arrays[] = {&scope->numbers, &scope->node_places, &scope->expression_places, &scope->later_records,
                          &scope->locations};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        arrays[i]->items = ARENA_COPY(x->keep, uint32_t, arrays[i]->items, arrays[i]->count);
    scope->slots.items = ARENA_COPY(x->keep, MetadataSlot, scope->slots.items, scope->slots.count);
}

void bitcode_index_module_metadata(BitcodeScope *scope, BitReader *r, Arena *keep)
{
    Indexer x = {scope, r->arena, keep};
    scope->base = r->block.at;
    index_metadata(&x, r);
    keep_arrays(&x);
}

static void index_inner_block(Indexer *x, BitReader *r)
{
    BitcodeScope *scope = x->scope;
    if (r->inner.id == BLOCK_METADATA && !scope->metadata.block.end) {
        BitReader inner;
        bit_open(&inner, r->stream, r->inner, r->arena);
        index_metadata(x, &inner);
        bit_inherit_fault(r, &inner);
    } else if (r->inner.id == BLOCK_ATTACHMENTS && !scope->attachments.end) {
        scope->attachments = r->inner;
    } else if (r->inner.id == BLOCK_CONSTANTS && !x->has_constants) {
        x->has_constants = true;
    } else if (r->inner.id != BLOCK_VALUE_NAMES && r->inner.id != BLOCK_USE_LISTS) {
        bit_fail_misplaced(r);
    }
}

void bitcode_index_body(BitcodeScope *scope, BitReader *r, Arena *keep)
{
    Indexer x = {scope, r->arena, keep};
    scope->base = r->block.at;
    scope->body.block = r->block;
    uint64_t block_count = 0;
    r->skipped = ~(BIT_CODE(BC_BODY_DEBUG_LOC) | BIT_CODE(BC_BODY_BLOCK_COUNT));
    for (BitEntry entry; (entry = bit_next(r)) != BIT_DONE;) {
        if (entry == BIT_INNER_BLOCK)
            index_inner_block(&x, r);
        else if (r->code == BC_BODY_DEBUG_LOC)
            ARRAY_PUSH(x.scratch, &scope->locations, location_node(&x, r, r->operands));
        else if (r->code == BC_BODY_BLOCK_COUNT)
            block_count = r->operands[0];
        else
            scope->record_count++;
    }
    if (block_count == 0 || block_count > scope->record_count)
        bit_fail(r, "a body of %u records cannot have %" PRIu64 " blocks", scope->record_count, block_count);
    scope->block_count = (uint32_t)block_count;
    scope->body = bit_remember(r, keep);
    keep_arrays(&x);
}
