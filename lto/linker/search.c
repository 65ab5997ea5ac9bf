#include "lto/linker/search.h"

#include <stdlib.h>
#include <unistd.h>

static bool exists(const char *path)
{
    return access(path, F_OK) == 0;
}

/* A leading "=" stands for the system root. */
static const char *join(const LinkerArguments *arguments, Bytes folder, const char *name, Arena *arena)
{
    const char *root = bytes_consume(&folder, BYTES("=")) && arguments->sysroot ? arguments->sysroot : "";
    bool has_slash = !folder.size || bytes_ends_with(folder, BYTES("/"));
    return arena_printf(arena, "%s%.*s%s%s", root, BYTES_ARG(folder), has_slash ? "" : "/", name).data;
}

/* Each folder is tried with all of the names before the next. */
static bool search_paths(const LinkerArguments *arguments, const char *const *names, size_t count, Arena *arena,
                         FoundFile *found)
{
    ARRAY_EACH (folder, &arguments->search_paths) {
        for (size_t i = 0; i < count; i++) {
            *found = (FoundFile){join(arguments, bytes_of(*folder), names[i], arena), names[i]};
            if (exists(found->path))
                return true;
        }
    }
    return false;
}

static bool search_library(const LinkerArguments *arguments, const LinkerInput *input, Arena *arena, FoundFile *found)
{
    if (input->name[0] == ':')
        return search_paths(arguments, (const char *[]){input->name + 1}, 1, arena, found);
    const char *names[] = {arena_printf(arena, "lib%s.so", input->name).data,
                           arena_printf(arena, "lib%s.a", input->name).data};
    return search_paths(arguments, names + input->is_static, 2 - input->is_static, arena, found);
}

static bool is_under_sysroot(const LinkerArguments *arguments, const char *script)
{
    char *root = arguments->sysroot ? realpath(arguments->sysroot, NULL) : NULL, *path = realpath(script, NULL);
    size_t size = root ? strlen(root) : 0;
    bool is_under = root && path && strncmp(path, root, size) == 0 && path[size] == '/';
    free(root);
    free(path);
    return is_under;
}

static bool search_for_script(const LinkerArguments *arguments, const char *name, const char *script, Arena *arena,
                              FoundFile *found)
{
    if (name[0] == '/' && arguments->sysroot && is_under_sysroot(arguments, script))
        name = arena_printf(arena, "=%s", name).data;
    *found = (FoundFile){name[0] == '=' ? join(arguments, BYTES("="), name + 1, arena) : name};
    if (name[0] == '/' || name[0] == '=')
        return true;
    Bytes folder = bytes_first(bytes_of(script), bytes_find_last(bytes_of(script), BYTES("/")) + 1);
    const char *beside = arena_printf(arena, "%.*s%s", BYTES_ARG(folder), name).data;
    found->path = exists(beside) ? beside : name;
    return exists(found->path) || search_paths(arguments, &name, 1, arena, found);
}

bool search_file(const LinkerArguments *arguments, const LinkerInput *input, const char *script, Arena *arena,
                 FoundFile *found, Error *err)
{
    *found = (FoundFile){input->name};
    if (input->is_library)
        return search_library(arguments, input, arena, found) || error_set(err, "cannot find -l%s", input->name);
    return !script || search_for_script(arguments, input->name, script, arena, found) ||
           error_set(err, "cannot find %s", input->name);
}

const char *search_script(const LinkerArguments *arguments, const char *name, Arena *arena)
{
    FoundFile found;
    return !exists(name) && search_paths(arguments, &name, 1, arena, &found) ? found.path : name;
}
