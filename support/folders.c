#include "support/folders.h"

#include "support/memory.h"
#include "support/sort.h"

#include <dirent.h>
#include <string.h>
#include <sys/stat.h>

void folders_make(const char *path)
{
    char *copy = checked_asprintf("%s", path);
    for (char *end = copy; *end;) {
        end = strchrnul(end + 1, '/');
        char kept = *end;
        *end = '\0';
        mkdir(copy, 0777);
        *end = kept;
    }
    free(copy);
}

bool folder_list(const char *path, const char *ending, Arena *arena, BytesArray *names)
{
    *names = (BytesArray){0};
    DIR *folder = opendir(path);
    if (!folder)
        return false;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (bytes_ends_with(bytes_of(entry->d_name), bytes_of(ending)))
            ARRAY_PUSH(arena, names, arena_printf(arena, "%s", entry->d_name));
    closedir(folder);
    sort_bytes(names->items, names->count);
    return true;
}
