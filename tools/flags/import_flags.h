/* LLVM's flags for the thin link. */
#pragma once

#include "lto/thin_link.h"
#include "support/options.h"

/* Sets `target` to the defaults. Its `load` has flags of its own: see summary_flags. */
OptionGroup thin_link_flags(ThinLinkOptions *target);

/* The same without those that resolve symbols, for a link that has a linker's arguments. */
OptionGroup import_flags(ThinLinkOptions *target);
