#include "lto/summary/symbol_table.h"

#include "lto/summary/globals.h"
#include "lto/summary/runtime_calls.h"
#include "lto/summary/symbols.h"
#include "support/cursor.h"
#include "support/map.h"

/* The table is made of 32-bit words. Text is an offset and a size in the string table, and a list is an offset and a
 * count in the table itself. These are positions in bytes. */
enum {
    LAYOUT_VERSION = 3,
    LAYOUT_WITH_LARGE_COMMONS = 4, /* an extra starts with a size of two words, which moves the rest */
    HEADER_PRODUCER = 4,
    HEADER_MODULES = 12,
    HEADER_COMDATS = 20,
    HEADER_SYMBOLS = 28,
    HEADER_EXTRAS = 36
};
enum { HEADER_TRIPLE = 44, HEADER_SOURCE = 52, HEADER_LIBRARIES = 68, HEADER_SIZE = 76, TEXT_SIZE = 8 };
enum { MODULE_END_SYMBOL = 4, MODULE_SIZE = 12 };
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
    size_t extra_shift;
    bool failed;
} TableReader;

bool symbol_table_is_readable(const BitcodeOutline *outline)
{
    uint32_t version = outline->symbol_table.size >= HEADER_SIZE ? load_le32(outline->symbol_table.data) : 0;
    return version == LAYOUT_VERSION || version == LAYOUT_WITH_LARGE_COMMONS;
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
    const uint8_t *extra = flags & FLAG_HAS_EXTRA ? cursor_take(&t->extras, 1, EXTRA_SIZE + t->extra_shift) : NULL;
    if (!(flags & FLAG_GLOBAL) || (flags & FLAG_FORMAT_SPECIFIC))
        return;
    Bytes ir_name = text_at(t, entry + SYMBOL_IR_NAME);
    uint32_t value = ir_name.size ? value_named(t, ir_name) : NO_VALUE;
    t->failed |= t->extras.failed || (ir_name.size && value == NO_VALUE);
    LinkSymbol symbol = {
        .name = keep_name(t, text_at(t, entry), value),
        .value = value,
        .in_comdat = comdat_is_discardable(t, load_le32(entry + SYMBOL_COMDAT)),
        .common_size = !extra           ? 0
                       : t->extra_shift ? (uint32_t)MIN(load_le64(extra), (uint64_t)UINT32_MAX)
                                        : load_le32(extra),
        .visibility = flags & FLAG_VISIBILITY,
        .is_undefined = flags & FLAG_UNDEFINED,
        .is_weak = flags & FLAG_WEAK,
        .is_common = flags & FLAG_COMMON,
        .is_used = (flags & FLAG_USED) || (!t->module->release.symbols_mark_runtime_calls && is_runtime_call(ir_name)),
        .can_be_omitted = flags & FLAG_MAY_OMIT,
    };
    symbols_add(t->module, symbol, extra ? text_at(t, extra + EXTRA_SECTION + t->extra_shift) : (Bytes){0}, t->arena);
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
    t.extra_shift = load_le32(outline->symbol_table.data) == LAYOUT_WITH_LARGE_COMMONS ? sizeof(uint32_t) : 0;
    t.extras = list_at(&t, HEADER_EXTRAS, EXTRA_SIZE + t.extra_shift);
    Cursor libraries = list_at(&t, HEADER_LIBRARIES, TEXT_SIZE);
    module->asks_for_libraries = cursor_left(&libraries) > 0;
    ARRAY_RESERVE(arena, &module->symbols, globals);
    Cursor symbols = list_at(&t, HEADER_SYMBOLS, SYMBOL_SIZE);
    for (const uint8_t *entry = symbols.at; entry < symbols.end && !t.failed; entry += SYMBOL_SIZE)
        read_symbol(&t, entry);
    return !t.failed || error_set(err, "the symbol table does not describe this module");
}

typedef struct {
    Buffer *strings;
    Buffer symbols, extras;
} TableWriter;

/* An entry of a list, zeroed. */
static char *add_entry(Buffer *list, size_t size)
{
    return memset(buffer_extend(list, size), 0, size);
}

static void set_range(char *at, size_t offset, size_t size)
{
    store_le32(at, (uint32_t)offset);
    store_le32(at + 4, (uint32_t)size);
}

static void set_text(Buffer *strings, char *at, Bytes text)
{
    set_range(at, strings->size, text.size);
    buffer_bytes(strings, text);
}

static void write_symbol(TableWriter *t, const LinkSymbol *symbol, const IrGlobal *global, uint32_t name)
{
    const IrGlobal *base = global_base_object(global);
    bool has_extra = symbol->is_common || (base && base->section.size);
    char *entry = add_entry(&t->symbols, SYMBOL_SIZE);
    set_range(entry, name, global->name.size);
    set_range(entry + SYMBOL_IR_NAME, name, global->name.size);
    if (!bytes_equal(symbol->name, global->name))
        set_text(t->strings, entry, symbol->name);
    store_le32(entry + SYMBOL_COMDAT, base && base->comdat ? base->comdat->id : UINT32_MAX);
    store_le32(entry + SYMBOL_FLAGS, symbol->visibility | FLAG_GLOBAL | (has_extra ? FLAG_HAS_EXTRA : 0U) |
                                         (symbol->is_undefined ? FLAG_UNDEFINED : 0U) |
                                         (symbol->is_weak ? FLAG_WEAK : 0U) | (symbol->is_common ? FLAG_COMMON : 0U) |
                                         (symbol->is_used ? FLAG_USED : 0U) |
                                         (symbol->can_be_omitted ? FLAG_MAY_OMIT : 0U));
    if (has_extra) {
        char *extra = add_entry(&t->extras, EXTRA_SIZE);
        store_le32(extra, symbol->common_size);
        set_text(t->strings, extra + EXTRA_SECTION, base->section);
    }
}

/* Makes the header name a list of `count` entries, which are appended next. */
static void begin_list(Buffer *table, size_t position, size_t count)
{
    set_range(table->data + position, table->size, count);
}

void symbol_table_write(const ModuleSummary *module, const IrModule *ir, IrGlobal *const *globals,
                        const uint32_t *names, Buffer *table, Buffer *strings)
{
    char *header = add_entry(table, HEADER_SIZE);
    store_le32(header, LAYOUT_VERSION);
    set_text(strings, header + HEADER_PRODUCER, BYTES("pgokit"));
    set_text(strings, header + HEADER_TRIPLE, ir->triple);
    set_text(strings, header + HEADER_SOURCE, ir->source_filename);
    begin_list(table, HEADER_MODULES, 1);
    store_le32(add_entry(table, MODULE_SIZE) + MODULE_END_SYMBOL, (uint32_t)module->symbols.count);

    begin_list(table, HEADER_COMDATS, ir->comdats.count);
    ARRAY_EACH (comdat, &ir->comdats) {
        char *entry = add_entry(table, COMDAT_SIZE);
        const IrGlobal *namesake = ir_module_find(ir, (*comdat)->name);
        if (namesake)
            set_range(entry, names[namesake->value.id], namesake->name.size);
        else
            set_text(strings, entry, (*comdat)->name);
        store_le32(entry + COMDAT_KIND, (*comdat)->kind);
    }
    const IrNamedMetadata *libraries = ir_find_named_metadata(ir, BYTES("llvm.dependent-libraries"));
    begin_list(table, HEADER_LIBRARIES, libraries ? libraries->nodes.count : 0);
    for (size_t i = 0; libraries && i < libraries->nodes.count; i++)
        set_text(strings, add_entry(table, TEXT_SIZE), md_as_text(md_at(libraries->nodes.items[i], 0)));

    TableWriter t = {strings};
    ARRAY_EACH (symbol, &module->symbols)
        write_symbol(&t, symbol, globals[symbol->value], names[symbol->value]);
    begin_list(table, HEADER_SYMBOLS, module->symbols.count);
    buffer_bytes(table, buffer_view(&t.symbols));
    begin_list(table, HEADER_EXTRAS, t.extras.size / EXTRA_SIZE);
    buffer_bytes(table, buffer_view(&t.extras));
    buffer_free(&t.symbols);
    buffer_free(&t.extras);
}
