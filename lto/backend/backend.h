/* The back ends of a link: each module is promoted, imports, promotes calls, inlines, and is written. */
#pragma once

#include "lto/backend/imports.h"
#include "lto/output_set.h"
#include "passes/icall/icall.h"
#include "passes/inline/inliner.h"
#include "passes/remarks.h"

/* Numbered as in the names of LLVM's temporary files. */
typedef enum { STAGE_PREOPT, STAGE_PROMOTE, STAGE_INTERNALIZE, STAGE_IMPORT, STAGE_OPT, STAGE_COUNT } BackendStage;

const char *backend_stage_name(BackendStage stage);

typedef struct {
    const char *output;    /* module N, from 1, becomes OUTPUT.N.ll */
    uint32_t saved_stages; /* a bit for each BackendStage, which becomes OUTPUT.N.STAGE.NAME.ll */
    bool optimize;
    bool emit_bitcode; /* those files are bitcode, and end in .bc */
    BackendImportOptions import;
    SummaryOptions hotness;
    IcallOptions icall;
    InlinerOptions inliner;
    RemarkOptions remarks;
} BackendOptions;

/* One module, and its place in the link. Without an `index` there is no link, and only STAGE_OPT does anything. */
typedef struct {
    IrModule *ir;
    const LinkIndex *index;
    uint32_t number;
    ImportSources *sources;
} BackendInput;

/* Takes a module through the stages up to `last`. This is the order of the passes, for the reports too. */
bool backend_transform(const BackendInput *input, const BackendOptions *options, BackendStage last,
                       const PassContext *context, Arena *scratch, Error *err);

/* Modules run in parallel, and their messages come in their order. */
bool backends_run(const LinkIndex *index, const BackendOptions *options, OutputSet *outputs,
                  const Diagnostics *diagnostics, Error *err);
