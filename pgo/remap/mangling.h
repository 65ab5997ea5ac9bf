/* Reduces an Itanium mangled name to a key: a hash of its syntax tree, with substitutions expanded, in which each
 * subtree that a rule names is replaced by its equivalent. */
#pragma once

#include "support/array.h"
#include "support/map.h"

/* 0 stands for text that does not parse. */
typedef uint64_t MangledKey;

typedef enum { FRAGMENT_NAME, FRAGMENT_TYPE, FRAGMENT_ENCODING } FragmentKind;

MangledKey mangling_symbol_key(const IntMap *replacements, Bytes symbol);

/* The key of a function's name without its scope, template arguments and parameters. 0 for thunks and for symbols with
 * a suffix. */
MangledKey mangling_base_name_key(Bytes symbol);

/* Appends the key of every subtree to `parts`, which grows on the heap. */
MangledKey mangling_fragment_key(const IntMap *replacements, FragmentKind kind, Bytes fragment, U64Array *parts);
