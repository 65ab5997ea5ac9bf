/* Which funclet each block runs in, under Windows or WebAssembly exception handling. */
#pragma once

#include "analysis/cfg.h"

/* By block: the pad that opens its funclet, or NULL in the function's main body. */
IrInst **funclet_pads(const Cfg *cfg, Arena *arena);
