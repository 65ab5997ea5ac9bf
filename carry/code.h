/* The functions of some modules as shapes. Only one module for each thread is in memory at a time. */
#pragma once

#include "carry/program.h"
#include "passes/instr/placement.h"
#include "pgo/instr/origin.h"

typedef struct {
    StringArray paths; /* files and folders */
    BytesArray texts;  /* if there are any, the modules' contents, in place of `paths` */
    IrModule *module;  /* if set, stands in for `paths`; it is left as it was */
    bool names_only;   /* the symbols, as a sample profile has them, and no shapes */
    PlanOptions plan;
    uint32_t release; /* whose placement the result is for; 0 means each module's own */
    uint32_t threads;
    /* Some counts have no shape to say where their counters were. The format that they came in hints at that. */
    bool try_both_placements;
    uint32_t indexed_version;
} CodeSource;

typedef struct {
    Release release;
    IrReleaseOrigin origin;
    Placements placements;
    uint32_t wanted; /* the one of them that the shapes have */
} CodeModule;

typedef struct {
    Program program; /* a function that several modules have with one hash is there once */
    CodeModule *modules;
    size_t module_count;
} Code;

/* Free it even after a failure. */
bool code_read(Code *code, const CodeSource *source, const Diagnostics *diagnostics, Error *err);

/* The release that the result must suit. */
uint32_t code_oldest_release(const Code *code);
