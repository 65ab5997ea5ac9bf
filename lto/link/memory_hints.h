/* What a link does about the marks of memprof-use. */
#pragma once

#include "lto/link/index.h"

/* Tells the back ends whether to keep the marks, and warns that no functions are cloned for `!memprof`. */
void memory_hints_settle(LinkIndex *index, bool supports_hot_cold_new, const Diagnostics *diagnostics);
