/* The source files that the debug info names, each with the counts of its lines over all functions. */
#pragma once

#include "report/html/flow.h"
#include "report/html/html.h"

/* The best first. */
typedef enum {
    SOURCE_PRESENT,
    SOURCE_CHANGED,
    SOURCE_WITHHELD,   /* outside the trusted folders, and no checksum proves it to be the source */
    SOURCE_UNSHOWABLE, /* huge, or in UTF-16 */
    SOURCE_MISSING,
    SOURCE_LEFT_OUT,
    SOURCE_STATE_COUNT
} SourceState;

typedef struct {
    uint32_t number;
    Bytes path; /* followed by a NUL */
    Bytes checksum;
    IntMap counts; /* by line */
    U32Array lines;
    uint64_t weight; /* of the records of the functions that it defines, lost ones included */
    SourceState state;
} SourceFile;

/* A zeroed one is empty. */
typedef struct {
    ARRAY(SourceFile *) files;
    BytesMap by_path;
    IntMap by_name;
    IntMap sums; /* of a line over the instances of one function */
    Arena arena;
} Sources;

/* Found, or added. `name` must outlive `sources`. */
SourceFile *sources_file(Sources *sources, const SourceName *name);
void sources_add_lines(Sources *sources, const FunctionFlow *flow);

/* Opens `text`, which starts zeroed, if the file is present or changed. */
SourceState source_read(const SourceFile *file, const SourceOptions *options, Input *text);
