/* What stays of a symbol when its signature, namespace or hash changes. C++ symbols are scanned as they are: a
 * demangler is slower than all the rest of carrying, and gives up on names that newer compilers write. */
#pragma once

#include "carry/bag.h"
#include "carry/print.h"

/* How one shape names another function. */
typedef struct {
    Print exact;
    uint16_t stem; /* of the last part of the name, without scope, template arguments or parameters */
} SymbolKey;

SymbolKey symbol_key(Bytes symbol, Arena *scratch);

typedef struct {
    uint64_t loose; /* a hash without version namespaces, ABI tags, lambda numbers, Rust's hashes and suffixes */
    Bag words;
} SymbolWords;

SymbolWords symbol_words(Bytes symbol, Arena *arena);

/* Whether the compiler numbered it by its place, as it does lambdas, so that an edit can hand it to other code. */
bool symbol_is_numbered(Bytes symbol);
