/* LLVM keeps a profile's functions in a std::unordered_map. The order of a walk through it shows: in ties between
 * rows, in the metadata section, and in whose attributes survive when inlinees are flattened. */
#pragma once

#include "pgo/sample/profile.h"

/* Changes `functions` from the order of their arrival to that of LLVM's walk. */
void sample_profile_order_as_llvm(SampleProfile *profile);
