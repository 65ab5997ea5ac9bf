/* Changes the names throughout a sample profile. Functions and targets that end up with one name are added up. */
#pragma once

#include "pgo/sample/profile.h"

typedef const SampleName *SampleRenamer(const void *context, SampleNames *names, const SampleName *name);

void sample_rename(SampleProfile *profile, SampleRenamer *renamer, const void *context);

/* Replaces names by their MD5, so that the profile can meet one that has only those. */
void sample_hash_names(SampleProfile *profile);

/* Replaces each MD5 by its text, where the table of names has seen that. */
void sample_recover_names(SampleProfile *profile);
