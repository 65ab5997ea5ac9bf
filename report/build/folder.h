/* The records of a set of captured modules, from one folder or several. */
#pragma once

#include "report/build/record.h"
#include "support/map.h"

/* A zeroed one has read nothing. */
typedef struct {
    ARRAY(BuildRecord) links; /* of each folder in which a unit was found */
    BytesMap folders;
} BuildFolders;

/* `*unit` is NULL if the module has no record. */
bool build_folders_read_unit(BuildFolders *folders, const char *module, BuildRecord **unit, Arena *arena, Error *err);

/* Whether `name` is the program's path, or an end of that. */
bool build_program_is_named(const char *path, const char *name);

/* The first copy of a function stands for the others, and a source is often compiled twice, as for a static and a
 * shared library. So this puts first the members of `program`, which may be NULL, and then those of other links. */
bool build_put_linked_first(StringArray *paths, const char *program, Error *err);
