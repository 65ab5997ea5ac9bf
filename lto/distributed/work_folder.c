#include "lto/distributed/work_folder.h"

#include "support/folders.h"
#include "support/tasks.h"

#include <ctype.h>
#include <inttypes.h>

enum { LONGEST_LABEL = 80 };

const char *path_as_operand(const char *path, Arena *arena)
{
    return *path && strchr("-@=", *path) ? arena_printf(arena, "./%s", path).data : path;
}

const char *work_folder_of(const char *output, Arena *arena)
{
    Bytes path = bytes_of(path_as_operand(output, arena)), name = path_base_name(path);
    return arena_printf(arena, "%.*s.%s.thinlto", (int)(path.size - name.size), path.data, name.data).data;
}

/* The label is for people, and the hash tells the files apart. A member's offset is left out of both. */
const char *work_folder_stem(const char *folder, const LinkerFile *file, Arena *arena)
{
    Bytes name = file->archive ? file->member.name : bytes_of(file->path);
    Bytes identity =
        file->archive ? arena_printf(arena, "%s(%.*s)%u", file->archive->path, BYTES_ARG(name), file->namesakes) : name;
    char *label = (char *)arena_bytes(arena, bytes_first(path_base_name(name), LONGEST_LABEL)).data;
    for (char *c = label; *c; c++)
        *c = isalnum((unsigned char)*c) || strchr(".+-", *c) ? *c : '_';
    return arena_printf(arena, "%s/%s-%016" PRIx64, folder, label, hash_md5(identity)).data;
}

typedef struct {
    LinkIndex *index;
    const char *folder;
    bool commands_are_ours;
    OutputSet *outputs;
} Staging;

static bool stage_module(void *context, size_t number, uint32_t worker, Arena *scratch, Error *err)
{
    const Staging *job = context;
    LinkModule *module = &job->index->modules[number];
    Arena *arena = &job->index->arenas[worker];
    if (module->file->path) {
        module->summary.path =
            bytes_of(job->commands_are_ours ? path_as_operand(module->file->path, arena) : module->file->path);
        return true;
    }
    module->summary.path = arena_printf(arena, "%s.bc", work_folder_stem(job->folder, module->file, scratch));
    return output_set_write(job->outputs, module->summary.path.data, module->file->contents, err);
}

bool work_folder_stage_modules(LinkIndex *index, const char *folder, bool commands_are_ours, OutputSet *outputs,
                               Error *err)
{
    bool has_members = false;
    for (uint32_t i = 0; i < index->module_count; i++)
        has_members |= !index->modules[i].file->path;
    if (has_members)
        folders_make(folder);
    Staging job = {index, folder, commands_are_ours, outputs};
    return tasks_run(index->module_count, has_members ? index->workers : 1, stage_module, &job, err);
}
