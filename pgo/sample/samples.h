/* The samples of one function, with those of the functions that were inlined into it.
 * Every array is kept sorted, so change them only through these functions. Counts saturate. */
#pragma once

#include "pgo/sample/name.h"

/* Readers refuse deeper inlining and longer contexts, so walks may recurse. */
enum { SAMPLE_DEPTH_LIMIT = 2000 };

/* A line offset or probe id, and a discriminator. Compares as LLVM orders them. */
typedef uint64_t SampleLocation;

static inline SampleLocation sample_location(uint32_t line, uint32_t discriminator)
{
    return (uint64_t)line << 32 | discriminator;
}

static inline uint32_t sample_location_line(SampleLocation location)
{
    return (uint32_t)(location >> 32);
}

static inline uint32_t sample_location_discriminator(SampleLocation location)
{
    return (uint32_t)location;
}

/* "3" or "3.1". */
void sample_location_print(SampleLocation location, Buffer *out);

/* The key by which LLVM orders the children of a node in a trie of contexts. */
uint64_t sample_call_site_hash(const SampleName *callee, SampleLocation location);

typedef struct {
    const SampleName *name;
    uint64_t count;
} SampleTarget;

typedef struct {
    SampleLocation location;
    uint64_t count;
    SampleTarget *targets; /* by name */
    uint32_t target_count, target_capacity;
} SampleRecord;

typedef struct {
    SampleRecord *items; /* by location */
    uint32_t count, capacity;
} SampleRecords;

typedef struct FunctionSamples FunctionSamples;

typedef struct {
    SampleLocation location;
    FunctionSamples *callee;
} SampleInlinee;

typedef struct {
    SampleInlinee *items; /* by location, then by the callee's name */
    uint32_t count, capacity;
} SampleInlinees;

/* Whether `inlinee` is the last one at its location. */
static inline bool sample_inlinee_ends_site(const SampleInlinees *inlinees, const SampleInlinee *inlinee)
{
    return inlinee + 1 == inlinees->items + inlinees->count || inlinee[1].location != inlinee->location;
}

typedef struct {
    const SampleName *name;
    SampleLocation location; /* of the call to the next frame; 0 in the last */
} SampleFrame;

typedef enum {
    SAMPLE_WAS_INLINED = 1,
    SAMPLE_SHOULD_BE_INLINED = 2,
    SAMPLE_DUPLICATED_INTO_BASE = 4,
} SampleAttribute;

struct FunctionSamples {
    const SampleName *name;
    const SampleFrame *frames; /* the calling context, outermost first and ending in `name`; NULL without one */
    uint32_t frame_count;
    uint32_t attributes; /* SampleAttribute bits */
    uint64_t total, head;
    uint64_t checksum; /* of the CFG, in a probe-based profile */
    SampleRecords body;
    SampleInlinees inlinees;
    SampleRecords vtables; /* the targets are the vtables seen at a call site; `count` is unused */
    uint32_t state;        /* zero at first; for the profile's user, as is `user` */
    void *user;
};

FunctionSamples *samples_create(Arena *arena, const SampleName *name);

/* These return NULL if there is none. */
SampleRecord *sample_records_find(const SampleRecords *records, SampleLocation location);
SampleTarget *sample_record_find_target(const SampleRecord *record, const SampleName *name);

static inline const SampleRecord *samples_find_record(const FunctionSamples *samples, SampleLocation location)
{
    return sample_records_find(&samples->body, location);
}

/* The inlinees at `location`, in order of name: returns the first and stores how many. */
const SampleInlinee *samples_find_inlinees(const FunctionSamples *samples, SampleLocation location, uint32_t *count);

/* NULL if there is none, or if `callee` is NULL. */
FunctionSamples *samples_find_inlinee(const FunctionSamples *samples, SampleLocation location,
                                      const SampleName *callee);

/* For an indirect call: the inlinee with the largest total, the last of them on a tie. NULL if there is none. */
FunctionSamples *samples_hottest_inlinee(const FunctionSamples *samples, SampleLocation location);

/* Copies the record's targets to `out`, the largest count first and then by name. */
void sample_record_rank_targets(const SampleRecord *record, SampleTarget *out);

/* How often the function was entered: `head` in a context-sensitive profile, or else its first location's count. */
uint64_t samples_entry_estimate(const FunctionSamples *samples, bool context_sensitive);

/* The largest count of the body, and of the inlinees too if asked. */
uint64_t samples_max_count(const FunctionSamples *samples, bool with_inlinees);

/* The name, or "main:3 @ f:1.2 @ g". */
void samples_print_context(const FunctionSamples *samples, Buffer *out);

/* LLVM's order of contexts, and of names where there are none. */
int samples_compare_contexts(const FunctionSamples *a, const FunctionSamples *b);

/* The order of a file: the largest total first, then by context. */
static inline bool samples_rank_before(const FunctionSamples *a, const FunctionSamples *b)
{
    return a->total != b->total ? a->total > b->total : samples_compare_contexts(a, b) < 0;
}

/* These find or add. A target stays where it is until another is added to the same record. */
SampleTarget *sample_record_target(Arena *arena, SampleRecord *record, const SampleName *name);
FunctionSamples *samples_inlinee_at(Arena *arena, FunctionSamples *samples, SampleLocation location,
                                    const SampleName *callee);

/* Removes a call target and takes its count off the record, which goes if nothing is left. Returns what was taken. */
uint64_t samples_remove_call(FunctionSamples *samples, SampleLocation location, const SampleName *callee);

typedef enum {
    SAMPLE_MERGED,
    SAMPLE_MERGE_SATURATED,
    SAMPLE_MERGE_OTHER_CHECKSUM, /* the function, or one of its inlinees, was left out */
} SampleMergeResult;

/* Adds `weight` times `from` to `into`, and reports the first problem. Both use the same SampleNames; nothing else is
 * shared afterwards. The name, context and attributes of `into` stay; a new inlinee takes the attributes and state of
 * its source. `from` may be an inlinee of `into`. */
SampleMergeResult samples_merge(Arena *arena, FunctionSamples *into, const FunctionSamples *from, uint64_t weight);

/* The same for one array of records. False if a count saturated. */
bool sample_records_merge(Arena *arena, SampleRecords *into, const SampleRecords *from, uint64_t weight);
