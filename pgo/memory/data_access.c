/* In an indexed profile: the numbers of strings and of cold symbols; both as one padded name section; the hashes of
 * cold literals; and the sampled data, which refer to the strings by position. */
#include "pgo/memory/data_access.h"

#include "pgo/instr/sections.h"
#include "support/memory.h"
#include "support/saturate.h"

static void add_access(DataSum *sum, const DataAccess *access, uint64_t weight, Arena *arena)
{
    const MapValue *found = access->symbol.size ? bytes_map_find(&sum->sampled_symbols, access->symbol)
                                                : int_map_find(&sum->sampled_literals, access->literal_hash);
    uint64_t count = saturating_mul(access->count, weight);
    if (found) {
        DataAccess *total = &sum->total.sampled.items[found->number];
        total->count = saturating_add(total->count, count);
        return;
    }
    DataAccess copy = {arena_bytes(arena, access->symbol), access->literal_hash, count};
    ARRAY_EACH (place, &access->places)
        ARRAY_PUSH(arena, &copy.places, (DataPlace){arena_bytes(arena, place->file), place->line});
    MapValue *position = copy.symbol.size ? bytes_map_put(arena, &sum->sampled_symbols, copy.symbol, NULL)
                                          : int_map_put(arena, &sum->sampled_literals, copy.literal_hash, NULL);
    position->number = sum->total.sampled.count;
    ARRAY_PUSH(arena, &sum->total.sampled, copy);
}

void data_sum_add(DataSum *sum, const DataProfile *data, uint64_t weight, Arena *arena)
{
    ARRAY_EACH (access, &data->sampled)
        add_access(sum, access, weight, arena);
    ARRAY_EACH (symbol, &data->cold_symbols)
        if (!bytes_map_find(&sum->cold_symbols, *symbol))
            ARRAY_PUSH(arena, &sum->total.cold_symbols, bytes_set_keep(arena, &sum->cold_symbols, *symbol, arena));
    ARRAY_EACH (hash, &data->cold_literals)
        if (int_set_add(arena, &sum->cold_literals, *hash))
            ARRAY_PUSH(arena, &sum->total.cold_literals, *hash);
}

static Bytes string_at(Cursor *cursor, const BytesArray *strings, uint64_t position)
{
    cursor->failed |= position >= strings->count;
    return cursor->failed ? BYTES("") : strings->items[position];
}

static void read_accesses(Cursor *cursor, const BytesArray *strings, Arena *arena, DataProfile *data)
{
    for (uint64_t left = cursor_u64(cursor); left > 0 && !cursor->failed; left--) {
        uint64_t id = cursor_u64(cursor);
        DataAccess access = {0};
        if (cursor_u8(cursor))
            access.literal_hash = id;
        else
            access.symbol = string_at(cursor, strings, id);
        access.count = cursor_u64(cursor);
        for (uint64_t places = cursor_u64(cursor); places > 0 && !cursor->failed; places--) {
            Bytes file = string_at(cursor, strings, cursor_u64(cursor));
            ARRAY_PUSH(arena, &access.places, (DataPlace){file, cursor_u32(cursor)});
        }
        ARRAY_PUSH(arena, &data->sampled, access);
    }
}

bool data_profile_read(Bytes part, InstrProfile *owner, DataProfile *data, Error *err)
{
    Cursor cursor = cursor_over(part);
    uint64_t string_count = cursor_u64(&cursor);
    cursor_u64(&cursor); /* all the others are cold symbols */
    Bytes names = cursor_bytes(&cursor, cursor_u64(&cursor));
    cursor_bytes(&cursor, -names.size % 8);
    BytesArray strings = {0};
    bool ok = name_section_read(names, 1, owner, &strings, err);
    for (size_t i = string_count; i < strings.count; i++)
        ARRAY_PUSH(&owner->arena, &data->cold_symbols, strings.items[i]);
    for (uint64_t left = cursor_u64(&cursor); left > 0 && !cursor.failed; left--)
        ARRAY_PUSH(&owner->arena, &data->cold_literals, cursor_u64(&cursor));
    read_accesses(&cursor, &strings, &owner->arena, data);
    free(strings.items);
    return (ok && (!cursor.failed || error_set(err, "truncated or damaged"))) || error_prefix(err, "data accesses");
}

typedef struct {
    BytesArray list;
    BytesMap positions;
} Strings;

static uint64_t string_position(Strings *strings, Bytes text)
{
    bool is_new;
    MapValue *position = bytes_map_put(NULL, &strings->positions, text, &is_new);
    if (is_new) {
        position->number = strings->list.count;
        ARRAY_PUSH(NULL, &strings->list, text);
    }
    return position->number;
}

static void write_accesses(const DataProfile *data, Strings *strings, Buffer *out)
{
    buffer_le64(out, data->sampled.count);
    ARRAY_EACH (access, &data->sampled) {
        buffer_le64(out, access->symbol.size ? string_position(strings, access->symbol) : access->literal_hash);
        buffer_char(out, access->symbol.size == 0);
        buffer_le64(out, access->count);
        buffer_le64(out, access->places.count);
        ARRAY_EACH (place, &access->places) {
            buffer_le64(out, string_position(strings, place->file));
            buffer_le32(out, place->line);
        }
    }
}

void data_profile_write(const DataProfile *data, Buffer *out)
{
    Strings strings = {0};
    Buffer accesses = {0}, names = {0};
    write_accesses(data, &strings, &accesses);
    ARRAY_EACH (symbol, &data->cold_symbols)
        string_position(&strings, *symbol);
    buffer_le64(out, strings.list.count);
    buffer_le64(out, data->cold_symbols.count);
    ARRAY_EACH (symbol, &data->cold_symbols)
        ARRAY_PUSH(NULL, &strings.list, *symbol);
    name_section_write(strings.list.items, strings.list.count, &names);
    buffer_le64(out, names.size);
    buffer_bytes(out, buffer_view(&names));
    buffer_repeat(out, 0, -names.size % 8);
    buffer_le64(out, data->cold_literals.count);
    ARRAY_EACH (hash, &data->cold_literals)
        buffer_le64(out, *hash);
    buffer_bytes(out, buffer_view(&accesses));
    buffer_free(&accesses);
    buffer_free(&names);
    free(strings.list.items);
    free(strings.positions.entries);
}
