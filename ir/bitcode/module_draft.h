/* A module on its way to bitcode, once all its bodies are retired. One thread drafts the rest of it and numbers the
 * entries; then several turn the drafts into bits. */
#pragma once

#include "ir/bitcode/kept_nodes.h"
#include "ir/bitcode/write_body.h"

typedef struct {
    const IrFunction *function;
    RetiredBody *body;
    DraftSpan attachments;  /* the function's own, in the module's draft */
    U32Array address_users; /* the numbers of the other functions that mention its blocks' addresses */
} BodyPlan;

/* When a reader comes to make a block's address, which it counts among the block's uses. */
typedef enum { ADDRESS_UNSEEN, ADDRESS_WITHIN_BODY, ADDRESS_BEFORE_BODY } AddressTime;

typedef struct {
    Draft d;
    Buffer string_table;
    ARRAY(BodyPlan) bodies;
    IntMap address_times; /* see address_key */

    /* In the order of the output. */
    DraftSpan types, attributes, globals, constants, names;
    U32Array strings;  /* entries; those of the kept nodes come first */
    DraftSpan wrapped; /* constants as metadata */
    KeptNodes kept;
    ARRAY(DraftSpan) nodes;
    DraftSpan named_metadata; /* and the attachments of what has no body */

    uint32_t *global_numbers, *name_offsets; /* by id */
    const uint32_t *numbers;                 /* by entry */
    uint32_t type_count, value_count, string_count, metadata_count;
    BitCatalog catalogs[BLOCK_LIMIT];
} ModuleDraft;

static inline uint64_t address_key(const IrFunction *function, uint32_t block)
{
    return (uint64_t)function->global.value.id << 32 | block;
}

/* module_draft.c. `m->d` has its writer, module and arena. Failures are the draft's. */
void module_draft_fill(ModuleDraft *m);

/* write_globals.c */
void draft_globals(ModuleDraft *m);

/* write_metadata.c. The first drafts what mentions nodes, and the second the nodes once all are mentioned. */
void draft_metadata_users(ModuleDraft *m);
void draft_metadata_nodes(ModuleDraft *m);

/* abbreviations.c */
void choose_abbreviations(ModuleDraft *m);

/* encode.c. One thread's state while it fills in gaps. */
typedef struct {
    const ModuleDraft *m;
    BitWriter *w;
    KeptReader kept;
    U64Array record;     /* on the heap */
    U32Array numbers;    /* of the current body's entries; on the heap */
    uint32_t next_value; /* in a body */
    U64Array *starts;    /* if not NULL, gets the position of each record */
} Encoder;

/* A part of the module's draft. */
void encode_span(Encoder *e, DraftSpan span);
void encode_body(Encoder *e, const BodyPlan *plan);
