/* Naming a call by its chain of inlined frames, in a way that survives edits elsewhere in the source. */
#pragma once

#include "ir/debug.h"
#include "support/buffer.h"

typedef struct {
    Bytes function;
    uint32_t line_offset; /* from the start of the function */
    uint32_t column, discriminator;
} SiteFrame;

/* Starts as {location}. */
typedef struct {
    const MdNode *location;
    uint32_t depth;
} SiteWalk;

/* The innermost frame first. False at the end. */
bool site_walk_next(SiteWalk *walk, SiteFrame *frame);

typedef enum { SITE_LINE, SITE_LINE_COLUMN, SITE_LINE_DISCRIMINATOR, SITE_LINE_COLUMN_DISCRIMINATOR } SiteFormat;

/* "f:1:2 @ g:3:4.1" */
void call_site_text(const MdNode *location, SiteFormat format, Buffer *out);
