#include "tools/profdata/output_checks.h"

#include "tools/common/same_file.h"
#include "tools/common/tool.h"

#include <unistd.h>

bool check_binary_output(const char *path, Error *err)
{
    return strcmp(path, "-") != 0 || !isatty(STDOUT_FILENO) ||
           error_set(err, "cannot write a non-text format profile to the terminal; use -o FILE or --text");
}

void warn_if_output_is_swept_in(const char *output, const WeightedFileArray *files)
{
    ARRAY_EACH (file, files)
        if (file->is_from_directory && strcmp(basename(file->path), basename(output)) == 0 &&
            is_same_file(output, file->path))
            diagnostics_printf(&tool_diagnostics, SEVERITY_WARNING,
                               "%s: the old output is in an input directory, so its counts are added again",
                               file->path);
}
