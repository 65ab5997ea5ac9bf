#include "support/folders.h"

#include "support/memory.h"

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
