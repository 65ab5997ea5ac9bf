/* C++ functions that differ only in scope, template arguments or parameters. */
#pragma once

#include "support/bytes.h"

/* False unless both are Itanium-mangled names of functions. */
bool same_base_name(Bytes a, Bytes b);
