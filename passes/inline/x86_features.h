/* The instruction sets that a function may use on x86. */
#pragma once

#include "support/map.h"

enum { X86_FEATURE_LIMIT = 192 };

typedef struct {
    uint64_t words[X86_FEATURE_LIMIT / 64];
} X86Features;

typedef struct X86Tables X86Tables;

const X86Tables *x86_tables_create(Arena *arena);

/* From the attributes "target-cpu", "tune-cpu" and "target-features". As in LLVM, unknown names count for nothing. */
X86Features x86_features(const X86Tables *tables, bool is_64_bit, Bytes cpu, Bytes tuning, Bytes changes);

void x86_add(const X86Tables *tables, X86Features *features, Bytes name);
bool x86_has(const X86Tables *tables, const X86Features *features, Bytes name);

/* The most advanced feature in `needed` that is not in `present`, or NULL. */
const char *x86_missing(const X86Features *present, const X86Features *needed);
