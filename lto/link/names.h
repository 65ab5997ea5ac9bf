/* Numbers for the names of a link's symbols, so that what is known about a name lives in arrays. */
#pragma once

#include "lto/summary/summary.h"
#include "support/map.h"

#define NO_NAME UINT32_MAX

/* Names are told apart by a 64-bit hash, as ThinLTO tells them apart by their GUIDs. A zeroed table is empty. */
typedef struct {
    IntMap ids; /* on the heap; the numbers count up from 0 in the order of first mention */
} NameTable;

uint32_t names_add(NameTable *names, Bytes name);
/* Sets each symbol's `name_id`. */
void names_add_symbols(NameTable *names, const LinkSymbols *symbols);
/* NO_NAME if it has no number. */
uint32_t names_find(const NameTable *names, Bytes name);
/* Of hash_bytes. */
static inline bool names_have_hash(const NameTable *names, uint64_t hash)
{
    return int_map_find(&names->ids, hash) != NULL;
}

void names_free(NameTable *names);

static inline size_t names_count(const NameTable *names)
{
    return names->ids.count;
}
