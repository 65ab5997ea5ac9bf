/* What every pass is given beside its module and its own options. */
#pragma once

#include "ir/module.h"

typedef struct Remarks Remarks;

typedef struct {
    const Diagnostics *diagnostics;
    Remarks *remarks;                /* NULL if nobody asked for any */
    const struct HintOptions *hints; /* for calls with `!memprof` that get inlined; NULL means the defaults */
    const char *pass_file;           /* the file that the pass was given as a parameter, if it takes one */
    bool may_retire;                 /* only the writer follows: see ir_body_retire */
    bool summary_required;           /* an earlier pass made the profile summary available to the inliner */
    bool walk_continues;             /* the next pass is to run on each SCC right after this one */
} PassContext;
