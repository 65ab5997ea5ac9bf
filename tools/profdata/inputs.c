#include "tools/profdata/inputs.h"

#include "pgo/old_output.h"
#include "tools/common/tool.h"

#include <inttypes.h>

#define AT(field) offsetof(MergeInputArgs, field)

static const Option input_options[] = {
    {"input-files", "f", OPTION_STRING, AT(list), "a file with [WEIGHT,]PATH on each line"},
    {"weighted-input", NULL, OPTION_LIST, AT(weighted), "WEIGHT,PATH: multiply that input's counts"},
    {"dump-input-file-list", NULL, OPTION_FLAG, AT(only_list), "print the inputs and their weights, and stop"},
    {0},
};

OptionGroup merge_input_flags(MergeInputArgs *target)
{
    return (OptionGroup){"Inputs", input_options, target};
}

static void list_and_exit(const WeightedFileArray *files)
{
    Buffer text = {0};
    ARRAY_EACH (file, files)
        buffer_printf(&text, "%" PRIu64 ",%s\n", file->weight, file->path);
    tool_print_and_exit(buffer_view(&text));
}

bool merge_inputs_collect(MergeInputArgs *args, const char *output, Arena *arena, WeightedFileArray *files, Error *err)
{
    *files = (WeightedFileArray){0};
    ARRAY_EACH (path, &args->positional)
        if (!weighted_files_add(files, *path, 1, arena, err))
            return false;
    ARRAY_EACH (text, &args->weighted)
        if (!weighted_files_add_weighted(files, bytes_of(*text), arena, err))
            return false;
    if (args->list && !weighted_files_add_list(files, args->list, arena, err))
        return false;
    if (files->count == 0)
        return error_set(err, "no input files specified");
    if (!old_output_settle(files, output, &tool_diagnostics, err))
        return false;
    if (args->only_list)
        list_and_exit(files);
    return true;
}
