/* The functions of a program that was built with -profile-correlate. */
#pragma once

#include "correlate/program.h"

/* NULL if the program is not instrumented. */
const ElfSection *program_counters(const Program *program);

/* Those whose counters the linker kept, with addresses that count from the start of their section. Several may describe
 * the same counters. */
bool program_probes(Program *program, DwarfProbeArray *out, Error *err);

/* Keeps the first of those that describe the same counters. */
void probes_drop_repeats(DwarfProbeArray *probes);

/* Sets the functions and names of a profile that has only counters. */
bool program_find_functions(Program *program, RawLayout *layout, Error *err);
