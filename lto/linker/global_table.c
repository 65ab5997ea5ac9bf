/* lld keeps the symbols of every archive that it has passed, so a member is linked as soon as both its definition and a
 * strong reference have been seen, in either order. A file's definitions are entered first; each of its references is
 * then followed to the end before the next. That order is the order of the linked files. */
#include "lto/linker/global_table.h"

#include "lto/linker/native_symbols.h"

#include <stdlib.h>

static void cover_names(GlobalTable *table)
{
    size_t count = names_count(table->names);
    ARRAY_RESERVE(NULL, &table->symbols, count);
    for (; table->symbols.count < count; table->symbols.count++)
        table->symbols.items[table->symbols.count] = (GlobalSymbol){.stands_for = (uint32_t)table->symbols.count};
}

GlobalSymbol *global_table_add(GlobalTable *table, Bytes name)
{
    uint32_t id = names_add(table->names, name);
    cover_names(table);
    return global_table_at(table, id);
}

GlobalSymbol *global_table_find(const GlobalTable *table, Bytes name)
{
    uint32_t id = names_find(table->names, name);
    GlobalSymbol *symbol = id == NO_NAME ? NULL : global_table_at(table, id);
    return symbol && symbol->state != SYMBOL_ABSENT ? symbol : NULL;
}

/* The default version of a symbol, "name@@version", also answers to its bare name. */
static void note_version(GlobalTable *table, const LinkSymbol *symbol)
{
    size_t at = bytes_find(symbol->name, BYTES("@"));
    if (at == BYTES_NOT_FOUND)
        return;
    table->has_versions = true;
    bool is_default = bytes_starts_with(bytes_after(symbol->name, at), BYTES("@@"));
    GlobalSymbol *meant = global_table_add(table, is_default ? bytes_first(symbol->name, at) : symbol->name);
    meant->has_version = true;
    table->symbols.items[symbol->name_id].stands_for = meant->stands_for;
}

void global_table_start(GlobalTable *table)
{
    size_t definitions = 0;
    ARRAY_EACH (file, &table->files->all)
        definitions += (*file)->symbols.count / 2;
    int_map_reserve(NULL, &table->names->ids, definitions / 2);
    ARRAY_EACH (file, &table->files->all)
        names_add_symbols(table->names, &(*file)->symbols);
    cover_names(table);
    ARRAY_EACH (file, &table->files->all)
        for (size_t i = 0; (*file)->has_versions && i < (*file)->symbols.count; i++)
            note_version(table, &(*file)->symbols.items[i]);
}

void global_table_free(GlobalTable *table)
{
    free(table->symbols.items);
    free(table->pending.items);
}

static LinkerFile *file_at(const GlobalTable *table, uint32_t entry)
{
    return table->files->entries.items[entry].file;
}

static void restrict_visibility(GlobalSymbol *symbol, uint8_t visibility)
{
    if (visibility != VISIBILITY_DEFAULT && symbol->visibility != VISIBILITY_HIDDEN)
        symbol->visibility = visibility;
}

static void replace(GlobalSymbol *symbol, SymbolState state, const LinkSymbol *definition, uint32_t entry)
{
    symbol->state = (uint8_t)state;
    symbol->definition = definition;
    symbol->entry = entry;
    symbol->is_weak = definition->is_weak;
    symbol->is_absolute = definition->is_absolute;
}

/* A common symbol beats a weak definition, and the largest of several wins. */
static void define_common(GlobalSymbol *symbol, const LinkSymbol *common, uint32_t entry)
{
    if (symbol->state == SYMBOL_DEFINED && !symbol->is_weak)
        return;
    if (symbol->state != SYMBOL_COMMON || common->common_size > symbol->common_size)
        replace(symbol, SYMBOL_COMMON, common, entry);
    symbol->common_size = MAX(symbol->common_size, common->common_size);
}

static void define(GlobalTable *table, GlobalSymbol *symbol, const LinkSymbol *definition, uint32_t entry)
{
    if (file_at(table, entry)->kind == FILE_MODULE)
        symbol->can_be_omitted =
            definition->can_be_omitted && (symbol->state != SYMBOL_DEFINED || symbol->can_be_omitted);
    if (!symbol_is_defined(symbol) || (!definition->is_weak && (symbol->is_weak || symbol->state == SYMBOL_COMMON))) {
        replace(symbol, SYMBOL_DEFINED, definition, entry);
        return;
    }
    if (file_at(table, symbol->entry)->kind == FILE_MODULE && (symbol->is_weak || !definition->is_weak))
        file_at(table, entry)->follows_modules = true;
    /* Of two comdats, one is discarded. Clashes between native objects are left to the native link. */
    bool clashes = !definition->is_weak && !(definition->in_comdat && symbol->definition->in_comdat) &&
                   symbol->entry != entry &&
                   (file_at(table, entry)->kind == FILE_MODULE || file_at(table, symbol->entry)->kind == FILE_MODULE);
    if (clashes && !table->allows_duplicates && !table->failed)
        table->failed =
            !error_set(table->err, "duplicate symbol '%.*s': it is defined in both %s and %s",
                       BYTES_ARG(definition->name), file_at(table, symbol->entry)->name, file_at(table, entry)->name);
}

/* Enters the definitions of an object or module, and leaves its references to follow_references. */
static void link_file(GlobalTable *table, uint32_t number)
{
    LinkEntry entry = table->files->entries.items[number];
    LinkerFile *file = entry.file;
    if (file->is_linked && file->kind == FILE_MODULE && !table->failed)
        table->failed = !error_set(table->err, "%s: the file is given twice", file->name);
    if (file->asks_for_libraries && !table->failed)
        table->failed = !error_set(table->err, "%s: libraries that an object asks for are not supported", file->name);
    file->is_linked = true;
    ARRAY_PUSH(table->arena, &table->files->linked, entry);
    bool is_native = file->kind == FILE_OBJECT || entry.is_outside;
    ARRAY_EACH (each, &file->symbols) {
        GlobalSymbol *symbol = global_table_at(table, each->name_id);
        symbol->is_needed_natively |= is_native;
        if (each->is_undefined)
            continue;
        restrict_visibility(symbol, each->visibility);
        if (each->is_common)
            define_common(symbol, each, number);
        else
            define(table, symbol, each, number);
    }
    ARRAY_PUSH(NULL, &table->pending, (PendingFile){number, 0});
}

static void refer(GlobalTable *table, GlobalSymbol *symbol, bool is_weak, uint8_t visibility, bool is_from_library)
{
    restrict_visibility(symbol, visibility);
    /* A shared library cannot satisfy a hidden reference. */
    if (symbol->state == SYMBOL_ABSENT || (symbol->state == SYMBOL_SHARED && visibility != VISIBILITY_DEFAULT)) {
        symbol->state = SYMBOL_UNDEFINED;
        symbol->is_weak = is_weak;
    } else if (symbol->state == SYMBOL_LAZY && is_weak) {
        symbol->is_weak = true;
    } else if (symbol->state == SYMBOL_LAZY) {
        link_file(table, symbol->entry);
    } else if (!symbol_is_defined(symbol) && !is_from_library && (!is_weak || !symbol->is_referenced)) {
        symbol->is_weak = is_weak;
    }
}

/* With a stack of its own: a chain of members can be as long as the link. */
static void follow_references(GlobalTable *table)
{
    while (table->pending.count) {
        size_t depth = table->pending.count;
        const LinkSymbols *symbols = &file_at(table, ARRAY_LAST(&table->pending).entry)->symbols;
        uint32_t at = ARRAY_LAST(&table->pending).next_symbol;
        for (; at < symbols->count && table->pending.count == depth; at++) {
            const LinkSymbol *each = &symbols->items[at];
            if (!each->is_undefined)
                continue;
            GlobalSymbol *symbol = global_table_at(table, each->name_id);
            refer(table, symbol, each->is_weak, each->visibility, false);
            symbol->is_referenced = true;
        }
        table->pending.items[depth - 1].next_symbol = at;
        table->pending.count -= table->pending.count == depth;
    }
}

void global_table_refer(GlobalTable *table, GlobalSymbol *symbol, bool is_weak)
{
    refer(table, symbol, is_weak, VISIBILITY_DEFAULT, false);
    follow_references(table);
}

void global_table_extract(GlobalTable *table, const GlobalSymbol *symbol)
{
    if (symbol->state == SYMBOL_LAZY)
        link_file(table, symbol->entry);
    follow_references(table);
}

/* The first member that offers a symbol keeps it. */
static void offer_member(GlobalTable *table, uint32_t entry)
{
    const LinkerFile *file = file_at(table, entry);
    for (size_t i = 0; i < file->symbols.count && !file->is_linked; i++) {
        const LinkSymbol *each = &file->symbols.items[i];
        GlobalSymbol *symbol = global_table_at(table, each->name_id);
        if (each->is_undefined || symbol->state > SYMBOL_UNDEFINED)
            continue;
        bool is_wanted = symbol->state == SYMBOL_UNDEFINED && !symbol->is_weak;
        symbol->state = SYMBOL_LAZY;
        symbol->definition = each;
        symbol->entry = entry;
        if (is_wanted)
            global_table_extract(table, symbol);
    }
}

static void enter_dynamic_symbol(GlobalTable *table, const ElfSymbol *each, Bytes name)
{
    uint32_t id = names_find(table->names, name);
    if (id == NO_NAME)
        return;
    GlobalSymbol *symbol = global_table_at(table, id);
    symbol->is_exported = true;
    if (each->is_undefined) {
        refer(table, symbol, each->binding == STB_WEAK, visibility_from_elf(each->visibility), true);
        follow_references(table);
    } else if (symbol->state < SYMBOL_SHARED && symbol->visibility == VISIBILITY_DEFAULT) {
        symbol->is_weak |= symbol->state == SYMBOL_ABSENT && each->binding == STB_WEAK;
        symbol->state = SYMBOL_SHARED;
        symbol->definition = NULL;
        symbol->common_size = (uint32_t)MIN(each->size, UINT32_MAX);
    } else if (symbol->state == SYMBOL_COMMON) {
        symbol->common_size = MAX(symbol->common_size, (uint32_t)MIN(each->size, UINT32_MAX));
    }
}

/* A symbol with a version is also "name@version", and a reference to it is only that. */
static void enter_library(GlobalTable *table, LinkEntry entry)
{
    LinkerFile *file = entry.file;
    ARRAY_PUSH(table->arena, &table->files->linked, entry);
    bool is_new;
    const SharedLibrary *library = file->library;
    Bytes soname =
        library->soname.size ? library->soname : bytes_of(entry.searched_name ? entry.searched_name : file->path);
    bytes_map_put(table->arena, &table->sonames, soname, &is_new);
    if (!is_new)
        return;
    file->is_linked = true;
    Arena scratch = {0};
    for (size_t i = library->symbols.first_global; i < library->symbols.count; i++) {
        ElfSymbol symbol, *each = &symbol;
        if ((!table->has_versions && !names_have_hash(table->names, library->name_hashes[i])) ||
            !elf_symbols_get(&library->symbols, i, each, table->err))
            continue;
        if (!each->version.size || !(each->is_undefined || each->is_hidden_version))
            enter_dynamic_symbol(table, each, each->name);
        if (each->version.size && table->has_versions)
            enter_dynamic_symbol(table, each, arena_printf(&scratch, "%s@%s", each->name.data, each->version.data));
    }
    arena_free(&scratch);
}

void global_table_enter(GlobalTable *table, uint32_t number)
{
    LinkEntry entry = table->files->entries.items[number];
    if (entry.file->kind == FILE_SHARED)
        enter_library(table, entry);
    else if (entry.is_lazy)
        offer_member(table, number);
    else
        link_file(table, number);
    follow_references(table);
}
