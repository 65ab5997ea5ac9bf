/* The linker's side of a compiler's link arguments, worked out without running the compiler. */
#pragma once

#include "lto/linker/arguments.h"

/* Adds what `clang++ INPUTS WORDS` would link after the inputs on this machine, with the C and C++ libraries, as inputs
 * from outside. If it fails, naming a word that it does not know, `arguments` has the rest. */
bool driver_arguments_add(LinkerArguments *arguments, const StringArray *words, Arena *arena, Error *err);

/* Whether this machine's libraries are those of the target. */
bool driver_arguments_fit_target(Bytes triple);
