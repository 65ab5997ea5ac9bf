#include "tools/profdata/output_checks.h"

#include <unistd.h>

bool check_binary_output(const char *path, Error *err)
{
    return strcmp(path, "-") != 0 || !isatty(STDOUT_FILENO) ||
           error_set(err, "cannot write a non-text format profile to the terminal; use -o FILE or --text");
}
