#include "support/module_files.h"

#include "support/buffer.h"
#include "support/input.h"
#include "support/shell.h"
#include "support/sort.h"

#include <dirent.h>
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
    DIR *folder = strcmp(path, "-") == 0 ? NULL : opendir(path);
    if (!folder && errno == ENOENT && strcmp(path, "-") != 0 && !path_names_module(bytes_of(path)))
        return refuse_folder(path, strerror(ENOENT), arena, err);
    if (!folder && strcmp(path, "-") != 0 && errno != ENOTDIR)
        return error_set(err, "%s: %s", path, strerror(errno));
    if (!folder) {
        ARRAY_PUSH(arena, files, path);
        return true;
    }
    const char *slash = bytes_ends_with(bytes_of(path), BYTES("/")) ? "" : "/";
    BytesArray found = {0};
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (entry->d_name[0] != '.' && path_names_module(bytes_of(entry->d_name)))
            ARRAY_PUSH(arena, &found, arena_printf(arena, "%s%s%s", path, slash, entry->d_name));
    closedir(folder);
    sort_bytes(found.items, found.count);
    ARRAY_EACH (file, &found)
        ARRAY_PUSH(arena, files, file->data);
    return found.count || refuse_folder(path, "no IR files (*.ll, *.bc, *.ll.lz4) in this folder", arena, err);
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
    DIR *folder = opendir(arena_printf(arena, "%s/" BUILD_FOLDER, path).data);
    if (!folder)
        return;
    BytesArray orphans = {0};
    bool is_at_home = false; /* on another machine, all sources are missing */
    for (const struct dirent *entry; (entry = readdir(folder));) {
        Bytes name = bytes_of(entry->d_name);
        Input source;
        if (!bytes_ends_with(name, BYTES(SOURCE_ENDING)) ||
            !input_peek(&source, arena_printf(arena, "%s/" BUILD_FOLDER "/%s", path, name.data).data))
            continue;
        name.size -= strlen(SOURCE_ENDING);
        Bytes module = arena_printf(arena, "%s/%.*s" CAPTURED_MODULE_ENDING, path, BYTES_ARG(name));
        if (access(source.contents.data, F_OK) == 0)
            is_at_home = true;
        else if (errno == ENOENT && access(module.data, F_OK) == 0)
            ARRAY_PUSH(arena, &orphans, module);
        input_close(&source);
    }
    closedir(folder);
    sort_bytes(orphans.items, orphans.count);
    Buffer words = {0};
    ARRAY_EACH (orphan, &orphans)
        buffer_printf(&words, " %s", shell_word(arena, *orphan));
    if (is_at_home && orphans.count)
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
