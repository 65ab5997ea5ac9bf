/* The metadata of a module that was read from bitcode. Most of a module with debug info is nodes that no pass looks at,
 * so they are not loaded: each record goes to the output with its references renumbered. A scope, which is the module's
 * metadata or one body's, is kept whole if any of its nodes is mentioned. */
#pragma once

#include "ir/bitcode/bit_writer.h"
#include "ir/bitcode/draft.h"

/* Some nodes of one scope: a task for one thread. */
typedef struct {
    uint32_t scope, first_slot, end_slot;
} KeptRun;

typedef struct {
    const BitcodeLoader *input; /* NULL if nothing is kept */
    uint32_t **numbers;         /* by scope, then by the input's number less the scope's first; NULL if it is dropped */
    uint32_t *node_numbers;     /* by position in the module's `nodes` */
    ARRAY(KeptRun) runs;
} KeptNodes;

/* Chooses the scopes that the draft mentions, and adds their constants to its entries. */
KeptNodes kept_nodes_choose(Draft *d);

/* Each gives out numbers from `*next` on. The draft's constants as metadata have theirs before the nodes get any. */
void kept_nodes_number_strings(KeptNodes *kept, uint32_t *next);
void kept_nodes_number(KeptNodes *kept, Draft *d, uint32_t *next);

/* Writes the lengths of the strings, and lists their characters. */
void kept_strings_list(const KeptNodes *kept, BitWriter *lengths, BytesArray *characters, Arena *arena);

/* One thread's place in the input. */
typedef struct {
    const KeptNodes *kept;
    Arena *scratch;
    const BitVisit *visit;
    BitReader r; /* valid if `visit` is set; keeps the first fault */
} KeptReader;

/* `starts`, if not NULL, gets the position of each record. */
void kept_run_write(KeptReader *reader, KeptRun run, BitWriter *w, U64Array *starts);

/* As a BC_BODY_DEBUG_LOC. */
void kept_location_write(KeptReader *reader, uint32_t node, BitWriter *w);

bool kept_reader_finish(const KeptReader *reader, Error *err);
