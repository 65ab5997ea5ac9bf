/* The calling contexts of a context-sensitive profile, as a tree. A context that was not inlined moves to the top, with
 * all that it calls, when its function's turn comes. */
#pragma once

#include "pgo/sample/profile.h"

/* The loader's bits in a FunctionSamples' `state`. */
enum {
    SAMPLES_SYNTHETIC = 1, /* moved or added to: the pre-inliner's decision no longer applies */
    SAMPLES_INLINED = 2,
    SAMPLES_MERGED = 4,
    SAMPLES_RELOCATED = 8, /* stale matching maps the locations of this function */
};

typedef struct Context Context;

typedef struct {
    uint64_t key;
    Context *context;
} ContextLink;

struct Context {
    const SampleName *name;
    SampleLocation site;         /* in the parent */
    FunctionSamples *samples;    /* may be NULL; its `user` points back here */
    Context *parent;             /* NULL at the top */
    ARRAY(ContextLink) children; /* in LLVM's order, which is that of `key` */
    bool all_synthetic;
};

typedef ARRAY(Context *) Contexts;

typedef struct {
    SampleProfile *profile; /* the tree lives in its arena */
    Context **top;          /* by the id of a name */
    SampleFunctions *by_name;
    uint32_t name_count;
    Contexts initial; /* breadth first, as they were before any moved */
} ContextTree;

ContextTree *context_tree_build(SampleProfile *profile);

/* These return NULL if there is none. */
Context *context_top(const ContextTree *tree, const SampleName *name);
Context *context_child(const Context *context, SampleLocation site, const SampleName *callee);
Context *context_hottest_child(const Context *context, SampleLocation site);

/* Moves the function's contexts that were not inlined to the top, and returns their sum or NULL. */
FunctionSamples *context_tree_collect(ContextTree *tree, const SampleName *name);
