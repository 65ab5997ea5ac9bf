/* Reads one block of a bitstream. Inner blocks are stepped over at no cost, and can be opened later, by any thread.
 *
 *     BitReader r;
 *     bit_open(&r, stream, block, arena);
 *     while (bit_next_record(&r))
 *         ...r.code, r.operands[0] to r.operands[r.count - 1], r.blob; on a bad record, bit_fail(&r, ...)
 *     return bit_finish(&r, err); */
#pragma once

#include "ir/bitcode/bitstream.h"
#include "ir/bitcode/codes.h"
#include "support/array.h"
#include "support/error.h"

enum {
    BIT_ZEROED_OPERANDS = 32, /* operands below this index may be read whatever `count` is: absent ones are 0 */
    BIT_MAX_FIELDS = 128,     /* in one abbreviation */
    BIT_TOP_LEVEL = BLOCK_LIMIT,
};

typedef ARRAY(BitAbbreviation) BitAbbreviations;

typedef struct {
    Bytes bytes;        /* from the magic on; INPUT_PADDING readable bytes must follow */
    size_t file_offset; /* of `bytes`, for messages */
    BitAbbreviations predefined[BLOCK_LIMIT];
} BitStream;

/* Positions are in bits from the magic. `end` is 0 for a block that is absent, which reads as an empty one. */
typedef struct {
    uint64_t at, end;
    uint32_t id, width;
} BitBlock;

/* A set of the codes below 128. */
typedef __uint128_t BitCodes;
#define BIT_CODE(code) ((BitCodes)1 << (code))

typedef enum { BIT_DONE, BIT_RECORD, BIT_INNER_BLOCK } BitEntry;

typedef struct {
    const BitStream *stream;
    Arena *arena;
    BitBlock block;
    uint64_t at, entry_at; /* of the next entry, and of the current one */
    BitAbbreviations abbreviations;
    BitCodes skipped;  /* records that may be reported without their operands, which is quicker */
    const char *fault; /* the first one sticks, and ends the block */

    uint32_t code, count;
    uint64_t *operands; /* valid until the next entry */
    size_t capacity;
    uint32_t stale_count; /* the operands from here to BIT_ZEROED_OPERANDS are 0 */
    Bytes blob;
    BitBlock inner;
} BitReader;

/* What follows the magic, as a block. */
BitBlock bit_top_level(const BitStream *stream);

/* Operands, abbreviations and the fault live in `arena`. */
void bit_open(BitReader *r, const BitStream *stream, BitBlock block, Arena *arena);

/* A block with the abbreviations that a reader met in it: all that it takes to come back to one of its records. */
typedef struct {
    BitBlock block;
    BitAbbreviations abbreviations;
} BitVisit;

/* The result lives in `arena`. */
BitVisit bit_remember(const BitReader *r, Arena *arena);
void bit_revisit(BitReader *r, const BitStream *stream, const BitVisit *visit, Arena *arena);

/* BIT_DONE at the block's end and after a fault. */
BitEntry bit_next(BitReader *r);

/* For a block that holds only records. */
bool bit_next_record(BitReader *r);

/* Reads the record that starts at `at`. */
bool bit_record_at(BitReader *r, uint64_t at);

/* Records a fault at the current entry, unless there is one already. Each returns false. */
bool bit_fail(BitReader *r, const char *format, ...) PRINTF_LIKE(2) __attribute__((cold));
bool bit_fail_unknown(BitReader *r) __attribute__((cold));
bool bit_fail_misplaced(BitReader *r) __attribute__((cold)); /* of the inner block */

/* Fails unless the record has at least `count` operands. */
static inline bool bit_need(BitReader *r, uint64_t count)
{
    return r->count >= count || bit_fail(r, "record %u is too short", r->code);
}

/* Fails if it has more: a later release added something that would be lost. */
static inline bool bit_allow(BitReader *r, uint64_t count)
{
    return r->count <= count || bit_fail(r, "record %u has unknown operands", r->code);
}

/* Takes over the fault, if any, of the reader of an inner block. */
static inline void bit_inherit_fault(BitReader *r, const BitReader *inner)
{
    r->fault = r->fault ? r->fault : inner->fault;
}

/* False after a fault, which becomes "function block, byte 1234: cause". */
bool bit_finish(const BitReader *r, Error *err);

/* The operands from `first` up to `end`, as characters in `arena`. A NUL follows them. */
Bytes bit_text_between(const BitReader *r, uint32_t first, uint32_t end, Arena *arena);

static inline Bytes bit_text(const BitReader *r, uint32_t first, Arena *arena)
{
    return bit_text_between(r, first, r->count, arena);
}

/* Reads a BLOCK_INFO into the stream's predefined abbreviations, which live in `arena`. */
bool bit_read_block_info(BitStream *stream, BitBlock block, Arena *arena, Error *err);

/* A number of `width`-bit chunks at `*at`, which moves on. UINT64_MAX in `*at` if it is longer than 64 bits. */
uint64_t bit_read_vbr(const char *bits, uint64_t *at, uint32_t width);
