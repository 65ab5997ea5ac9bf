/* What `show --sample` prints, in LLVM's words. */
#pragma once

#include "pgo/sample/profile.h"
#include "support/output.h"

/* The function of that name, in each of its contexts. False if there is none. */
bool sample_show_named(const SampleProfile *profile, Bytes name, Output *output);
void sample_show_functions(const SampleProfile *profile, Output *output);
void sample_show_json(const SampleProfile *profile, Output *output);
void sample_show_symbols(const SampleProfile *profile, Output *output);

/* The functions that hold a hot count: the first `limit` of them, or all if that is 0. */
void sample_show_hot_functions(const SampleProfile *profile, const Summary *summary, uint32_t limit, Output *output);

/* The section table of a file. Only warns if it is not an extensible profile. */
bool sample_show_sections(const char *path, Output *output, const Diagnostics *diagnostics, Error *err);
