/* libpgokit: opens, looks up, merges, carries and applies the instrumentation profiles of LLVM 14 to 23.
 *
 * Calls take a context, which holds the settings and the last error and serves one thread at a time. A profile never
 * changes once it is open, so any number of threads may use it, each with its own context. A call that fails returns
 * false or NULL. Nothing is printed, and only running out of memory ends the process. */
#ifndef PGOKIT_H
#define PGOKIT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Such as "0.1.0". */
const char *pgokit_version(void);

typedef struct PgokitContext PgokitContext;

PgokitContext *pgokit_context_create(void);
/* Accepts NULL. Profiles outlive the context that opened them. */
void pgokit_context_destroy(PgokitContext *context);

/* Why the last call failed, as "file:place: cause". Valid until the next call with this context. */
const char *pgokit_error(const PgokitContext *context);

/* Gets warnings and notes, one at a time, though not always on the calling thread. Without one they are dropped. */
typedef void PgokitWarningHandler(void *user_data, const char *message);
void pgokit_set_warning_handler(PgokitContext *context, PgokitWarningHandler *handler, void *user_data);

/* 0, the default, means one per core. Results do not depend on it. */
void pgokit_set_threads(PgokitContext *context, uint32_t threads);

/* The LLVM release to match. 0, the default, means the one that wrote the IR or the profiles, and otherwise 22. */
bool pgokit_set_llvm_version(PgokitContext *context, uint32_t release);

typedef struct PgokitProfile PgokitProfile;

/* Raw, indexed or text, and perhaps LZ4-framed. An indexed file is mapped and checked only where it is used, so
 * replace it rather than rewrite it while it is open: after a rewrite, calls on the profile fail. */
PgokitProfile *pgokit_profile_open(PgokitContext *context, const char *path);

/* The same on a copy of `data`. */
PgokitProfile *pgokit_profile_open_memory(PgokitContext *context, const void *data, size_t size);

/* The sum of files and directories of files. `weights` may be NULL, which makes them all 1. */
PgokitProfile *pgokit_profile_merge(PgokitContext *context, const char *const *paths, const uint64_t *weights,
                                    size_t count);

/* A copy that also has the shape of each function that ran. `modules` are the IR files and capture folders of the build
 * that was trained. */
PgokitProfile *pgokit_profile_add_shapes(PgokitContext *context, const PgokitProfile *profile,
                                         const char *const *modules, size_t count);

/* Shares of the counts, which add up to 1. */
typedef struct {
    double exact, carried, lost;
} PgokitCarried;

/* A profile for the changed code in `modules`, with its shapes. `out` may be NULL. */
PgokitProfile *pgokit_profile_carry(PgokitContext *context, const PgokitProfile *profile, const char *const *modules,
                                    size_t count, PgokitCarried *out);

/* Accepts NULL. */
void pgokit_profile_close(PgokitProfile *profile);

typedef enum { PGOKIT_INDEXED, PGOKIT_TEXT } PgokitFormat;

/* Replaces `path` in one step, or not at all. Fails if the release that is set would misread the counters. */
bool pgokit_profile_save(PgokitContext *context, const PgokitProfile *profile, PgokitFormat format, const char *path);

typedef struct {
    const char *name; /* "file;symbol" for a local function */
    uint64_t hash;    /* of its control flow; records of one name differ in this */
    const uint64_t *counters;
    size_t counter_count;
} PgokitRecord;

/* Valid until the next lookup with the same context. */
typedef struct {
    const PgokitRecord *items;
    size_t count;
} PgokitRecords;

/* The records of one name, or of all names if `name` is NULL. Finding none is no failure; a damaged file is. */
bool pgokit_profile_find(PgokitContext *context, const PgokitProfile *profile, const char *name, PgokitRecords *out);

/* Cutoffs are in parts per million of the total count. These are LLVM's defaults. */
enum { PGOKIT_HOT_CUTOFF = 990000, PGOKIT_COLD_CUTOFF = 999999 };

typedef struct {
    uint64_t hot;  /* a count of at least this is hot */
    uint64_t cold; /* a count of at most this is cold */
} PgokitThresholds;

bool pgokit_profile_thresholds(PgokitContext *context, const PgokitProfile *profile, uint32_t hot_cutoff,
                               uint32_t cold_cutoff, PgokitThresholds *out);

/* Runs pgo-instr-use on a module, given as text or bitcode. Returns the annotated module as text that ends in a NUL,
 * for the caller to free(). `text_size` may be NULL. */
char *pgokit_annotate(PgokitContext *context, const PgokitProfile *profile, const void *module, size_t module_size,
                      size_t *text_size);

/* The same, but returns bitcode for the module's release. */
void *pgokit_annotate_to_bitcode(PgokitContext *context, const PgokitProfile *profile, const void *module,
                                 size_t module_size, size_t *bitcode_size);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
