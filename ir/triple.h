/* What a target triple says about the machine and its object files. */
#pragma once

#include "support/arena.h"

typedef enum { OBJECT_ELF, OBJECT_COFF, OBJECT_MACHO, OBJECT_XCOFF, OBJECT_WASM, OBJECT_OTHER } ObjectFormat;

ObjectFormat triple_object_format(Bytes triple);
/* Such as "linux", with or without a version after it. */
bool triple_has_system(Bytes triple, const char *system);
bool triple_supports_comdats(Bytes triple);
bool triple_is_elf(Bytes triple);
bool triple_is_gpu(Bytes triple);

/* The sizes and alignments of the target's data layout, without its mangling. Empty for a target that is not known. */
Bytes triple_data_layout(Bytes triple);

/* With "unknown" for a vendor that is left out, and for empty parts. The result lives in `arena`. */
Bytes triple_complete(Bytes triple, Arena *arena);
