/* What a target triple says about the machine and its object files. */
#pragma once

#include "support/bytes.h"

bool triple_supports_comdats(Bytes triple);
bool triple_is_elf(Bytes triple);
bool triple_is_gpu(Bytes triple);
