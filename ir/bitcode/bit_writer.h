/* Writes a bitstream. */
#pragma once

#include "ir/bitcode/bitstream.h"
#include "ir/bitcode/codes.h"
#include "support/buffer.h"

enum { BIT_MAX_OPEN_BLOCKS = 8 };

typedef struct {
    Buffer *out; /* complete whenever no block is open */
    uint64_t pending;
    uint32_t pending_count, depth;
    struct {
        size_t length_at;
        uint32_t width, next_abbreviation;
    } open[BIT_MAX_OPEN_BLOCKS + 1];
} BitWriter;

/* An abbreviation and its number, valid in the block that defined it. */
typedef struct {
    BitAbbreviation layout;
    uint32_t id;
} BitDefinition;

/* Appends the magic to `out`. */
void bit_write_start(BitWriter *w, Buffer *out);

/* `width` bits must be enough to number the block's abbreviations. */
void bit_write_enter(BitWriter *w, BitcodeBlockId id, uint32_t width);
void bit_write_leave(BitWriter *w);

void bit_write_record(BitWriter *w, uint32_t code, const uint64_t *operands, size_t count);

/* Borrows `fields`. */
BitDefinition bit_write_define(BitWriter *w, const BitField *fields, uint32_t count);

/* The code and the operands must fit the fields. `blob` counts only if the last field is a blob. */
void bit_write_abbreviated(BitWriter *w, BitDefinition definition, uint32_t code, const uint64_t *operands,
                           size_t count, Bytes blob);

/* A whole BLOCK_STRING_TABLE or BLOCK_SYMBOL_TABLE. */
void bit_write_table(BitWriter *w, BitcodeBlockId id, Bytes contents);
