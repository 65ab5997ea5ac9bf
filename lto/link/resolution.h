/* The linker's verdict on each symbol, and what it means for the entities. */
#pragma once

#include "lto/link/index.h"
#include "support/buffer.h"

/* Sets each symbol's `resolution` from "file,symbol,flags" entries. Every symbol needs exactly one. */
bool resolution_parse(LinkIndex *index, const StringArray *entries, Error *err);

/* Records which copies prevail, and which symbols other objects need. Fails if a symbol prevails twice. */
bool resolution_apply(LinkIndex *index, Error *err);

/* The inputs and their resolutions, as a response file. */
void resolution_write(const LinkIndex *index, Buffer *out);
