/* LLVM brings an outdated data layout up to date whenever it reads bitcode, even if its own release wrote the file. */
#pragma once

#include "support/arena.h"
#include "support/release.h"

/* The layout that the release would see. A changed one lives in `arena`. */
Bytes bitcode_upgrade_layout(Bytes layout, Bytes triple, const Release *release, Arena *arena);
