#include "lto/distributed/files.h"

#include "lto/distributed/index_file.h"
#include "support/folders.h"
#include "support/tasks.h"

typedef struct {
    const LinkIndex *index;
    const char *const *stems;
    IndexTotals totals;
    DistributedFiles wanted;
    OutputSet *outputs;
} FileJob;

static bool write_file(OutputSet *outputs, const char *stem, const char *suffix, Buffer *contents, Arena *scratch,
                       Error *err)
{
    bool ok = output_set_write(outputs, arena_printf(scratch, "%s%s", stem, suffix).data, buffer_view(contents), err);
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
        ok = write_file(job->outputs, job->stems[number], INDEX_SUFFIX, &contents, scratch, err);
    }
    if (ok && job->wanted.imports) {
        U32Array sources = index_import_sources(module, scratch);
        ARRAY_EACH (source, &sources) {
            buffer_bytes(&contents, job->index->modules[*source].summary.path);
            buffer_char(&contents, '\n');
        }
        ok = write_file(job->outputs, job->stems[number], IMPORTS_SUFFIX, &contents, scratch, err);
    }
    buffer_free(&contents);
    return ok;
}

bool distributed_files_write(const LinkIndex *index, const char *const *stems, DistributedFiles wanted,
                             OutputSet *outputs, Error *err)
{
    FileJob job = {index, stems, index_totals(index), wanted, outputs};
    return tasks_run(index->module_count, index->step_workers, write_files_of_module, &job, err);
}

typedef struct {
    Arena *arena;
    Bytes old_prefix, new_prefix, object_prefix, old_suffix, new_suffix;
    Bytes last_folder; /* that was made */
} Renaming;

static bool parse_replacements(Renaming *r, const IndexLayout *layout, Error *err)
{
    const char *prefixes = layout->prefix_replace ? layout->prefix_replace : ";";
    const char *suffixes = layout->suffix_replace ? layout->suffix_replace : ";";
    if (!strchr(prefixes, ';') || !strchr(suffixes, ';'))
        return error_set(err, "'%s': a replacement has the form 'OLD;NEW'",
                         strchr(prefixes, ';') ? suffixes : prefixes);
    r->object_prefix = bytes_of(prefixes);
    r->old_prefix = bytes_split(&r->object_prefix, ';');
    r->new_prefix = bytes_split(&r->object_prefix, ';');
    r->object_prefix = r->object_prefix.size ? r->object_prefix : r->new_prefix;
    r->new_suffix = bytes_of(suffixes);
    r->old_suffix = bytes_split(&r->new_suffix, ';');
    return true;
}

static Bytes replace_suffix(const Renaming *r, Bytes path)
{
    if (!(r->old_suffix.size || r->new_suffix.size) || !bytes_ends_with(path, r->old_suffix))
        return path;
    return arena_printf(r->arena, "%.*s%.*s", (int)(path.size - r->old_suffix.size), path.data,
                        BYTES_ARG(r->new_suffix));
}

static Bytes replace_prefix(const Renaming *r, Bytes path, Bytes prefix)
{
    if (!(r->old_prefix.size || prefix.size) || !bytes_consume(&path, r->old_prefix))
        return path;
    return arena_printf(r->arena, "%.*s%.*s", BYTES_ARG(prefix), BYTES_ARG(path));
}

/* Makes the folder that a replaced prefix leads to. */
static const char *place_outputs(Renaming *r, Bytes path)
{
    Bytes stem = replace_prefix(r, path, r->new_prefix);
    Bytes folder = bytes_first(stem, stem.size - path_base_name(stem).size);
    if (stem.data != path.data && !bytes_equal(folder, r->last_folder)) {
        folders_make(arena_bytes(r->arena, folder).data);
        r->last_folder = folder;
    }
    return stem.data;
}

static bool write_for_unused(const LinkIndex *index, Renaming *r, DistributedFiles wanted, OutputSet *outputs,
                             Error *err)
{
    Buffer contents = {0};
    bool ok = true;
    ARRAY_EACH (file, &index->files.all) {
        if (!ok || (*file)->kind != FILE_MODULE || (*file)->is_linked)
            continue;
        const char *stem = place_outputs(r, replace_suffix(r, (*file)->summary->name));
        index_file_write_unused(&index->release, &contents);
        ok = write_file(outputs, stem, INDEX_SUFFIX, &contents, r->arena, err) &&
             (!wanted.imports || write_file(outputs, stem, IMPORTS_SUFFIX, &contents, r->arena, err));
    }
    buffer_free(&contents);
    return ok;
}

static bool write_object_list(const LinkIndex *index, const Renaming *r, const char *path, OutputSet *outputs,
                              Error *err)
{
    Buffer list = {0};
    for (uint32_t i = 0; i < index->module_count; i++)
        buffer_printf(&list, "%s\n", replace_prefix(r, index->modules[i].summary.path, r->object_prefix).data);
    bool ok = output_set_write(outputs, path, buffer_view(&list), err);
    buffer_free(&list);
    return ok;
}

bool distributed_files_write_beside(LinkIndex *index, const IndexLayout *layout, OutputSet *outputs, Error *err)
{
    Renaming r = {.arena = index->arenas};
    if (!parse_replacements(&r, layout, err))
        return false;
    const char **stems = ARENA_ARRAY(r.arena, const char *, index->module_count);
    for (uint32_t i = 0; i < index->module_count; i++) {
        ModuleSummary *module = &index->modules[i].summary;
        module->path = replace_suffix(&r, module->path);
        stems[i] = place_outputs(&r, module->path);
    }
    return distributed_files_write(index, stems, layout->files, outputs, err) &&
           (!layout->covers_unused || write_for_unused(index, &r, layout->files, outputs, err)) &&
           (!layout->object_list || write_object_list(index, &r, layout->object_list, outputs, err));
}
