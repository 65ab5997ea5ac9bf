/* The source files that the debug info names, each with the counts of its lines over all functions. */
#pragma once

#include "report/html/flow.h"
#include "report/html/html.h"

typedef enum { SOURCE_PRESENT, SOURCE_CHANGED, SOURCE_MISSING, SOURCE_LEFT_OUT } SourceState;

typedef struct {
    uint32_t number;
    Bytes path; /* followed by a NUL */
    Bytes checksum;
    IntMap counts; /* by line */
    U32Array lines;
    uint64_t weight; /* of the records of the functions that it defines */
    SourceState state;
} SourceFile;

/* A zeroed one is empty. */
typedef struct {
    ARRAY(SourceFile *) files;
    BytesMap by_path;
    IntMap by_name;
    Arena arena;
} Sources;

/* Found, or added. `name` must outlive `sources`. */
SourceFile *sources_file(Sources *sources, const SourceName *name);
void sources_add_lines(Sources *sources, const FunctionFlow *flow);

/* Opens `text`, which starts zeroed, unless the file is missing or left out. */
SourceState source_read(const SourceFile *file, const SourceOptions *options, Input *text);
