/* --fit: the compiler gets the command's profile as it is carried to the code that the command compiles. */
#pragma once

#include "report/capture/compilation.h"

/* Whether the command applies an instrumentation profile to code. */
bool fit_applies(const CompileCommand *command);

/* `modules` are from early_ir_dump. Appends the flags for the real run, if it needs any. Fails on a bad profile. */
bool fit_profile(Compilation *compilation, const BytesArray *modules, StringArray *flags, Error *err);
