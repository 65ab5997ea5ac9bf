/* Sample profiles have no shapes, and the compiler fits them to changed lines itself. Their names can be carried. */
#pragma once

#include "carry/code.h"
#include "pgo/sample/profile.h"

/* Gives each function, inlined call and call target the name that it has in the code, and says how many changed. */
bool carry_sample_names(SampleProfile *profile, CodeSource source, const Diagnostics *diagnostics, Error *err);
