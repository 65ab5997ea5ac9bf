/* What a module's target triple says about its object files. */
#pragma once

#include "ir/module.h"

bool module_supports_comdats(const IrModule *module);
bool module_is_elf(const IrModule *module);
bool module_is_for_gpu(const IrModule *module);
