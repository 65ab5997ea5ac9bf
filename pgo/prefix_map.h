/* --prefix-map: the profile name of a static function holds the path of its source, which changes when a tree moves. */
#pragma once

#include "pgo/instr/profile.h"

typedef struct {
    Bytes from, to; /* folders, or whole paths; an empty `from` stands for every relative path */
} PrefixMap;

typedef ARRAY(PrefixMap) PrefixMaps;

/* Each word is "OLD=NEW". The maps borrow the words. */
bool prefix_maps_parse(PrefixMaps *maps, const StringArray *words, Arena *arena, Error *err);

/* Sets `moved`, in `arena`, unless `file` lies outside the map's folder. */
bool prefix_map_move(const PrefixMap *map, Bytes file, Arena *arena, Bytes *moved);

/* The longest folder that holds a file decides. Call targets follow. Warns of a map that no name has use for. */
void prefix_maps_apply(const PrefixMaps *maps, InstrProfile *profile, const Diagnostics *diagnostics);
