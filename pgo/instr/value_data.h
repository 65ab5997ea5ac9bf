/* The encoding of a function's value sites, which raw and indexed profiles share. */
#pragma once

#include "pgo/instr/record.h"
#include "support/buffer.h"
#include "support/error.h"

/* Fills the sites of `record`, which has none yet, in `arena`. */
bool value_data_read(Cursor *cursor, bool big_endian, Arena *arena, InstrRecord *record, Error *err);

/* For both, no site may have more than MAX_VALUES_PER_SITE values. */
size_t value_data_size(const InstrRecord *record);
void value_data_write(const InstrRecord *record, Buffer *out);
