#include "lto/distributed/files.h"

#include "lto/distributed/index_file.h"
#include "support/tasks.h"

typedef struct {
    const LinkIndex *index;
    IndexTotals totals;
    DistributedFiles wanted;
    OutputSet *outputs;
} FileJob;

static bool write_beside(const FileJob *job, const LinkModule *module, const char *suffix, Buffer *contents,
                         Arena *scratch, Error *err)
{
    Bytes path = arena_printf(scratch, "%s%s", module->summary.path.data, suffix);
    bool ok = output_set_write(job->outputs, path.data, buffer_view(contents), err);
    contents->size = 0;
    return ok;
}

static bool write_files_of_module(void *context, size_t number, uint32_t worker, Arena *scratch, Error *err)
{
    (void)worker;
    const FileJob *job = context;
    const LinkModule *module = &job->index->modules[number];
    Buffer contents = {0};
    bool ok = true;
    if (job->wanted.indexes) {
        index_file_write(job->index, job->totals, (uint32_t)number, &contents, scratch);
        ok = write_beside(job, module, INDEX_SUFFIX, &contents, scratch, err);
    }
    if (ok && job->wanted.imports) {
        U32Array sources = index_import_sources(module, scratch);
        ARRAY_EACH (source, &sources) {
            buffer_bytes(&contents, job->index->modules[*source].summary.path);
            buffer_char(&contents, '\n');
        }
        ok = write_beside(job, module, IMPORTS_SUFFIX, &contents, scratch, err);
    }
    buffer_free(&contents);
    return ok;
}

bool distributed_files_write(const LinkIndex *index, DistributedFiles wanted, OutputSet *outputs, Error *err)
{
    FileJob job = {index, index_totals(index), wanted, outputs};
    return tasks_run(index->module_count, index->workers, write_files_of_module, &job, err);
}

const ModuleSummary *distributed_unfit_module(const LinkIndex *index)
{
    for (uint32_t i = 0; i < index->module_count; i++)
        if (index->modules[i].summary.computed)
            return &index->modules[i].summary;
    return NULL;
}
