/* Decodes the parts that the binary and the extensible binary format share. */
#pragma once

#include "pgo/sample/read.h"

/* A name is interned when it is first used: a module needs few of a large profile's. */
typedef struct {
    Bytes text; /* `data` is NULL if the table holds MD5s */
    uint64_t guid;
    const SampleName *name;
    FunctionSamples *function; /* the top-level function of this name, once it is decoded */
} NameEntry;

typedef struct {
    SampleFrame *frames;
    uint32_t frame_count;
    FunctionSamples *function;
} ContextEntry;

typedef struct {
    SampleProfile *profile;
    Arena scratch;
    Cursor in;
    const uint8_t *origin; /* of `in` */
    const char *problem;   /* the first; it also fails the cursor */
    NameEntry *names;
    size_t name_count;
    ContextEntry *contexts;
    size_t context_count;
    SampleLocation mask; /* the bits of a discriminator that are kept */
    bool has_vtables;
    bool unsettled;
} SampleDecoder;

/* Checks the version that follows the magic number. */
bool sample_decode_version(Cursor *in, Error *err);

void decoder_start(SampleDecoder *d, Bytes data);
void decoder_fail(SampleDecoder *d, const char *problem);
/* False if decoding `part` failed; then the error says where and why. */
bool decoder_check(const SampleDecoder *d, const char *part, Error *err);
/* Settles the profile if need be, and frees the decoder. */
void decoder_finish(SampleDecoder *d);

/* A count of items that take `least_size` bytes or more each. 0 if the input is too short for them. */
uint32_t decode_count(SampleDecoder *d, size_t least_size);
SampleLocation decode_location(SampleDecoder *d);

/* These read an index, and return NULL after a failure. */
NameEntry *decode_name_entry(SampleDecoder *d);
ContextEntry *decode_context_entry(SampleDecoder *d);

void decode_summary(SampleDecoder *d);
/* `flags` are those of a names section. */
void decode_name_table(SampleDecoder *d, uint32_t flags);
void decode_context_table(SampleDecoder *d);
void decode_function(SampleDecoder *d);
