/* Code generation may call some library functions that the IR never mentions, so their definitions must stay. */
#pragma once

#include "support/bytes.h"

bool is_runtime_call(Bytes name);
