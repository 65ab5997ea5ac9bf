/* The library functions that a compiler may call without being asked to. */
#pragma once

#include "ir/module.h"

/* Those that the module itself defines, in its order. The array lives in `arena`. */
IrFunctionArray library_definitions(IrModule *module, Arena *arena);

/* The module's function of that name, defined or not, if it has the library's prototype. Otherwise NULL. */
IrFunction *library_function(IrModule *module, Bytes name);
