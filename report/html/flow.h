/* The counts of one function's blocks, edges and source lines. */
#pragma once

#include "report/survey/survey.h"

/* Its texts end in a NUL. */
typedef struct {
    Bytes directory, name;
    Bytes checksum; /* in hexadecimal; may be empty */
} SourceName;

typedef struct {
    const SourceName *file;
    uint32_t line;
    bool is_own; /* and not part of something that was inlined */
    uint64_t count;
    uint64_t written_in; /* the same for all instances of a function; a lambda on the same line has another */
} LineCount;

/* Where a block's code was written, if it came from an inlined call. */
typedef struct {
    Bytes callee;
    const SourceName *file; /* may be NULL */
    uint32_t line;
} InlinedPlace;

typedef struct {
    Bytes name;    /* may be empty */
    uint32_t line; /* in the function's own file, or 0; of an inlined block, that of the call */
    uint64_t count;
    const InlinedPlace *inlined; /* NULL for the function's own code */
} FlowBlock;

typedef struct {
    uint32_t source, target;
    uint64_t count;
} FlowEdge;

typedef enum { FLOW_UNCOUNTED, FLOW_MEASURED, FLOW_ESTIMATED } FlowOrigin;

typedef struct {
    FlowOrigin origin;
    const SourceName *file; /* NULL without debug info */
    uint32_t last_line;
    ARRAY(FlowBlock) blocks;
    ARRAY(FlowEdge) edges;  /* one for each slot of a terminator */
    ARRAY(LineCount) lines; /* a line that was inlined in several places comes once for each */
} FunctionFlow;

/* Fills `flows`, which has a zeroed one for each of the module's functions, but for copies. Counts come from the
 * counters where there are some, and else from the weights in `annotated`, a reading of the module with the profile. */
bool module_flows(const Survey *survey, const SurveyModule *module, IrModule *annotated, FunctionFlow *flows,
                  Arena *arena, Error *err);
