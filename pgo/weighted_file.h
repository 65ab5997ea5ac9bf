/* The inputs of a merge: files, directories of files, and lists of both. */
#pragma once

#include "support/array.h"
#include "support/error.h"

typedef struct {
    const char *path;
    uint64_t weight; /* at least 1 */
    bool is_from_directory;
    uint64_t device, inode;
} WeightedFile;

typedef ARRAY(WeightedFile) WeightedFileArray;

/* All of these append to `files`, in `arena`. A directory stands for the files anywhere below it, ordered by name,
 * but for the unfinished outputs that a killed run has left. */
bool weighted_files_add(WeightedFileArray *files, const char *path, uint64_t weight, Arena *arena, Error *err);

/* "weight,path" */
bool weighted_files_add_weighted(WeightedFileArray *files, Bytes text, Arena *arena, Error *err);

/* A file that has "path" or "weight,path" on each line, and comments that start with "#". */
bool weighted_files_add_list(WeightedFileArray *files, const char *list_path, Arena *arena, Error *err);
