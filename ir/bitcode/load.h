/* The loader for bitcode. */
#pragma once

#include "ir/bitcode/outline.h"
#include "ir/module.h"

/* Fills an empty module from its input, and sets its loader, release and dialect. Types, globals and function headers
 * are loaded at once; bodies and metadata on demand. */
bool bitcode_load(IrModule *module, Error *err);
