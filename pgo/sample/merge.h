/* Adds up sample profiles one after another. Memory holds the sum and one input. */
#pragma once

#include "pgo/sample/read.h"

/* Starts with a fresh `sum`, and the rest zeroed. */
typedef struct {
    SampleProfile *sum;
    size_t input_count;
    bool mixes_hashed_names;
    BytesMap symbol_set;
    BytesArray symbols;
    Arena symbol_arena;
} SampleMerge;

/* Adds `weight` times `input`, which shares the merge's names, and leaves `input` fresh for the next file. Fails if
 * the kinds of profile differ. Warns of functions that saturate, or are left out for having another checksum. */
bool sample_merge_add(SampleMerge *merge, SampleProfile *input, uint64_t weight, const char *path,
                      const Diagnostics *diagnostics, Error *err);

/* Adds the symbols in a file with one on each line. */
bool sample_merge_add_symbol_file(SampleMerge *merge, const char *path, Error *err);

/* Completes `sum`, and frees the rest. */
void sample_merge_finish(SampleMerge *merge);

/* Fails unless two profiles are of one kind. `verb` is what cannot be done. */
bool sample_check_same_kind(const SampleTraits *a, const SampleTraits *b, const char *verb, Error *err);
