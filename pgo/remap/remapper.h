/* LLVM's remapping files, which declare fragments of Itanium mangled names to be equivalent:
 *     name 3foo 3bar        type i l        encoding 1fv 1gv
 * A remapper holds the names of a profile and finds the one that a symbol is equivalent to. */
#pragma once

#include "support/error.h"

typedef struct NameRemapper NameRemapper;

/* NULL on failure; the error gives the file and line. */
NameRemapper *remapper_open(const char *path, Error *err);
NameRemapper *remapper_parse(Bytes rules, const char *path, Error *err);
/* Accepts NULL. */
void remapper_free(NameRemapper *remapper);

/* Borrows `name`. Among equivalent names, the first that is added stands for all. */
void remapper_add(NameRemapper *remapper, Bytes name);

/* Stores the added name that is equivalent to `symbol`, if there is one. Safe to call from several threads. */
bool remapper_find(const NameRemapper *remapper, Bytes symbol, Bytes *name);

/* Forgets the names that were added, and keeps the rules. */
void remapper_clear(NameRemapper *remapper);
