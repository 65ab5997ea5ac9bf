/* The reader of each format. Each fills `profile` from profile->input and puts `name` in its messages. */
#pragma once

#include "pgo/instr/read.h"

bool raw_read(InstrProfile *profile, const char *name, const ReadOptions *options, Error *err);
bool indexed_read(InstrProfile *profile, const char *name, const ReadOptions *options, Error *err);
bool text_read(InstrProfile *profile, const char *name, const ReadOptions *options, Error *err);

/* Whether `program` is known. If not, notes that it has now been met. */
bool known_programs_meet(KnownPrograms *known, uint64_t program);

/* Whether a line of text is "$" and a number. A function's name may start with "$" too. */
bool text_is_bitmap_size(Bytes line);

/* How the text format spells a target that was not instrumented. */
#define EXTERNAL_SYMBOL "** External Symbol **"
