/* Functions whose names the other version lacks. For pairing.c. */
#pragma once

#include "carry/program.h"

enum { OLD, NEW };

typedef struct {
    CarryFunction *function;
    SymbolWords words;
    Bytes file;   /* without what Rust's build hashes into it */
    Bag features; /* empty without a shape */
    uint64_t body_hash;
    bool is_numbered;
} Orphan;

typedef ARRAY(Orphan) Orphans;

static inline void orphans_pair(const Orphan *was, const Orphan *is)
{
    was->function->partner = is->function;
    is->function->partner = was->function;
}

/* Pairs the likeliest first. Each new pair makes the callees of the two likelier to be pairs too. */
void orphans_pair_by_likeness(Orphans sides[2], const Program *old, const Program *new, Arena *arena);
