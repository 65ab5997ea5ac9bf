/* The loader of textual IR. */
#pragma once

#include "ir/module.h"

/* Reads `module->input.contents`. Errors give file, line and column. */
bool text_load(IrModule *module, Error *err);
