/* One input of a link: the summary that its file holds, or else one computed from its IR. */
#pragma once

#include "ir/module.h"
#include "lto/summary/summary.h"
#include "summary/thresholds.h"

typedef struct {
    uint32_t release;              /* 0: take it from each input */
    SummaryOptions hotness;        /* for computed summaries */
    ModulePreparation preparation; /* with one, every summary is computed */
    bool needs_summary;            /* refuse a module that does not bring one */
    bool keeps_contents;           /* they outlive the summary */
} SummaryLoadOptions;

SummaryLoadOptions summary_default_load_options(void);

/* `module` starts zeroed, and `contents` are within an Input's. Borrows `name`; the results live in `arena`. */
bool summary_load(ModuleSummary *module, const char *name, Bytes contents, const SummaryLoadOptions *options,
                  Arena *arena, Arena *scratch, Error *err);

/* Fails if the file holds only the summary. */
bool summary_check_code(const ModuleSummary *module, Error *err);

/* The IR that a summary describes, in which globals without a name have the one that the summary gives them. */
IrModule *summary_open_module(const ModuleSummary *module, Error *err);
