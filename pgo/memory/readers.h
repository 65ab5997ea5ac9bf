/* The reader of each form of a memory profile. Each sets profile->memory from profile->input. */
#pragma once

#include "pgo/memory/profile.h"

/* The file of a program that was built with -fmemory-profile. `binaries` may be NULL. Errors do not name the file. */
bool memory_raw_read(InstrProfile *profile, Binaries *binaries, Error *err);

/* The section at `offset` in an indexed profile. Errors do not name the file. */
bool memory_indexed_read(InstrProfile *profile, uint64_t offset, Error *err);

/* Whether a text starts like the YAML form. */
bool memory_is_yaml(Bytes text);
bool memory_yaml_read(InstrProfile *profile, const char *name, Error *err);

/* Gives `profile` an empty memory profile. */
MemoryProfile *memory_profile_start(InstrProfile *profile, Schema schema);
