/* The names in sample profiles. They are interned, so equal names are equal pointers. */
#pragma once

#include "support/buffer.h"
#include "support/map.h"

typedef struct SampleName {
    Bytes text;                        /* `data` is NULL if only the MD5 is known */
    uint64_t guid;                     /* 0 until it is needed: call sample_name_guid */
    uint32_t id;                       /* dense, in order of creation: an index for side tables */
    const struct SampleName *original; /* the text that sample_hash_names turned into this MD5, if any */
} SampleName;

/* A zeroed table is empty. */
typedef struct {
    Arena arena;
    BytesMap by_text;
    IntMap by_guid; /* only names without text */
    uint32_t count;
} SampleNames;

void sample_names_free(SampleNames *names);

/* Copies `text`. */
const SampleName *sample_names_intern(SampleNames *names, Bytes text);
const SampleName *sample_names_intern_guid(SampleNames *names, uint64_t guid);

static inline bool sample_name_is_hashed(const SampleName *name)
{
    return !name->text.data;
}

/* The MD5 of the text, computed once. Safe to call from several threads. */
uint64_t sample_name_guid(const SampleName *name);

/* LLVM's order: hashed names by number, then the others by their bytes. */
int sample_name_compare(const SampleName *a, const SampleName *b);

/* The text, or the MD5 in decimal. */
void sample_name_print(const SampleName *name, Buffer *out);

/* Whether it has the suffix that -funique-internal-linkage-names adds. */
static inline bool sample_name_is_unique(Bytes name)
{
    return bytes_contains(name, BYTES(".__uniq."));
}

/* The values of "sample-profile-suffix-elision-policy". */
typedef enum {
    SUFFIX_ELIDE_ALL,      /* everything from the first dot; also when the attribute is absent */
    SUFFIX_ELIDE_SELECTED, /* .llvm.N, .part.N and .__uniq.N */
    SUFFIX_ELIDE_NONE,
} SuffixElision;

/* The name under which a symbol is looked up. `keep_unique` is the profile's `unique_suffixes`. */
Bytes sample_canonical_name(Bytes symbol, SuffixElision policy, bool keep_unique);
