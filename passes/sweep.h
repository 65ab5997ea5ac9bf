/* How passes and reports go over a module's bodies: each is loaded, visited and put away by one worker. What a visit
 * has to tell the user is held back and passed on in function order, so that it does not depend on the threads. */
#pragma once

#include "ir/layout.h"
#include "ir/sweep.h"
#include "passes/remarks.h"

/* One function, and what its worker lends to it. */
typedef struct {
    IrFunction *function;
    size_t index;    /* in the module's list */
    uint32_t worker; /* below ir_module_workers */
    Arena *arena;    /* reset afterwards */
    Diagnostics diagnostics;
    Remarks *remarks;
    IrLayout *lazy_layout; /* see visit_layout */
} BodyVisit;

IrLayout *visit_layout(const BodyVisit *visit);

/* A warning that starts with the module's name. */
void visit_warn(const BodyVisit *visit, const char *format, ...) PRINTF_LIKE(2);

/* What becomes of a body after its visit. */
typedef enum {
    THEN_KEEP,
    THEN_RETIRE,  /* if the context allows that; else it is kept */
    THEN_RELEASE, /* unloaded, unless it has been edited */
    THEN_DISCARD, /* unloaded, and its edits are lost */
} BodyDisposal;

typedef struct {
    /* May be NULL. It edits only its own body, unless the sweep is `in_order`. */
    bool (*visit)(void *state, const BodyVisit *visit, Error *err);
    void *state;
    IrBodyDepth depth;
    BodyDisposal then;
    bool in_order; /* all bodies are loaded first, and then visited on one thread */
    /* Optional: picks functions that others depend on, from their headers. Those go first, in order, on one thread. */
    bool (*goes_first)(void *state, const IrFunction *function, Arena *scratch);
} BodySweep;

/* `context` may be NULL. After a failure, the error is that of the earliest function, and nothing else is said. */
bool sweep_bodies(IrModule *module, const BodySweep *sweep, const PassContext *context, Error *err);
