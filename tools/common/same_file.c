#include "tools/common/same_file.h"

#include <sys/stat.h>

bool is_same_file(const char *output, const char *input)
{
    struct stat a, b;
    return strcmp(output, "-") != 0 && stat(output, &a) == 0 && stat(input, &b) == 0 && S_ISREG(a.st_mode) &&
           a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

bool check_output_spares_input(const char *output, const char *input, Error *err)
{
    return !is_same_file(output, input) ||
           error_set(err, "%s: the input file cannot be the same as the output file", input);
}
