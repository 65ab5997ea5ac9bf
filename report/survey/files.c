/* A folder stands for the IR files directly in it. */
#include "report/survey/steps.h"

#include "support/sort.h"

#include <dirent.h>
#include <errno.h>

/* Names that start with a dot are captures still being written. */
static bool names_module(Bytes name)
{
    if (bytes_ends_with(name, BYTES(".lz4")))
        name.size -= strlen(".lz4");
    return !bytes_starts_with(name, BYTES(".")) &&
           (bytes_ends_with(name, BYTES(".ll")) || bytes_ends_with(name, BYTES(".bc")));
}

bool module_files_add(StringArray *files, const char *path, Arena *arena, Error *err)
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
        if (names_module(bytes_of(entry->d_name)))
            ARRAY_PUSH(arena, &found, arena_printf(arena, "%s%s%s", path, slash, entry->d_name));
    closedir(folder);
    sort_bytes(found.items, found.count);
    ARRAY_EACH (file, &found)
        ARRAY_PUSH(arena, files, file->data);
    return found.count ||
           error_set(err, "%s: no IR files (*.ll, *.bc, *.ll.lz4) in this folder; build with pgo-capture to fill it",
                     path);
}
