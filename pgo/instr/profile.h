/* An instrumentation profile in memory: the contents of one file, or a merge of many. It may be edited freely. */
#pragma once

#include "pgo/instr/origin.h"
#include "pgo/instr/record_index.h"
#include "summary/summary.h"
#include "support/input.h"
#include "support/map.h"

/* The functions of one run, as name hashes, in the order of their first calls. */
typedef struct {
    uint64_t weight;
    uint64_t *functions;
    size_t length;
} Trace;

/* Belongs to the record with these hashes. Of several for one record, the first counts. */
typedef struct {
    uint64_t name_hash, hash;
    Bytes encoded;
} StoredShape;

/* A zeroed profile is empty. The arrays are on the heap; what their items point to is in `arena`, `blocks` or
 * `input`. Whoever changes a record's name also sets its name_hash. */
typedef struct {
    InstrFormat format; /* of the file that it was read from */
    uint32_t version;   /* of that format; 0 for text */
    uint64_t variant;   /* VARIANT_ bits */
    ProfileOrigin origin;
    InstrRecordArray records; /* in a file's order, or in order of first appearance */
    BytesArray binary_ids, vtable_names;
    BytesArray target_names; /* call targets that a text file spells out; they need not have records */
    ARRAY(StoredShape) shapes;
    ARRAY(Trace) traces;
    uint64_t traces_seen;         /* how many runs the traces were drawn from */
    const Summary *summaries;     /* if set, two that stand in for those of the records: plain, and context-sensitive */
    struct MemoryProfile *memory; /* that of a file, or NULL */
    struct MemorySum *memory_sum; /* that of a merge, or NULL */

    Arena arena;
    ARRAY(void *) blocks;
    Input input;
} InstrProfile;

void instr_profile_free(InstrProfile *profile);

/* The bits that say where counters are and what they mean. Profiles that differ in them cannot be added up. */
#define VARIANT_LAYOUT \
    (VARIANT_IR | VARIANT_ENTRY_FIRST | VARIANT_LOOP_ENTRIES | VARIANT_BYTE_COVERAGE | VARIANT_ENTRY_ONLY)

typedef struct {
    char text[96];
} LayoutName;

/* "IR counters, entry first" and the like. */
LayoutName layout_name(uint64_t variant);

/* Whether `record` belongs to the half of the profile that `context_sensitive` selects. */
static inline bool instr_profile_selects(const InstrProfile *profile, const InstrRecord *record, bool context_sensitive)
{
    return !(profile->variant & VARIANT_IR) || record_is_context_sensitive(record) == context_sensitive;
}

/* That of one half of the profile. */
Summary instr_profile_summary(const InstrProfile *profile, bool context_sensitive, Arena *arena);

/* Finds the names behind the hashes in value sites and traces. Borrows from the profile; lives in `arena`. */
typedef struct {
    const InstrRecord *records;
    RecordIndex functions;
    IntMap others;
} SymbolTable;

SymbolTable instr_profile_symbols(const InstrProfile *profile, Arena *arena);

/* Empty if the profile has no such name. */
Bytes symbol_table_find(const SymbolTable *symbols, uint64_t name_hash);

/* Removes the names whose records are all zero. */
void instr_profile_drop_unexecuted(InstrProfile *profile);

typedef bool NameTest(const void *context, Bytes name);

/* Removes the names that fail the test. Returns how many there were, and sets `total` to how many were tested. */
size_t instr_profile_keep_names(InstrProfile *profile, NameTest *keep, const void *context, size_t *total);
