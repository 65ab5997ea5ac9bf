/* C++ and Rust symbols as their authors wrote them. A result is the symbol itself, or lives in `arena`. */
#pragma once

#include "support/arena.h"

/* With parameters, and without Rust's hashes. A symbol that is not mangled comes back as it is. */
Bytes demangle(Bytes symbol, Arena *arena);

/* For a table: what does not fit in about `width` characters loses its parameters, and then its template arguments. */
Bytes demangle_brief(Bytes symbol, size_t width, Arena *arena);

/* Without parameters and return type. */
Bytes demangle_base_name(Bytes symbol, Arena *arena);

/* Empty unless it is a Rust symbol. */
Bytes demangle_rust(Bytes symbol, Arena *arena);

/* As lld spells it for the extern "C++" patterns of a version script: with the return type of a template.
 * Empty if it is mangled in a way that only LLVM may know. */
Bytes demangle_as_linker(Bytes symbol, Arena *arena);
