/* --llvm-version, for commands that have no input to take the release from. */
#pragma once

#include "support/options.h"
#include "support/release.h"

/* Sets `target` to the newest release. */
OptionGroup release_flag(uint32_t *target);

/* Fails if the release is not supported. */
bool release_from_flag(uint32_t number, Release *out, Error *err);
