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
} LineCount;

typedef struct {
    Bytes name;    /* may be empty */
    uint32_t line; /* the first in the function's own file, or 0 */
    uint64_t count;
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
