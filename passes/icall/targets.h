/* Finding the function that a value profile's hash stands for. */
#pragma once

#include "ir/module.h"
#include "pgo/names.h"

/* From the hash_md5 of each name that a function may have in a profile to that IrFunction. It grows in `arena`. */
IntMap icall_targets(const IrModule *module, const NameOptions *names, bool in_lto, Arena *arena);
