#include "lto/summary/symbol_table.h"

#include "lto/summary/symbols.h"
#include "support/cursor.h"
#include "support/map.h"

/* The table is made of 32-bit words. Text is an offset and a size in the string table, and a list is an offset and a
 * count in the table itself. These are positions in bytes. */
enum { LAYOUT_VERSION = 3, HEADER_PRODUCER = 4, HEADER_COMDATS = 20, HEADER_SYMBOLS = 28, HEADER_EXTRAS = 36 };
enum { HEADER_TRIPLE = 44, HEADER_LIBRARIES = 68, HEADER_SIZE = 76, TEXT_SIZE = 8 };
enum { COMDAT_KIND = 8, COMDAT_SIZE = 12 };
enum { SYMBOL_IR_NAME = 8, SYMBOL_COMDAT = 16, SYMBOL_FLAGS = 20, SYMBOL_SIZE = 24 };
enum { EXTRA_SECTION = 16, EXTRA_SIZE = 24 };

enum {
    FLAG_VISIBILITY = 3,
    FLAG_HAS_EXTRA = 1 << 2,
    FLAG_UNDEFINED = 1 << 3,
    FLAG_WEAK = 1 << 4,
    FLAG_COMMON = 1 << 5,
    FLAG_USED = 1 << 7,
    FLAG_MAY_OMIT = 1 << 9,
    FLAG_GLOBAL = 1 << 10,
    FLAG_FORMAT_SPECIFIC = 1 << 11,
};

typedef struct {
    const BitcodeOutline *outline;
    ModuleSummary *module;
    Arena *arena;
    BytesMap values; /* by name */
    Cursor comdats, extras;
    bool failed;
} TableReader;

bool symbol_table_is_readable(const BitcodeOutline *outline)
{
    return outline->symbol_table.size >= HEADER_SIZE && load_le32(outline->symbol_table.data) == LAYOUT_VERSION;
}

static Bytes slice(TableReader *t, Bytes whole, const void *range, size_t item_size)
{
    uint64_t offset = load_le32(range), size = (uint64_t)load_le32((const char *)range + 4) * item_size;
    t->failed |= offset + size > whole.size;
    return t->failed ? bytes_make(NULL, 0) : bytes_first(bytes_after(whole, offset), size);
}

static Bytes text_at(TableReader *t, const uint8_t *range)
{
    return slice(t, t->outline->string_table, range, 1);
}

static Cursor list_at(TableReader *t, size_t position, size_t item_size)
{
    return cursor_over(slice(t, t->outline->symbol_table, t->outline->symbol_table.data + position, item_size));
}

void symbol_table_complete_outline(BitcodeOutline *outline)
{
    if (outline->producer.size || !symbol_table_is_readable(outline))
        return;
    TableReader t = {.outline = outline};
    const uint8_t *header = (const uint8_t *)outline->symbol_table.data;
    Bytes version = text_at(&t, header + HEADER_PRODUCER);
    uint64_t release;
    if (bytes_parse_u64(bytes_split(&version, '.'), 10, &release) && release <= UINT16_MAX)
        outline->release = (uint32_t)release;
    outline->triple = text_at(&t, header + HEADER_TRIPLE);
}

/* Names mostly are those of values, which are kept already. */
static Bytes keep_name(TableReader *t, Bytes name, uint32_t value)
{
    Bytes kept = value == NO_VALUE ? bytes_make(NULL, 0) : t->module->values.items[value].name;
    return bytes_equal(name, kept) ? kept : arena_bytes(t->arena, name);
}

static uint32_t value_named(const TableReader *t, Bytes name)
{
    const MapValue *found = bytes_map_find(&t->values, name);
    return found ? (uint32_t)found->number : NO_VALUE;
}

static bool comdat_is_discardable(TableReader *t, uint32_t index)
{
    if (index == UINT32_MAX)
        return false;
    t->failed |= index >= cursor_left(&t->comdats) / COMDAT_SIZE;
    return !t->failed && load_le32(t->comdats.at + (size_t)index * COMDAT_SIZE + COMDAT_KIND) != COMDAT_NO_DEDUPLICATE;
}

static void read_symbol(TableReader *t, const uint8_t *entry)
{
    uint32_t flags = load_le32(entry + SYMBOL_FLAGS);
    const uint8_t *extra = flags & FLAG_HAS_EXTRA ? cursor_take(&t->extras, 1, EXTRA_SIZE) : NULL;
    if (!(flags & FLAG_GLOBAL) || (flags & FLAG_FORMAT_SPECIFIC))
        return;
    Bytes ir_name = text_at(t, entry + SYMBOL_IR_NAME);
    uint32_t value = ir_name.size ? value_named(t, ir_name) : NO_VALUE;
    t->failed |= t->extras.failed || (ir_name.size && value == NO_VALUE);
    LinkSymbol symbol = {
        .name = keep_name(t, text_at(t, entry), value),
        .value = value,
        .in_comdat = comdat_is_discardable(t, load_le32(entry + SYMBOL_COMDAT)),
        .common_size = extra ? load_le32(extra) : 0,
        .visibility = flags & FLAG_VISIBILITY,
        .is_undefined = flags & FLAG_UNDEFINED,
        .is_weak = flags & FLAG_WEAK,
        .is_common = flags & FLAG_COMMON,
        .is_used = flags & FLAG_USED,
        .can_be_omitted = flags & FLAG_MAY_OMIT,
    };
    symbols_add(t->module, symbol, extra ? text_at(t, extra + EXTRA_SECTION) : (Bytes){0}, t->arena);
}

bool symbol_table_read(ModuleSummary *module, const BitcodeOutline *outline, Arena *arena, Arena *scratch, Error *err)
{
    TableReader t = {.outline = outline, .module = module, .arena = arena};
    size_t globals = 0;
    bytes_map_reserve(scratch, &t.values, outline->symbols.count);
    for (size_t i = 0; i < outline->symbols.count; i++) {
        if (ir_linkage_is_local(outline->symbols.items[i].linkage))
            continue;
        bytes_map_put(scratch, &t.values, outline->symbols.items[i].name, NULL)->number = i;
        globals++;
    }
    t.comdats = list_at(&t, HEADER_COMDATS, COMDAT_SIZE);
    t.extras = list_at(&t, HEADER_EXTRAS, EXTRA_SIZE);
    Cursor libraries = list_at(&t, HEADER_LIBRARIES, TEXT_SIZE);
    module->asks_for_libraries = cursor_left(&libraries) > 0;
    ARRAY_RESERVE(arena, &module->symbols, globals);
    Cursor symbols = list_at(&t, HEADER_SYMBOLS, SYMBOL_SIZE);
    for (const uint8_t *entry = symbols.at; entry < symbols.end && !t.failed; entry += SYMBOL_SIZE)
        read_symbol(&t, entry);
    return !t.failed || error_set(err, "the symbol table does not describe this module");
}
