/* Optimisation remarks in LLVM's wording: shown as diagnostics, written as YAML, and handed to a listener.
 *
 *     RemarkPass pass = remarks_pass(remarks, "inline");     once: it matches the filters
 *     Remark *remark = remark_begin(remarks, &pass, REMARK_PASSED, "Inlined", function, location);
 *     if (remark) { remark_function(remark, "Callee", callee); remark_text(remark, " ..."); remark_emit(remark); }
 *
 * A Remarks belongs to one thread; a parallel task takes a fork. NULL stands for one that wants nothing. */
#pragma once

#include "passes/context.h"
#include "summary/thresholds.h"
#include "support/output.h"

typedef enum { REMARK_PASSED, REMARK_MISSED, REMARK_ANALYSIS, REMARK_KIND_COUNT } RemarkKind;

typedef struct {
    const char *shown[REMARK_KIND_COUNT]; /* regular expressions over pass names; NULL shows nothing */
    const char *output, *filter, *format;
    bool with_hotness;
    const char *hotness_threshold; /* a count, or "auto" for the profile's hot threshold */
} RemarkOptions;

typedef struct {
    Bytes file;
    uint32_t line, column;
    bool known;
} RemarkPlace;

typedef struct {
    const char *key; /* "String" for plain wording */
    Bytes value;
    RemarkPlace place;
} RemarkArgument;

typedef struct InlineDecision InlineDecision; /* see passes/inline/decision.h */

typedef struct {
    RemarkKind kind;
    const char *pass, *name;
    const IrFunction *function;
    const MdNode *location; /* a DILocation, a DISubprogram or NULL */
    bool is_verbose;        /* shown only if it has a hotness, but always written */
    bool has_hotness;
    uint64_t hotness;
    ARRAY(RemarkArgument) arguments;
    const InlineDecision *decision; /* NULL unless it is about inlining one call */
    Remarks *owner;
    uint8_t destinations;
} Remark;

/* Gets every remark, whatever the filters, in order and on one thread. The remark lasts only for the call. */
typedef struct {
    void (*receive)(void *context, const Remark *remark);
    void *context;
} RemarkListener;

/* Sets `*out` to NULL if nothing is asked for. `diagnostics` is borrowed; it and `listener` may be NULL. */
bool remarks_open(const RemarkOptions *options, const Diagnostics *diagnostics, const RemarkListener *listener,
                  Remarks **out, Error *err);

/* Replaces the YAML file if `keep`, and frees everything. */
bool remarks_close(Remarks *remarks, bool keep, Error *err);

/* Hands over the YAML file, if any, to be committed or discarded with others. Later remarks are not written. */
Output *remarks_take_file(Remarks *remarks);

/* Holds the remarks of one parallel task. Any thread may fork. */
Remarks *remarks_fork(const Remarks *parent);
/* Emits what `fork` holds through `parent`, and frees it. Join in task order, while the tasks' modules still exist.
 * Without a parent, the remarks are dropped. */
void remarks_join(Remarks *parent, Remarks *fork);

/* Whether a pass should work out block counts for remark_set_hotness. */
bool remarks_need_hotness(const Remarks *remarks);

/* Resolves an "auto" hotness threshold, which lets nothing through until then. Call before forking. */
void remarks_use_thresholds(Remarks *remarks, const Thresholds *thresholds);

/* Where the remarks of one pass go. Valid for the forks of its Remarks too. */
typedef struct {
    const char *name;
    uint8_t destinations[REMARK_KIND_COUNT];
} RemarkPass;

/* `name` must be a literal. */
RemarkPass remarks_pass(const Remarks *remarks, const char *name);

static inline bool remark_is_wanted(const RemarkPass *pass, RemarkKind kind)
{
    return pass->destinations[kind] != 0;
}

/* Whether a -pass-remarks flag matches. */
bool remark_is_shown(const RemarkPass *pass, RemarkKind kind);

/* NULL if nobody wants it. One remark at a time. `name` and all keys must be literals; values are copied. */
Remark *remark_begin(Remarks *remarks, const RemarkPass *pass, RemarkKind kind, const char *name,
                     const IrFunction *function, const MdNode *location);

void remark_text(Remark *remark, const char *literal);
void remark_string(Remark *remark, const char *key, Bytes value);
void remark_signed(Remark *remark, const char *key, int64_t value);
void remark_unsigned(Remark *remark, const char *key, uint64_t value);
/* The function's name, with the place of its subprogram. */
void remark_function(Remark *remark, const char *key, const IrFunction *function);
/* Its opcode, with its place. */
void remark_instruction(Remark *remark, const char *key, const IrInst *inst);
/* "file:line:column", with that place. */
void remark_location(Remark *remark, const char *key, const MdNode *location);

/* The profile count of the block that the remark is about. Ignored unless remarks_need_hotness. */
void remark_set_hotness(Remark *remark, uint64_t count);

/* Copies it, if there is a listener. */
void remark_set_decision(Remark *remark, const InlineDecision *decision);

void remark_emit(Remark *remark);

/* For listeners. */
RemarkPlace remark_place(const MdNode *location);
Bytes remark_function_name(const IrFunction *function);
