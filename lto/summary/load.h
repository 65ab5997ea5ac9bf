/* One input of a link: the summary that its file holds, or else one computed from its IR. */
#pragma once

#include "ir/module.h"
#include "lto/summary/summary.h"
#include "summary/thresholds.h"

typedef struct {
    uint32_t release;              /* 0: take it from each input */
    SummaryOptions hotness;        /* for computed summaries */
    ModulePreparation preparation; /* with one, every summary is computed */
} SummaryLoadOptions;

SummaryLoadOptions summary_default_load_options(void);

/* `module` starts zeroed. The results live in `arena`, and the file is closed again. */
bool summary_load(ModuleSummary *module, const char *path, const SummaryLoadOptions *options, Arena *arena,
                  Arena *scratch, Error *err);

/* The IR that a summary describes, in which globals without a name have the one that the summary gives them. */
IrModule *summary_open_module(const ModuleSummary *module, Error *err);
