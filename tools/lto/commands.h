/* The commands of pgo-lto. */
#pragma once

#include "tools/common/tool.h"

/* Call before @file arguments are expanded: lld's resolution files look like those, but quote nothing. */
void run_set_resolution_files_aside(int argc, char **argv);
/* Returns the exit status. */
int run_main(const CommandLine *line);

/* Takes the words as they were typed, from "link" on: the compiler expands its own @files. */
void link_main(int argc, char **argv) __attribute__((noreturn));
