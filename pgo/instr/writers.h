/* The writer of each format. Both take a profile that write.c has prepared. */
#pragma once

#include "pgo/instr/write.h"

bool indexed_write(const InstrProfile *profile, const WriteOptions *options, Output *output, Error *err);
bool text_write(const InstrProfile *profile, const WriteOptions *options, const Diagnostics *diagnostics,
                Output *output, Error *err);

void text_write_record(const InstrRecord *record, const SymbolTable *symbols, Buffer *out);
