#include "pgo/prefix_map.h"

#include "pgo/instr/merge.h"
#include "pgo/name_parts.h"
#include "support/memory.h"

bool prefix_maps_parse(PrefixMaps *maps, const StringArray *words, Arena *arena, Error *err)
{
    *maps = (PrefixMaps){0};
    ARRAY_EACH (word, words) {
        if (!strchr(*word, '='))
            return error_set(err, "--prefix-map: '%s' is not of the form OLD=NEW", *word);
        Bytes to = bytes_of(*word), from = bytes_split(&to, '=');
        ARRAY_PUSH(arena, maps, (PrefixMap){from, to});
    }
    return true;
}

static Bytes first_separator(Bytes path)
{
    return bytes_first(path, path.size && (path.data[0] == '/' || path.data[0] == '\\'));
}

static Bytes last_separator(Bytes path)
{
    return first_separator(bytes_after(path, path.size ? path.size - 1 : 0));
}

bool prefix_map_move(const PrefixMap *map, Bytes file, Arena *arena, Bytes *moved)
{
    Bytes rest = file, separator = last_separator(map->from);
    if (!file.size || !bytes_consume(&rest, map->from) || (!map->from.size && first_separator(file).size))
        return false;
    if (!map->from.size) {
        separator = BYTES("/");
    } else if (!separator.size && rest.size) {
        separator = first_separator(rest);
        if (!separator.size)
            return false;
        rest = bytes_after(rest, separator.size);
    }
    if (!map->to.size || last_separator(map->to).size)
        separator = BYTES("");
    *moved = arena_printf(arena, "%.*s%.*s%.*s", BYTES_ARG(map->to), BYTES_ARG(separator), BYTES_ARG(rest));
    return true;
}

typedef struct {
    const PrefixMaps *maps;
    bool *is_used;
} Moving;

static Bytes move_name(const void *context, Bytes name, Arena *arena)
{
    const Moving *moving = context;
    Bytes file = name_parts(name).file, moved = file;
    const PrefixMap *best = NULL;
    ARRAY_EACH (map, moving->maps)
        if ((!best || map->from.size >= best->from.size) && prefix_map_move(map, file, arena, &moved))
            best = map;
    if (!best)
        return name;
    moving->is_used[best - moving->maps->items] = true;
    Bytes rest = bytes_after(name, file.size);
    return arena_printf(arena, "%.*s%.*s", BYTES_ARG(moved), BYTES_ARG(rest));
}

void prefix_maps_apply(const PrefixMaps *maps, InstrProfile *profile, const Diagnostics *diagnostics)
{
    if (!maps->count)
        return;
    Moving moving = {maps, checked_calloc(maps->count, sizeof(bool))};
    instr_profile_rename(profile, move_name, &moving, diagnostics);
    for (size_t i = 0; i < maps->count; i++)
        if (!moving.is_used[i])
            diagnostics_printf(diagnostics, SEVERITY_WARNING,
                               "--prefix-map: no name in the profile has a path in '%.*s'",
                               BYTES_ARG(maps->items[i].from));
    free(moving.is_used);
}
