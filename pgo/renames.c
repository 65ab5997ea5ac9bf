#include "pgo/renames.h"

#include "support/lines.h"

static size_t first_blank(Bytes text)
{
    return MIN(bytes_find(text, BYTES(" ")), bytes_find(text, BYTES("\t")));
}

typedef struct {
    Renames *renames;
    Arena *arena;
} Loading;

static bool add_line(void *context, Bytes line, Error *err)
{
    const Loading *loading = context;
    Arena *arena = loading->arena;
    if (line.data[0] == '#')
        return true;
    Bytes old_name = bytes_first(line, first_blank(line)), new_name = bytes_trim(bytes_after(line, old_name.size));
    if (new_name.size == 0 || first_blank(new_name) != BYTES_NOT_FOUND)
        return error_set(err, "unexpected line in remapping file; expected 'old_symbol new_symbol'");
    bool is_first;
    MapValue *slot = bytes_map_put(arena, &loading->renames->new_names, arena_bytes(arena, old_name), &is_first);
    if (is_first) {
        new_name = arena_bytes(arena, new_name);
        slot->pointer = ARENA_COPY(arena, Bytes, &new_name, 1);
    }
    return true;
}

bool renames_load(Renames *renames, const char *path, Arena *arena, Error *err)
{
    *renames = (Renames){0};
    return lines_visit_file(path, add_line, &(Loading){renames, arena}, err);
}

Bytes renames_apply(const Renames *renames, Bytes name)
{
    const Bytes *new_name = bytes_map_get(&renames->new_names, name);
    return new_name ? *new_name : name;
}
