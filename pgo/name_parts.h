/* The parts of a profile name that change when a tree moves or a crate is rebuilt, and those that stay. */
#pragma once

#include "support/arena.h"

typedef struct {
    Bytes file; /* empty unless the function is local */
    Bytes symbol;
} NameParts;

/* Takes both "file;symbol" and "file:symbol". */
NameParts name_parts(Bytes name);

/* The last `count` components of a path. */
Bytes path_tail(Bytes path, uint32_t count);

/* Whether `file` names one of rustc's codegen units, as "crate.HASH-cgu.0" does. */
bool file_is_rust_unit(Bytes file);

/* Both leave out what hashes of a crate or of a path add. */
Bytes file_stem(Bytes file, Arena *arena);
Bytes symbol_stem(Bytes symbol, Arena *arena);
