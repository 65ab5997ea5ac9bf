/* Finds where each top-level entity of a text starts and ends, without parsing it. */
#pragma once

#include "ir/text/lexer.h"
#include "support/array.h"
#include "support/input.h"

typedef enum {
    ENTITY_PROPERTY, /* target, source_filename or module asm */
    ENTITY_TYPE,
    ENTITY_COMDAT,
    ENTITY_VARIABLE,
    ENTITY_ALIAS,
    ENTITY_IFUNC,
    ENTITY_DECLARATION,
    ENTITY_DEFINITION,
    ENTITY_ATTR_GROUP,
    ENTITY_NAMED_METADATA,
    ENTITY_USE_ORDER,
    ENTITY_SUMMARY,
} EntityKind;

/* Positions count from the start of the module's input. */
typedef struct {
    EntityKind kind;
    uint32_t at, end;
    uint32_t name_at; /* of a global */
    uint32_t body_at; /* of a definition */
} Entity;

typedef struct {
    uint32_t number, at, size;
} ScannedNode;

/* One stretch of the text. Nodes are listed apart, as there are so many. */
typedef struct {
    ARRAY(Entity) entities;
    ARRAY(ScannedNode) nodes;
    size_t first_place; /* for the loader: that of its first node among all */
    bool is_sparse;     /* for the loader: some node's number is not its place */
    bool saw_star, saw_ptr;
    const char *start, *stop; /* where its first entity starts, and where the one after its last does */
    bool failed;
    Error err;
} ScanPart;

typedef struct {
    ScanPart *parts; /* in order */
    size_t count;
} Scan;

/* `source` is in `input`. Free the result either way. */
bool scan_text(const TextSource *source, Input *input, uint32_t threads, Scan *scan, Error *err);
void scan_free(Scan *scan);
