/* Formats a long run of items on several threads and writes them in order, holding only a few pieces in memory. */
#pragma once

#include "support/output.h"

/* Appends items `first` to `end - 1`. Called from several threads at once. */
typedef void FormatItems(const void *context, size_t first, size_t end, Buffer *out);

/* `threads` 0 means one per core. */
void output_write_items(Output *output, size_t count, uint32_t threads, FormatItems *format, const void *context);
