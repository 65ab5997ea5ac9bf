/* A sample profile in memory. Looking things up is safe from several threads. */
#pragma once

#include "pgo/sample/samples.h"
#include "summary/summary.h"
#include "support/array.h"

typedef enum {
    SAMPLE_FORMAT_TEXT,
    SAMPLE_FORMAT_BINARY,
    SAMPLE_FORMAT_EXTENSIBLE,
    SAMPLE_FORMAT_GCC,
} SampleFormat;

typedef struct {
    bool probe_based;       /* locations are pseudo probes, and functions have checksums */
    bool context_sensitive; /* functions have `frames` */
    bool preinlined;        /* SAMPLE_SHOULD_BE_INLINED records the decisions of llvm-profgen's inliner */
    bool flow_sensitive;    /* discriminators are flow-sensitive */
    bool partial;           /* code without samples is not known to be cold */
    bool hashed_names;      /* names are MD5s */
    bool unique_suffixes;   /* names may end in .__uniq.N: always so, unless an extensible profile says otherwise */
} SampleTraits;

typedef ARRAY(FunctionSamples *) SampleFunctions;

typedef struct {
    Arena arena; /* holds the samples; pass it to the functions that change them */
    SampleNames *names;
    SampleFormat format;
    SampleTraits traits;
    SampleFunctions functions; /* top-level functions or contexts, in order of arrival */
    IntMap index;              /* for sample_profile_find and sample_profile_add */
    Bytes symbol_list;         /* every function of the profiled binary, each followed by a NUL; may be empty */
    bool has_symbol_list;
    const Summary *stored_summary; /* of a binary file: it covers functions that were not decoded too */
} SampleProfile;

/* `names` must outlive the profile. Profiles that exchange samples share one table. */
void sample_profile_init(SampleProfile *profile, SampleNames *names);
void sample_profile_free(SampleProfile *profile);
/* Makes the profile fresh again, and keeps its memory. */
void sample_profile_clear(SampleProfile *profile);

/* What stands for `text` in this profile: its MD5 if names are hashed. NULL if the profile never mentions it. */
const SampleName *sample_profile_name(const SampleProfile *profile, Bytes text);
/* The same, but adds the name if it is new. */
const SampleName *sample_profile_intern(SampleProfile *profile, Bytes text);

/* The top-level function without a context. NULL if there is none, or if `name` is NULL. */
FunctionSamples *sample_profile_find(const SampleProfile *profile, const SampleName *name);

/* These find or add; the frames are copied. */
FunctionSamples *sample_profile_add(SampleProfile *profile, const SampleName *name);
FunctionSamples *sample_profile_add_context(SampleProfile *profile, const SampleFrame *frames, uint32_t count);

/* The function with the name and context of `samples`. One that is added takes its attributes too. */
FunctionSamples *sample_profile_find_like(const SampleProfile *profile, const FunctionSamples *samples);
FunctionSamples *sample_profile_add_like(SampleProfile *profile, const FunctionSamples *samples);

/* Empties `functions` and returns what it held. The samples stay valid. */
SampleFunctions sample_profile_take_functions(SampleProfile *profile);

/* Makes `samples`, which lives in the profile's arena, a top-level function. Its name or context must be new. */
void sample_profile_adopt(SampleProfile *profile, FunctionSamples *samples);

/* A copy of `functions`: the largest total first, then by context. */
FunctionSamples **sample_profile_ranked(const SampleProfile *profile, Arena *arena);

typedef ARRAY(const SampleName *) SampleNameList;

/* Each function, inlinee, call target and vtable once, in order of appearance; the callers in contexts too if asked. */
SampleNameList sample_profile_names(const SampleProfile *profile, bool with_contexts, Arena *arena);

/* Takes the next name off a copy of `symbol_list`. False at the end. */
static inline bool sample_symbols_next(Bytes *rest, Bytes *symbol)
{
    if (!rest->size)
        return false;
    *symbol = bytes_split(rest, '\0');
    return true;
}
