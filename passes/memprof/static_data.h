#pragma once

#include "ir/module.h"
#include "passes/memprof/profile.h"

/* Gives variables the section prefix "hot" or "unlikely" by the profile's data accesses. */
bool static_data_annotate(IrModule *module, const AppliedMemory *memory, const Diagnostics *diagnostics, Error *err);
