/* A body on its way to bitcode: drafted when it is retired, and encoded once the module has its numbers. */
#pragma once

#include "ir/bitcode/draft.h"

/* Metadata that belongs to one body: a value, or else a list of such. */
typedef struct {
    const IrValue *value;
    const IrMdOperand *list;
} LocalMetadata;

typedef struct {
    Draft d;
    const IrFunction *function;
    uint32_t *inst_numbers;  /* by id: how many instructions with a result come before */
    uint32_t *block_numbers; /* by id */
    uint32_t next_inst;      /* the number that the next result has among those */
    ARRAY(LocalMetadata) metadata;
    IntMap metadata_by_value;
} BodyDraft;

/* write_inst.c */
void draft_instruction(BodyDraft *b, const IrInst *inst);
void draft_debug_record(BodyDraft *b, const IrRecord *record);
Gap draft_wrapped_value(BodyDraft *b, const IrValue *value);

/* What is left of a retired body. The arrays follow it in the same heap block. */
typedef struct {
    const uint32_t *words;
    DraftSpan head, code, names, attachments; /* in the order of the output; the last is records without their block */
    DraftEntry *entries;
    const uint64_t *labels;     /* by block: see label_of */
    const uint32_t *use_orders; /* see UseOrder */
    uint32_t entry_count, block_count, use_order_size;
    uint32_t first_inst; /* the number of arguments and constants */
} RetiredBody;

/* A block whose predecessors are not in the order that reading gives them. `count` more words follow: where each use
 * belongs, from the newest to the oldest. */
typedef struct {
    uint32_t block, count;
    uint32_t newer_than_address; /* how many uses come after the body's first mention of the block's address */
} UseOrder;

/* What a block and its address have in common: the block's number in the input, or else its name. */
static inline uint64_t label_of(Bytes name, uint32_t origin)
{
    return origin != IR_NO_NUMBER ? origin : hash_bytes(name) | UINT64_C(1) << 63;
}

static inline uint64_t block_label(const IrBlock *block)
{
    return label_of(block->name, block->origin);
}

static inline uint64_t address_label(const IrBlockAddress *address)
{
    return label_of(address->name, address->origin);
}

/* For the module's IrWriter. */
void *bitcode_retire_body(void *state, IrFunction *function, Error *err);
