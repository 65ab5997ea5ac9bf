/* Symbol resolution as lld does it before link-time optimisation. */
#pragma once

#include "lto/link/names.h"
#include "lto/linker/files.h"

/* Fills `files->linked` and `files->kept_references`, and sets `name_id` and `resolution` in the symbols of the linked
 * modules. `exported` names definitions that something outside the link uses. `arena` is that of the files. */
bool linker_resolve(LinkerFiles *files, const LinkerArguments *arguments, const StringArray *exported, NameTable *names,
                    Arena *arena, Error *err);
