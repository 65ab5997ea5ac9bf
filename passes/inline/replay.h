/* Repeating the inlining decisions that a file of remarks records. */
#pragma once

#include "ir/module.h"
#include "passes/inline/call_site.h"

typedef enum { REPLAY_SCOPE_FUNCTION, REPLAY_SCOPE_MODULE } ReplayScope;
typedef enum { REPLAY_FALLBACK_ORIGINAL, REPLAY_FALLBACK_ALWAYS, REPLAY_FALLBACK_NEVER } ReplayFallback;

/* The `choices` of their flags. */
#define REPLAY_SCOPE_CHOICES "Function|Module"
#define REPLAY_FALLBACK_CHOICES "Original|AlwaysInline|NeverInline"
#define SITE_FORMAT_CHOICES "Line|LineColumn|LineDiscriminator|LineColumnDiscriminator"

typedef struct {
    const char *path; /* NULL or empty: no replay */
    ReplayScope scope;
    ReplayFallback fallback;
    SiteFormat format; /* LLVM's default is SITE_LINE_COLUMN_DISCRIMINATOR */
} ReplayOptions;

typedef struct Replay Replay;

/* Sets `*out` to NULL if there is no path. An error names the file and the line. */
bool replay_open(const ReplayOptions *options, Replay **out, Error *err);
/* The same on a copy of `text`; the path is for messages. NULL on failure. */
Replay *replay_parse(const ReplayOptions *options, Bytes text, Error *err);
void replay_close(Replay *replay);

typedef enum {
    REPLAY_NO_ADVICE, /* decide as without replay */
    REPLAY_INLINED,   /* the file says so: LLVM's reason is "previously inlined" */
    REPLAY_NOT_INLINED,
    REPLAY_ALWAYS, /* the fallback says so: "AlwaysInline Fallback" */
    REPLAY_NEVER,
} ReplayAdvice;

/* A NULL `replay` has no advice. For any thread. */
ReplayAdvice replay_advise(const Replay *replay, const IrFunction *caller, Bytes callee, const MdNode *location);
