#include "pgo/weighted_file.h"

#include "support/lines.h"
#include "support/output.h"

#include <errno.h>
#include <fts.h>
#include <sys/stat.h>

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static bool add_directory(WeightedFileArray *files, const char *path, uint64_t weight, Arena *arena, Error *err)
{
    char *roots[] = {(char *)path, NULL};
    FTS *walk = fts_open(roots, FTS_LOGICAL | FTS_NOCHDIR, by_name);
    if (!walk)
        return error_set(err, "%s: %s", path, strerror(errno));
    bool ok = true;
    for (const FTSENT *entry; ok;) {
        errno = 0;
        entry = fts_read(walk);
        if (!entry) {
            ok = errno == 0 || error_set(err, "%s: %s", path, strerror(errno));
            break;
        }
        if (entry->fts_info == FTS_F && !output_is_temporary_name(bytes_of(entry->fts_name)))
            ARRAY_PUSH(arena, files,
                       (WeightedFile){arena_bytes(arena, bytes_of(entry->fts_path)).data, weight, true,
                                      entry->fts_statp->st_dev, entry->fts_statp->st_ino});
        else if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR || entry->fts_info == FTS_NS)
            ok = error_set(err, "%s: %s", entry->fts_path, strerror(entry->fts_errno));
    }
    fts_close(walk);
    return ok;
}

bool weighted_files_add(WeightedFileArray *files, const char *path, uint64_t weight, Arena *arena, Error *err)
{
    struct stat status = {0};
    if (strcmp(path, "-") != 0 && stat(path, &status) != 0)
        return error_set(err, "%s: %s", path, strerror(errno));
    if (S_ISDIR(status.st_mode))
        return add_directory(files, path, weight, arena, err);
    ARRAY_PUSH(arena, files, (WeightedFile){path, weight, false, status.st_dev, status.st_ino});
    return true;
}

bool weighted_files_add_weighted(WeightedFileArray *files, Bytes text, Arena *arena, Error *err)
{
    Bytes path = text;
    uint64_t weight;
    if (!bytes_parse_u64(bytes_trim(bytes_split(&path, ',')), 10, &weight) || weight == 0 || path.size == 0)
        return error_set(err, "'%.*s': input weight must be a positive integer, as in '2,default.profraw'",
                         BYTES_ARG(bytes_first(text, 1024)));
    return weighted_files_add(files, arena_bytes(arena, bytes_trim(path)).data, weight, arena, err);
}

typedef struct {
    WeightedFileArray *files;
    Arena *arena;
} Listing;

static bool add_line(void *context, Bytes line, Error *err)
{
    const Listing *list = context;
    if (line.data[0] == '#')
        return true;
    if (memchr(line.data, ',', line.size))
        return weighted_files_add_weighted(list->files, line, list->arena, err);
    return weighted_files_add(list->files, arena_bytes(list->arena, line).data, 1, list->arena, err);
}

bool weighted_files_add_list(WeightedFileArray *files, const char *list_path, Arena *arena, Error *err)
{
    return lines_visit_file(list_path, add_line, &(Listing){files, arena}, err);
}
