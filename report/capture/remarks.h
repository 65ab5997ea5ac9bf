/* From the forms in which compilers give their remarks to a file of decisions. */
#pragma once

#include "report/build/decisions.h"

/* A regular expression for the passes whose remarks are decisions. */
#define DECIDING_PASSES "inline$|pgo-icall-prom"

/* Without this flag, LLVM warns that it cannot point to a bitstream record from an ELF object. */
#define NO_REMARK_SECTION "-remarks-section=false"

/* `record` is an optimisation record, YAML or bitstream, followed by INPUT_PADDING readable bytes. What
 * cannot be read is left out. */
void remarks_read_record(Bytes record, Buffer *decisions);

/* False if there is no such file. */
bool remarks_read_file(const char *path, Buffer *decisions);

/* Sorts the whole lines of rustc's standard error into the remarks of -Cremark and the `others`, and returns the rest
 * of the text. `follows_remark` carries over between calls. */
Bytes remarks_sift_rustc(Bytes text, bool *follows_remark, Buffer *decisions, Buffer *others);
