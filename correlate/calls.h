/* The calls at the addresses in a raw memory profile. */
#pragma once

#include "correlate/program.h"

/* Sets out[i] if addresses[i] is in `segment`, which is the program's. Each address is looked up once. */
bool program_find_calls(Program *program, const Segment *segment, const U64Array *addresses, CallStack *out,
                        Error *err);

/* Empty unless the function is in one of those calls. */
Bytes program_function_name(const Program *program, uint64_t guid);
