/* The reader of each format, for read.c. They name the place of an error, and read.c adds the file. */
#pragma once

#include "pgo/sample/read.h"

bool sample_text_is_plausible(Bytes contents);

bool sample_read_text(SampleProfile *profile, Bytes contents, const char *path, const SampleReadOptions *options,
                      Error *err);
bool sample_read_binary(SampleProfile *profile, Bytes contents, const SampleReadOptions *options, Error *err);
bool sample_read_extensible(SampleProfile *profile, Bytes contents, const SampleReadOptions *options, Error *err);
bool sample_read_gcc(SampleProfile *profile, Bytes contents, Error *err);

/* The bits of a location that the options keep. */
SampleLocation sample_location_mask(const SampleProfile *profile, const SampleReadOptions *options);

/* Restores the order of every function after samples were appended out of order. False if a count saturated. */
bool sample_profile_settle(SampleProfile *profile);

/* Whether `text`, after the location on an indented line, starts the name of an inlined function. */
bool sample_text_is_inlinee(Bytes text);
enum { SAMPLE_FEWEST_HASH_DIGITS = 12 };
