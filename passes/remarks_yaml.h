/* One remark as a YAML document, laid out as LLVM does. */
#pragma once

#include "passes/remarks.h"

void remark_write_yaml(const Remark *remark, Buffer *out);
