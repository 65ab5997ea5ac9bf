/* How the profile name of one function can differ between two builds. */
#pragma once

#include "report/survey/records.h"

/* One of the fates from FATE_MOVED to FATE_RENAMED. */
Fate name_change(Bytes was, Bytes now, Arena *arena);

/* Of the name as the source spells it, without parameters. */
uint64_t source_name_hash(Bytes name, Arena *scratch);

/* "legacy" or "v0", as -Csymbol-mangling-version calls them; NULL if it is not a Rust symbol. */
const char *rust_mangling(Bytes name, Arena *scratch);
