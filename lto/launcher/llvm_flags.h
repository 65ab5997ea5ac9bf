/* What the linker's own flags say about the thin link. */
#pragma once

#include "lto/launcher/launcher.h"

/* Sets `options` by them, and leaves in `flags->llvm_flags` only those for the back ends. */
bool llvm_flags_apply(LtoFlags *flags, LauncherOptions *options, Arena *arena, Error *err);
