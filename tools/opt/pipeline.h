/* The text of -passes=. */
#pragma once

#include "tools/opt/family.h"

typedef struct {
    const PassFamily *family;
    void *state;
} Family;

typedef struct {
    const PassEntry *entry;
    void *state;
    const char *file; /* for both, see PassContext */
    bool walk_continues;
} PipelineStep;

typedef ARRAY(PipelineStep) Pipeline;

/* The adaptors module(...), cgscc(...) and function(...) are accepted and need no step. */
bool pipeline_parse(const char *text, const Family *families, size_t family_count, Arena *arena, Pipeline *pipeline,
                    Error *err);
