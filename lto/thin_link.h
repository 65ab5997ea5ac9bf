/* The thin link: from the summaries of a program's modules to what each imports and exports. */
#pragma once

#include "lto/link/import_plan.h"
#include "lto/summary/load.h"

typedef struct {
    SummaryLoadOptions load;
    ImportOptions import;
    StringArray resolutions; /* "file,symbol,flags"; without any, symbols resolve as in lld */
    StringArray exported_symbols;
    bool export_all;
    uint32_t level; /* 0 imports nothing */
    bool compute_dead, propagate_accesses, internalize;
    bool supports_hot_cold_new; /* see memory_hints_settle */
    uint32_t threads;           /* 0: one per core */
} ThinLinkOptions;

ThinLinkOptions thin_link_default_options(void);

/* The result borrows nothing, and has no modules if no bitcode takes part in the link. NULL on failure. */
LinkIndex *thin_link_inputs(const LinkerArguments *arguments, const ThinLinkOptions *options,
                            const Diagnostics *diagnostics, Error *err);

/* The same for modules, each bitcode or text, that are a whole program if one of them defines `main`. */
LinkIndex *thin_link(const char *const *paths, size_t count, const ThinLinkOptions *options,
                     const Diagnostics *diagnostics, Error *err);
void thin_link_destroy(LinkIndex *index);

typedef enum {
    CALLEE_IS_OWN, /* the module defines it */
    CALLEE_IMPORTED,
    CALLEE_REFUSED,
    CALLEE_NOT_CALLED, /* by any live function that the module has or imports; at -O0, none is */
} CalleeFate;

typedef struct {
    CalleeFate fate;
    ImportFailure failure; /* if it was refused; import_failure_name spells it */
    uint32_t threshold, attempts;
    CallHotness hotness;
    int64_t size;    /* in instructions; -1 if no module defines it */
    uint32_t source; /* the module that it came from, or else the first that defines it, or NO_MODULE */
} ImportVerdict;

/* What became of a callee in the module at that position among the paths. The link must have run with
 * `import.keep_decisions`. The GUID of a name is summary_value's. */
ImportVerdict thin_link_explain(const LinkIndex *index, uint32_t module, uint64_t callee_guid);
