/* -print-import-failures. */
#pragma once

#include "lto/link/index.h"

/* LLVM's name, such as "TooLarge". */
const char *import_failure_name(ImportFailure failure);

/* The instructions in the first copy of a function, or -1 if no module defines one. */
int64_t entity_size(const Entity *entity);

/* Dumps, for each module, the functions that it calls and does not import. The link must have kept its decisions. */
void import_failures_print(const LinkIndex *index, const Diagnostics *diagnostics);
