/* The instructions that are profiled beside the edges: selects, indirect calls and operations with a varying size. */
#pragma once

#include "analysis/cfg.h"
#include "passes/instr/options.h"

typedef struct {
    IrInst *inst;
    IrInst *position; /* what its probe goes before */
    BlockId block;
} Site;

typedef ARRAY(Site) SiteList;

/* In layout order. */
typedef struct {
    SiteList selects;
    SiteList values[VALUE_KIND_COUNT]; /* vtables only after sites_add_vtables */
    bool has_funclets;
} Sites;

enum { SIZE_ARGUMENT = 2 };

/* Whether it copies, sets or compares memory, and its size is no constant. */
bool call_has_varying_size(const IrInst *call, bool with_memcmp);

Sites sites_find(const Cfg *cfg, const PlanOptions *options, Arena *arena);

/* For each indirect call that looks virtual, the instruction that yields the vtable's address. */
void sites_add_vtables(Sites *sites, Arena *arena);

/* The value that is profiled at a site. */
IrValue *site_value(const Site *site, ValueKind kind);
