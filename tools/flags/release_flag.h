/* --llvm-version, for the commands of pgo-profdata. Scripts call those with fixed arguments, so the release can also
 * come from PGOKIT_LLVM_VERSION, or else from a program name such as llvm-profdata-19. */
#pragma once

#include "support/options.h"
#include "support/release.h"

/* `target` is 0 unless the flag is given. */
OptionGroup release_flag(uint32_t *target);

/* Replaces a `number` of 0 by what the environment or the program's name asks for, if anything. Fails if the release
 * is not supported. */
bool release_requested(uint32_t *number, Error *err);

/* The release that is requested, or else the default one. */
bool release_from_flag(uint32_t number, Release *out, Error *err);
