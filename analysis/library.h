/* The library functions that a compiler may call without being asked to. */
#pragma once

#include "ir/module.h"

/* Those that the module itself defines, in its order. The array lives in `arena`. */
IrFunctionArray library_definitions(IrModule *module, Arena *arena);
