/* What -memprof-print-match-info lists once all functions are done. */
#pragma once

#include "pgo/memory/record.h"
#include "support/error.h"
#include "support/release.h"

typedef struct {
    uint64_t id, bytes;
    Heat heat;
    size_t matched_frames;
    U64Array stack;
} LoggedContext;

/* A zeroed one is empty. */
typedef struct {
    ARRAY(LoggedContext) contexts;
    ARRAY(U64Array) call_sites;
    Arena arena;
} MatchLog;

/* Both copy the stack. */
void match_log_context(MatchLog *log, LoggedContext context);
void match_log_call_site(MatchLog *log, U64Array stack);

/* Also frees the log. */
void match_log_print(MatchLog *log, bool with_stacks, const Release *release, const Diagnostics *diagnostics);
