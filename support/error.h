/* Libraries never print: they fill an Error, and hand warnings to the caller's Diagnostics. */
#pragma once

#include "support/bytes.h"

/* Reads "file:place: cause", without a final newline or full stop. */
typedef struct {
    char message[2048];
} Error;

/* Both return false, so that a failing function can `return error_set(...)`. */
bool error_set(Error *err, const char *format, ...) PRINTF_LIKE(2);
/* Puts the formatted text and ": " before the message. */
bool error_prefix(Error *err, const char *format, ...) PRINTF_LIKE(2);

typedef enum {
    SEVERITY_WARNING,
    SEVERITY_NOTE,
    SEVERITY_REMARK,
    SEVERITY_DUMP, /* text that a flag asked for, shown as it is, newlines included */
} Severity;

/* Called from one thread at a time, in an order that does not depend on the thread count. */
typedef struct {
    void (*emit)(void *context, Severity severity, Bytes message);
    void *context;
    void (*progress)(const char *activity, size_t done, size_t total); /* may be NULL */
} Diagnostics;

/* A NULL `diagnostics` drops the message. */
void diagnostics_emit(const Diagnostics *diagnostics, Severity severity, Bytes message);
void diagnostics_printf(const Diagnostics *diagnostics, Severity severity, const char *format, ...) PRINTF_LIKE(3);

/* How far long work is. From one thread at a time; the work ends with `done` equal to `total`. */
static inline void diagnostics_progress(const Diagnostics *diagnostics, const char *activity, size_t done, size_t total)
{
    if (diagnostics && diagnostics->progress)
        diagnostics->progress(activity, done, total);
}
