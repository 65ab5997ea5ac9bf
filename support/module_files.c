#include "support/module_files.h"

#include "support/shell.h"
#include "support/sort.h"

#include <dirent.h>
#include <errno.h>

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
