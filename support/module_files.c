#include "support/module_files.h"

#include "support/sort.h"

#include <dirent.h>
#include <errno.h>

bool path_names_module(Bytes name)
{
    if (bytes_ends_with(name, BYTES(".lz4")))
        name.size -= strlen(".lz4");
    return bytes_ends_with(name, BYTES(".ll")) || bytes_ends_with(name, BYTES(".bc"));
}

static bool add_path(StringArray *files, const char *path, Arena *arena, Error *err)
{
    DIR *folder = strcmp(path, "-") == 0 ? NULL : opendir(path);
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
    return found.count ||
           error_set(err, "%s: no IR files (*.ll, *.bc, *.ll.lz4) in this folder; build with pgo-capture to fill it",
                     path);
}

bool module_files_list(const StringArray *paths, StringArray *files, Arena *arena, Error *err)
{
    ARRAY_EACH (path, paths)
        if (!add_path(files, *path, arena, err))
            return false;
    return true;
}
