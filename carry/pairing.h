/* Finds each function again: by its name, by a name that differs only in what tools put into it, and then by how alike
 * names, bodies and callers are. */
#pragma once

#include "carry/program.h"

/* Sets `partner` on both sides. Several new functions of one name may have the same partner. */
void pair_functions(Program *old, Program *new);

/* Only those with the same name and hash. */
void pair_identical_functions(Program *old, Program *new);
