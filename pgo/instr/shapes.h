/* The section of an indexed profile that holds the shapes of functions. It is ours: LLVM skips the word of the header
 * that points at it. Here a shape is only bytes; carry/shape.h gives them a meaning, and docs/shapes.md has both
 * formats. */
#pragma once

#include "pgo/instr/profile.h"
#include "support/buffer.h"

enum { SHAPES_VERSION = 1 };

/* How to go on without them, for the end of an error. */
#define SHAPES_REMEDY "'pgo-profdata merge --drop-shapes' keeps the counts without them"

/* Appends to the profile's shapes. `section` runs to the end of the file. */
bool shapes_read(Bytes section, uint32_t threads, InstrProfile *profile, Error *err);

/* Keeps one shape for each record that has any, in an order that depends on nothing else. */
void shapes_tidy(InstrProfile *profile);

void shapes_write(const InstrProfile *profile, uint32_t threads, Buffer *out);

/* Equal for profiles with the same shapes in the same order; 0 for one without. */
uint64_t shapes_identity(const InstrProfile *profile);

static inline uint64_t shape_key(const StoredShape *shape)
{
    return record_key_of(shape->name_hash, shape->hash);
}
