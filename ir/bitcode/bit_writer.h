/* Writes a bitstream. */
#pragma once

#include "ir/bitcode/bitstream.h"
#include "ir/bitcode/codes.h"
#include "support/buffer.h"

enum { BIT_MAX_OPEN_BLOCKS = 8, BIT_CATALOG_SIZE = 28, BIT_CATALOG_CODES = 128 };

typedef struct {
    BitAbbreviation layout;
    uint8_t code, scalar_count; /* of the fields between the code and any array or blob */
    bool has_array;
} BitCatalogItem;

/* The abbreviations of one kind of block. A record gets the first that it fits. A zeroed catalog is empty. */
typedef struct {
    BitCatalogItem items[BIT_CATALOG_SIZE];
    uint32_t count;
    uint8_t first[BIT_CATALOG_CODES]; /* by a record's code: its first item + 1, or 0 */
} BitCatalog;

/* Borrows `fields`: a literal code and no other literal. The abbreviations of one code are added in a row. */
void bit_catalog_add(BitCatalog *catalog, const BitField *fields, uint32_t count);

typedef struct {
    size_t length_at;
    uint32_t width;
    const BitCatalog *catalog;
} BitOpenBlock;

typedef struct {
    Buffer *out; /* complete whenever no block is open */
    uint64_t pending;
    uint32_t pending_count, depth;
    BitOpenBlock open[BIT_MAX_OPEN_BLOCKS + 1];
} BitWriter;

/* Appends the magic to `out`, which must hold whole words. */
void bit_write_start(BitWriter *w, Buffer *out);

/* Starts a run of entries for a block with this catalog that another writer has open, in an empty buffer. A run that
 * holds blocks can only be appended after a block. */
void bit_write_start_run(BitWriter *w, Buffer *out, const BitCatalog *catalog);
void bit_write_append_run(BitWriter *w, const BitWriter *run);

static inline uint64_t bit_write_position(const BitWriter *w)
{
    return (uint64_t)w->out->size * 8 + w->pending_count;
}

/* `catalog` may be NULL. It must be defined before a record fits it: see bit_write_define. */
void bit_write_enter(BitWriter *w, BitcodeBlockId id, const BitCatalog *catalog);
void bit_write_leave(BitWriter *w);

/* Defines a catalog's abbreviations: for the open block, or in a BLOCK_INFO for all blocks of a kind. */
void bit_write_define(BitWriter *w, const BitCatalog *catalog);

void bit_write_record(BitWriter *w, uint32_t code, const uint64_t *operands, size_t count);

/* Must follow a record whose abbreviation ends in a blob. */
void bit_write_blob(BitWriter *w, const Bytes *parts, size_t count);

static inline void bit_write_number(BitWriter *w, uint32_t code, uint64_t number)
{
    bit_write_record(w, code, &number, 1);
}

/* For bits outside any record. */
void bit_write_vbr(BitWriter *w, uint64_t value, uint32_t width);
void bit_write_pad(BitWriter *w);

/* Fills in 32 zero bits that have left `pending`. */
void bit_write_patch(BitWriter *w, uint64_t position, uint32_t value);

/* A whole BLOCK_STRING_TABLE or BLOCK_SYMBOL_TABLE. */
void bit_write_table(BitWriter *w, BitcodeBlockId id, Bytes contents);
