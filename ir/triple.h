/* What a target triple says about the machine and its object files. */
#pragma once

#include "support/arena.h"

bool triple_supports_comdats(Bytes triple);
bool triple_is_elf(Bytes triple);
bool triple_is_gpu(Bytes triple);

/* The sizes and alignments of the target's data layout, without its mangling. Empty for a target that is not known. */
Bytes triple_data_layout(Bytes triple);

/* With "unknown" for a vendor that is left out, and for empty parts. The result lives in `arena`. */
Bytes triple_complete(Bytes triple, Arena *arena);
