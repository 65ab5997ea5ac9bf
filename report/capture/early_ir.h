/* The IR that a profile applies to, from a run of the compiler that is made only for that. */
#pragma once

#include "report/capture/compilation.h"

/* Appends the text of each module of a prepared compilation, as it is just before instrumentation, or before the
 * command's own profile is applied. The run shows nothing and writes only into the workspace, so it may come before or
 * after the real one. clang is stopped at the dump; rustc, whose modules cannot be counted beforehand, generates no
 * code. The texts live in the compilation's arena. */
bool early_ir_dump(Compilation *compilation, BytesArray *modules, Error *err);

/* The same from the workspace, after a run that had compilation_add_dump_flags. */
bool early_ir_collect(Compilation *compilation, BytesArray *modules, Error *err);
