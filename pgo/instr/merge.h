/* Adds profiles up. The result depends on the order of the inputs only where they conflict: the earlier one wins. */
#pragma once

#include "pgo/instr/profile.h"

typedef struct {
    bool keep_vtable_names;
    bool keep_all_memory_stats; /* otherwise only those that the compiler reads */
    uint64_t max_traces, max_trace_length;
    bool ignore_placement; /* add counters of different placements up, with a warning */
} MergeOptions;

MergeOptions merge_default_options(void);

typedef struct Merger Merger;

/* Conflicts and overflows are warnings, one of each kind for a function. */
Merger *merger_create(const MergeOptions *options, const Diagnostics *diagnostics);

/* Adds `weight` times `profile`, and frees it. `name` is for messages, and must outlive the merger. Fails, having
 * added no counts, if its counters are laid out or placed differently from those before it. */
bool merger_add(Merger *merger, InstrProfile *profile, const char *name, uint64_t weight, Error *err);

/* The part of that which concerns the memory profile, which `profile` then no longer has. */
void merger_take_memory(Merger *merger, InstrProfile *profile, uint64_t weight);

/* Frees the merger. The caller owns the sum, in which no two records have the same name and hash. */
InstrProfile merger_finish(Merger *merger);

/* After an edit, adds up the records that now have the same name and hash. */
void instr_profile_coalesce(InstrProfile *profile, const char *name, const Diagnostics *diagnostics);

/* Replaces the name hashes in value sites and traces by those that `new_hashes` maps them to. */
void instr_profile_redirect(InstrProfile *profile, const IntMap *new_hashes);

/* Returns the new name of a function or vtable, which may be allocated in `arena`, or `name` itself. */
typedef Bytes RenameSymbol(const void *context, Bytes name, Arena *arena);

/* Renames records and vtables, and the call targets and traces that refer to them; then coalesces. */
void instr_profile_rename(InstrProfile *profile, RenameSymbol *rename, const void *context,
                          const Diagnostics *diagnostics);
