/* What `show --memory` prints, in LLVM's words. */
#pragma once

#include "pgo/memory/profile.h"
#include "support/output.h"
#include "support/release.h"

/* A raw profile gets LLVM's listing, with names from the `binaries` that it was read with. Any other gets the YAML
 * form, which can be merged again. */
void memory_show(const MemoryProfile *profile, Binaries *binaries, const Release *release, Output *output);
