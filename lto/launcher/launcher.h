/* Stands in for a link command: does its thin link, has clang run the back ends, and links their objects. */
#pragma once

#include "lto/thin_link.h"
#include "support/options.h"

typedef struct {
    ThinLinkOptions link;
    bool print_failures;
    const char *work_folder; /* NULL: beside the output */
    const char *compiler;    /* for the back ends; NULL: the command's */
    /* The flags that -mllvm may give to the thin link. Their targets are in these options. */
    const OptionGroup *llvm_groups;
    size_t llvm_group_count;
} LauncherOptions;

/* `words` are a command of clang or ld.lld, and end with NULL. One that is no ThinLTO link runs as it is. So does one
 * that we cannot follow exactly, after a note that says why. `status` is as waitpid gives it, also on failure. */
bool launcher_run(const char *const *words, LauncherOptions *options, const Diagnostics *diagnostics, int *status,
                  Error *err);
