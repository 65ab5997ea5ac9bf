/* Which LLVM release a compiler is built on. */
#pragma once

#include "report/capture/command.h"

/* 0 if it is neither clang nor rustc. The answer is remembered in `folder`, since asking takes as long as compiling a
 * small file. */
uint32_t compiler_release(const CompileCommand *command, const char *folder, bool *targets_linux);
