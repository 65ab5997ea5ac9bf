#include "report/build/folder.h"

#include "support/folders.h"
#include "support/sort.h"

#include <unistd.h>

static bool read_links(BuildFolders *folders, Bytes folder, Arena *arena, Error *err)
{
    BytesArray names;
    folder_list(folder.data, LINK_ENDING, arena, &names);
    ARRAY_EACH (name, &names) {
        ARRAY_PUSH(arena, &folders->links, (BuildRecord){0});
        if (!build_record_read(arena_printf(arena, "%s/%s", folder.data, name->data).data, arena,
                               &ARRAY_LAST(&folders->links), err))
            return false;
    }
    return true;
}

bool build_folders_read_unit(BuildFolders *folders, const char *module, BuildRecord **unit, Arena *arena, Error *err)
{
    *unit = NULL;
    Bytes path = bytes_of(module);
    if (!bytes_ends_with(path, BYTES(CAPTURED_MODULE_ENDING)))
        return true;
    path.size -= strlen(CAPTURED_MODULE_ENDING);
    size_t name_start = bytes_find_last(path, BYTES("/")) + 1;
    Bytes folder = arena_printf(arena, "%.*s" BUILD_FOLDER, (int)name_start, path.data);
    const char *file =
        arena_printf(arena, "%s/%.*s" UNIT_ENDING, folder.data, BYTES_ARG(bytes_after(path, name_start))).data;
    if (access(file, F_OK) != 0)
        return true;
    *unit = ARENA_NEW(arena, BuildRecord);
    bool is_new;
    bytes_map_put(arena, &folders->folders, folder, &is_new);
    return build_record_read(file, arena, *unit, err) && (!is_new || read_links(folders, folder, arena, err));
}

bool build_program_is_named(const char *path, const char *name)
{
    Bytes own = bytes_of(path), end = bytes_of(name);
    return bytes_ends_with(own, end) && (own.size == end.size || own.data[own.size - end.size - 1] == '/');
}

typedef enum { CLAIM_NONE, CLAIM_LINKED, CLAIM_NAMED } Claim;

typedef struct {
    const char *path;
    BuildRecord *unit;
    Claim claim;
} Module;

static bool has_better_claim(const Module *a, const Module *b)
{
    return a->claim > b->claim;
}

DEFINE_STABLE_SORT(sort_by_claim, Module, has_better_claim)

/* By the fingerprint of each object. */
static IntMap list_claims(const BuildFolders *folders, const char *program, Arena *arena)
{
    IntMap claims = {0};
    ARRAY_EACH (link, &folders->links) {
        Claim claim =
            program && link->output && build_program_is_named(link->output, program) ? CLAIM_NAMED : CLAIM_LINKED;
        ARRAY_EACH (member, &link->members) {
            MapValue *best = int_map_put(arena, &claims, member->object, NULL);
            best->number = MAX(best->number, claim);
        }
    }
    return claims;
}

bool build_put_linked_first(StringArray *paths, const char *program, Error *err)
{
    Arena arena = {0};
    BuildFolders folders = {0};
    Module *modules = ARENA_ZEROED(&arena, Module, paths->count);
    bool ok = true;
    for (size_t i = 0; ok && i < paths->count; i++)
        ok = build_folders_read_unit(&folders, modules[i].path = paths->items[i], &modules[i].unit, &arena, err);
    if (ok) {
        IntMap claims = list_claims(&folders, program, &arena);
        for (Module *module = modules; module < modules + paths->count; module++) {
            const MapValue *claim = module->unit ? int_map_find(&claims, module->unit->object) : NULL;
            module->claim = claim ? (Claim)claim->number : CLAIM_NONE;
        }
        sort_by_claim(modules, paths->count);
        for (size_t i = 0; i < paths->count; i++)
            paths->items[i] = modules[i].path;
    }
    arena_free(&arena);
    return ok;
}
