/* LLVM writes two small lists in the order of its own hash tables. Equal bytes need the same order. */
#pragma once

#include "pgo/instr/record.h"
#include "support/release.h"

/* The positions of the records of one name, given in order of first appearance. */
void order_as_integer_map(const InstrRecord *records, uint32_t *positions, size_t count, const Release *release);

/* Also removes repeats. */
void order_as_string_set(BytesArray *names);
