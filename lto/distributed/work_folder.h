/* The folder in which one link keeps its indexes, its objects, and the archive members that must become files.
 * Two links may share a module, but never what is made from it. */
#pragma once

#include "lto/link/index.h"
#include "lto/output_set.h"

/* ".NAME.thinlto" beside the output. The dot hides it from a build's patterns: `rm -f libz.so*` fails on a folder. */
const char *work_folder_of(const char *output, Arena *arena);

/* Where the files that are made from `file` go, without a suffix. It does not change when other members do. */
const char *work_folder_stem(const char *folder, const LinkerFile *file, Arena *arena);

/* `path`, in a spelling that no program takes for a flag, a response file or a path under the system root. */
const char *path_as_operand(const char *path, Arena *arena);

/* Gives each module a path that a back end can open: members of archives are written to the folder. If the back ends'
 * commands are ours, the other paths become operands; else they stay as the user gave them. */
bool work_folder_stage_modules(LinkIndex *index, const char *folder, bool commands_are_ours, OutputSet *outputs,
                               Error *err);
