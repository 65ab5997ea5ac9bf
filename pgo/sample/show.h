/* What `show --sample` prints, in LLVM's words. */
#pragma once

#include "pgo/sample/profile.h"
#include "support/output.h"

void sample_show_function(const FunctionSamples *samples, Output *output);
void sample_show_functions(const SampleProfile *profile, Output *output);
void sample_show_json(const SampleProfile *profile, Output *output);
void sample_show_symbols(const SampleProfile *profile, Output *output);

/* The functions that hold a hot count: the first `limit` of them, or all if that is 0. */
void sample_show_hot_functions(const SampleProfile *profile, const Summary *summary, uint32_t limit, Output *output);

/* The section table of a file. Fails unless it is an extensible profile. */
bool sample_show_sections(Bytes contents, Output *output, Error *err);
