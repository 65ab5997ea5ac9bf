/* Which symbols the output offers to the dynamic linker. */
#pragma once

#include "lto/linker/global_table.h"

/* Sets `is_local`, `is_excluded` and `is_exported` by --exclude-libs, version scripts and dynamic lists. */
bool exports_apply(GlobalTable *table, const LinkerArguments *arguments, Error *err);
