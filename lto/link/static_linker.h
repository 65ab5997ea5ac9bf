/* Symbol resolution as a static linker does it, for links that come without one. */
#pragma once

#include "lto/link/index.h"

/* Sets each symbol's `resolution`. A link that defines `main` is a whole program, in which only `exported` and what
 * the system's libraries may use stay visible. In any other, and under `export_all`, every symbol does.
 * Fails on a duplicate definition. */
bool static_linker_resolve(LinkIndex *index, const StringArray *exported, bool export_all, Error *err);

/* Whether some module defines `main`. */
bool static_linker_makes_program(const LinkIndex *index);
