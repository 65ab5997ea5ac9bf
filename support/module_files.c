#include "support/module_files.h"

#include "support/buffer.h"
#include "support/folders.h"
#include "support/input.h"
#include "support/shell.h"

#include <errno.h>
#include <unistd.h>

bool path_names_module(Bytes name)
{
    if (bytes_ends_with(name, BYTES(".lz4")))
        name.size -= strlen(".lz4");
    return bytes_ends_with(name, BYTES(".ll")) || bytes_ends_with(name, BYTES(".bc"));
}

static bool refuse_folder(const char *path, const char *why, Arena *arena, Error *err)
{
    return error_set(err,
                     "%s: %s; to fill it, rebuild everything with 'pgo-capture --dir %s' before each compiler command "
                     "that makes or uses a profile",
                     path, why, shell_word(arena, bytes_of(path)));
}

static bool add_path(StringArray *files, const char *path, Arena *arena, Error *err)
{
    BytesArray names = {0};
    int failure = strcmp(path, "-") == 0 ? ENOTDIR : folder_list(path, "", arena, &names) ? 0 : errno;
    if (failure == ENOTDIR) {
        ARRAY_PUSH(arena, files, path);
        return true;
    }
    if (failure == ENOENT && !path_names_module(bytes_of(path)))
        return refuse_folder(path, strerror(ENOENT), arena, err);
    if (failure)
        return error_set(err, "%s: %s", path, strerror(failure));
    const char *slash = bytes_ends_with(bytes_of(path), BYTES("/")) ? "" : "/";
    size_t count_before = files->count;
    ARRAY_EACH (name, &names)
        if (name->data[0] != '.' && path_names_module(*name))
            ARRAY_PUSH(arena, files, arena_printf(arena, "%s%s%s", path, slash, name->data).data);
    return files->count > count_before ||
           refuse_folder(path, "no IR files (*.ll, *.bc, *.ll.lz4) in this folder", arena, err);
}

bool module_files_list(const StringArray *paths, StringArray *files, Arena *arena, Error *err)
{
    ARRAY_EACH (path, paths)
        if (!add_path(files, *path, arena, err))
            return false;
    return true;
}

static void check_sources(const char *path, const Diagnostics *diagnostics, Arena *arena)
{
    BytesArray names, orphans = {0};
    folder_list(arena_printf(arena, "%s/" BUILD_FOLDER, path).data, SOURCE_ENDING, arena, &names);
    bool is_at_home = false; /* on another machine, all sources are missing */
    ARRAY_EACH (name, &names) {
        Input source;
        if (!input_peek(&source, arena_printf(arena, "%s/" BUILD_FOLDER "/%s", path, name->data).data))
            continue;
        name->size -= strlen(SOURCE_ENDING);
        Bytes module = arena_printf(arena, "%s/%.*s" CAPTURED_MODULE_ENDING, path, BYTES_ARG(*name));
        if (access(source.contents.data, F_OK) == 0)
            is_at_home = true;
        else if (errno == ENOENT && access(module.data, F_OK) == 0)
            ARRAY_PUSH(arena, &orphans, module);
        input_close(&source);
    }
    if (!is_at_home || !orphans.count)
        return;
    Buffer words = {0};
    ARRAY_EACH (orphan, &orphans)
        buffer_printf(&words, " %s", shell_word(arena, *orphan));
    diagnostics_printf(diagnostics, SEVERITY_WARNING,
                       "%s: the source of %zu of these modules is gone, but their code still counts; unless the "
                       "build generates them, run: rm --%s",
                       path, orphans.count, buffer_c_string(&words));
    buffer_free(&words);
}

void module_files_check_sources(const StringArray *paths, const Diagnostics *diagnostics)
{
    Arena arena = {0};
    ARRAY_EACH (path, paths)
        check_sources(*path, diagnostics, &arena);
    arena_free(&arena);
}
