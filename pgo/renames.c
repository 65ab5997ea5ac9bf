#include "pgo/renames.h"

#include "support/input.h"
#include "support/lines.h"

static size_t first_blank(Bytes text)
{
    return MIN(bytes_find(text, BYTES(" ")), bytes_find(text, BYTES("\t")));
}

static bool add_line(Renames *renames, Bytes line, Arena *arena)
{
    if (line.size == 0 || line.data[0] == '#')
        return true;
    Bytes old_name = bytes_first(line, first_blank(line)), new_name = bytes_trim(bytes_after(line, old_name.size));
    if (new_name.size == 0 || first_blank(new_name) != BYTES_NOT_FOUND)
        return false;
    bool is_first;
    MapValue *slot = bytes_map_put(arena, &renames->new_names, arena_bytes(arena, old_name), &is_first);
    if (is_first) {
        new_name = arena_bytes(arena, new_name);
        slot->pointer = ARENA_COPY(arena, Bytes, &new_name, 1);
    }
    return true;
}

bool renames_load(Renames *renames, const char *path, Arena *arena, Error *err)
{
    *renames = (Renames){0};
    Input input;
    if (!input_open(&input, path, err))
        return false;
    LineReader lines;
    const char *name = input_display_name(path);
    bool ok = lines_open(&lines, input.contents, err) || error_prefix(err, "%s", name);
    for (Bytes line; ok && lines_next(&lines, &line);)
        ok = add_line(renames, bytes_trim(line), arena) ||
             error_set(err, "%s:%zu: unexpected line in remapping file; expected 'old_symbol new_symbol'", name,
                       lines.number);
    input_close(&input);
    return ok;
}

Bytes renames_apply(const Renames *renames, Bytes name)
{
    const Bytes *new_name = bytes_map_get(&renames->new_names, name);
    return new_name ? *new_name : name;
}
