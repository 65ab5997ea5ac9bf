/* An instrumentation profile as JSON. */
#pragma once

#include "pgo/instr/show.h"

/* Lists every function in full, unless `options` select some by name, by count or for having run. */
void instr_show_json(const InstrProfile *profile, const ShowOptions *options, Output *output);
