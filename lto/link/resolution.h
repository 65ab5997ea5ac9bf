/* The linker's verdict on each symbol, and what it means for the entities. */
#pragma once

#include "lto/link/index.h"
#include "lto/output_set.h"

/* Sets each symbol's `resolution` from "file,symbol,flags" entries. Every symbol needs exactly one. */
bool resolution_parse(LinkIndex *index, const StringArray *entries, Error *err);

/* Records which copies prevail, and which symbols other objects need. Fails if a symbol prevails twice. */
bool resolution_apply(LinkIndex *index, Error *err);

/* Writes OUTPUT.resolution.txt as lld's --save-temps does: a line for each input, followed by a line "-r=ENTRY" for
 * each of its symbols. Nothing is quoted, so it is a response file only as long as no name has a blank. */
bool resolution_save(const LinkIndex *index, const char *output, OutputSet *outputs, Error *err);

/* Whether `text` is such a file. If so, the second appends its inputs and entries, which it copies to `arena`. */
bool resolution_file_matches(Bytes text);
void resolution_file_split(Bytes text, Arena *arena, StringArray *inputs, StringArray *entries);
