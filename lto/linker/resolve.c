#include "lto/linker/resolve.h"

#include "lto/linker/exports.h"
#include "lto/summary/runtime_calls.h"
#include "support/sort.h"

#include <ctype.h>
#include <fnmatch.h>

typedef struct {
    GlobalTable table;
    const LinkerArguments *arguments;
    Arena scratch;
    bool exports_all, makes_program, all_are_visible;
} Linker;

static Bytes prefixed(Linker *linker, const char *prefix, Bytes name)
{
    return arena_printf(&linker->scratch, "%s%.*s", prefix, BYTES_ARG(name));
}

static void keep_if_defined(const Linker *linker, const char *name)
{
    GlobalSymbol *symbol = global_table_find(&linker->table, bytes_of(name));
    if (symbol && symbol->state == SYMBOL_DEFINED)
        symbol->is_needed_natively = true;
}

static void require(Linker *linker, GlobalSymbol *symbol)
{
    if (!symbol)
        return;
    symbol->is_needed_natively = true;
    global_table_extract(&linker->table, symbol);
}

/* --defsym=NAME=VALUE, where the value is a number, or a symbol with an optional offset. */
typedef struct {
    Bytes name, target; /* no target if the value is a number */
} Assignment;

static bool parse_assignment(const char *text, Assignment *out, Error *err)
{
    Bytes value = bytes_of(text);
    out->name = bytes_trim(bytes_split(&value, '='));
    value = bytes_trim(value);
    size_t size = 0;
    while (size < value.size && (isalnum((unsigned char)value.data[size]) || strchr("_.$", value.data[size])))
        size++;
    out->target = size && !char_is_digit(value.data[0]) ? bytes_first(value, size) : (Bytes){0};
    const char *offset = value.size ? value.data + size : "";
    return (out->name.size && size && !offset[strspn(offset, " +-0123456789")]) ||
           error_set(err, "--defsym=%s: only a number or a symbol with an offset is supported", text);
}

/* A shared library's symbols are entered only under names that are known by then. */
static void add_names_of_flags(Linker *linker, const Assignment *assignments)
{
    const LinkerArguments *arguments = linker->arguments;
    ARRAY_EACH (name, &arguments->wraps) {
        global_table_add(&linker->table, bytes_of(*name));
        global_table_add(&linker->table, prefixed(linker, "__wrap_", bytes_of(*name)));
        global_table_add(&linker->table, prefixed(linker, "__real_", bytes_of(*name)));
    }
    for (size_t i = 0; i < arguments->definitions.count; i++)
        global_table_add(&linker->table, assignments[i].target);
    ARRAY_EACH (file, &linker->table.files->all) {
        if ((*file)->kind != FILE_MODULE)
            continue;
        ARRAY_EACH (member, &(*file)->summary->section_members) {
            global_table_add(&linker->table, prefixed(linker, "__start_", member->section));
            global_table_add(&linker->table, prefixed(linker, "__stop_", member->section));
        }
    }
}

static void refer_by_flag(Linker *linker, Bytes name, bool keeps)
{
    GlobalSymbol *symbol = global_table_add(&linker->table, name);
    global_table_refer(&linker->table, symbol, false);
    symbol->is_referenced = true;
    symbol->is_needed_natively |= keeps;
}

static void require_glob(Linker *linker, const char *glob)
{
    ARRAY(GlobalSymbol *) matches = {0};
    ARRAY_EACH (entry, &linker->table.files->entries) {
        ARRAY_EACH (each, &entry->file->symbols) {
            GlobalSymbol *symbol = global_table_at(&linker->table, each->name_id);
            if (symbol->state != SYMBOL_ABSENT && fnmatch(glob, prefixed(linker, "", each->name).data, 0) == 0)
                ARRAY_PUSH(&linker->scratch, &matches, symbol);
        }
    }
    ARRAY_EACH (match, &matches)
        require(linker, *match);
}

/* Code generation may come to call these, and by then no more bitcode can join the link. lld goes by their names. */
static void extract_runtime_calls(Linker *linker)
{
    BytesArray names = {0};
    ARRAY_EACH (entry, &linker->table.files->entries)
        if (entry->file->kind == FILE_MODULE && !entry->file->is_linked)
            ARRAY_EACH (each, &entry->file->symbols)
                if (each->is_used && global_table_at(&linker->table, each->name_id)->definition == each &&
                    is_runtime_call(each->name))
                    ARRAY_PUSH(&linker->scratch, &names, each->name);
    sort_bytes(names.items, names.count);
    ARRAY_EACH (name, &names)
        global_table_extract(&linker->table, global_table_find(&linker->table, *name));
}

/* References to NAME will go to __wrap_NAME, and those to __real_NAME to NAME. */
static void wrap(Linker *linker, Bytes name)
{
    GlobalTable *table = &linker->table;
    GlobalSymbol *symbol = global_table_find(table, name);
    if (!symbol || symbol->is_redefined)
        return;
    GlobalSymbol *wrapper = global_table_add(table, prefixed(linker, "__wrap_", name));
    GlobalSymbol *real = global_table_add(table, prefixed(linker, "__real_", name));
    global_table_refer(table, wrapper, symbol->is_weak);
    if (real->state != SYMBOL_ABSENT)
        global_table_refer(table, symbol, symbol->is_weak);
    global_table_refer(table, real, false);
    symbol->is_redefined = real->is_redefined = true;
    symbol->is_needed_natively |= real->is_referenced || real->state == SYMBOL_DEFINED;
    wrapper->is_needed_natively |= symbol->is_referenced || symbol->state == SYMBOL_DEFINED;
}

static void define_by_linker(GlobalSymbol *symbol)
{
    symbol->state = SYMBOL_DEFINED;
    symbol->definition = NULL;
    symbol->is_needed_natively = true;
}

static void define_reserved_symbols(const Linker *linker, const char *names, uint8_t visibility)
{
    for (Bytes rest = bytes_of(names); rest.size;) {
        GlobalSymbol *symbol = global_table_find(&linker->table, bytes_split(&rest, ' '));
        if (!symbol || symbol_is_defined(symbol))
            continue;
        define_by_linker(symbol);
        symbol->visibility = visibility == VISIBILITY_DEFAULT ? symbol->visibility : visibility;
    }
}

/* The order of these steps decides the order of the members that they link. */
static void enter_everything(Linker *linker, const Assignment *assignments)
{
    const LinkerArguments *arguments = linker->arguments;
    GlobalTable *table = &linker->table;
    ARRAY_EACH (name, &arguments->undefined)
        refer_by_flag(linker, bytes_of(*name), false);
    for (uint32_t i = 0; i < table->files->entries.count; i++)
        global_table_enter(table, i);
    for (size_t i = 0; i < arguments->definitions.count; i++)
        if (assignments[i].target.size)
            refer_by_flag(linker, assignments[i].target, true);
    ARRAY_EACH (name, &arguments->undefined)
        keep_if_defined(linker, *name);
    require(linker, global_table_find(table, bytes_of(arguments->entry ? arguments->entry : "_start")));
    if (arguments->users != USERS_ARE_INPUTS)
        require(linker, global_table_find(table, BYTES("main")));
    ARRAY_EACH (glob, &arguments->undefined_globs)
        require_glob(linker, *glob);
    keep_if_defined(linker, arguments->init ? arguments->init : "_init");
    keep_if_defined(linker, arguments->fini ? arguments->fini : "_fini");
    extract_runtime_calls(linker);
    ARRAY_EACH (name, &arguments->wraps)
        wrap(linker, bytes_of(*name));
    for (size_t i = 0; i < arguments->definitions.count; i++) {
        GlobalSymbol *symbol = global_table_add(table, assignments[i].name);
        define_by_linker(symbol);
        symbol->is_redefined = symbol->is_absolute = true;
    }
    define_reserved_symbols(linker, "_GLOBAL_OFFSET_TABLE_ __ehdr_start __executable_start __dso_handle",
                            VISIBILITY_HIDDEN);
    define_reserved_symbols(linker, "__bss_start end _end etext _etext edata _edata", VISIBILITY_DEFAULT);
}

static bool export_by_name(Linker *linker, const StringArray *names, Error *err)
{
    ARRAY_EACH (name, names) {
        GlobalSymbol *symbol = global_table_find(&linker->table, bytes_of(*name));
        require(linker, symbol);
        if (!symbol || !symbol_is_defined(symbol))
            return error_set(err, "cannot export '%s': no input defines it", *name);
    }
    return true;
}

static bool is_dynamic(const Linker *linker, const GlobalSymbol *symbol)
{
    return symbol->is_exported || (linker->exports_all && (symbol->is_needed_natively || !symbol->can_be_omitted));
}

static uint8_t verdict(const Linker *linker, const LinkSymbol *each)
{
    const GlobalSymbol *symbol = global_table_at(&linker->table, each->name_id);
    bool prevails = symbol->definition == each;
    bool is_global = symbol->visibility != VISIBILITY_HIDDEN && !symbol->is_local;
    bool is_visible = symbol->is_needed_natively ||
                      (prevails && (linker->all_are_visible || (is_global && is_dynamic(linker, symbol))));
    bool is_final = symbol->state == SYMBOL_DEFINED && !symbol->is_absolute &&
                    (linker->makes_program || symbol->visibility != VISIBILITY_DEFAULT);
    return (uint8_t)((prevails ? RESOLVED_PREVAILING : 0) | (is_visible ? RESOLVED_VISIBLE : 0) |
                     (is_final ? RESOLVED_FINAL : 0) | (symbol->is_redefined ? RESOLVED_REDEFINED : 0));
}

static void keep_reference(const Linker *linker, Bytes name, uint8_t visibility)
{
    ARRAY_PUSH(linker->table.arena, &linker->table.files->kept_references,
               (LinkSymbol){.name = name, .visibility = visibility});
}

/* Whether a reference counts even in dead code: it makes the linker define and export a symbol, or it keeps a shared
 * library's definition away. */
static bool reference_must_stay(const Linker *linker, const LinkSymbol *each, const GlobalSymbol *symbol)
{
    if (symbol->state == SYMBOL_DEFINED)
        return linker->exports_all && !symbol->definition && !symbol->is_redefined;
    if (symbol->state != SYMBOL_UNDEFINED || symbol->definition)
        return false;
    return (symbol->is_exported && symbol->is_needed_natively && each->visibility != VISIBILITY_DEFAULT) ||
           (linker->exports_all && bytes_starts_with_any(each->name, "__start_ __stop_"));
}

static void judge_module(Linker *linker, const ModuleSummary *module)
{
    ARRAY_EACH (each, &module->symbols) {
        each->resolution = verdict(linker, each);
        GlobalSymbol *symbol = global_table_at(&linker->table, each->name_id);
        if (each->is_undefined && reference_must_stay(linker, each, symbol))
            keep_reference(linker, each->name, symbol->visibility);
        /* lld sets a symbol aside once it has handed over the definition, so later modules do not see it as final. */
        if (each->resolution & RESOLVED_PREVAILING)
            symbol->state = SYMBOL_UNDEFINED;
    }
    ARRAY_EACH (member, &module->section_members)
        if (global_table_find(&linker->table, prefixed(linker, "__start_", member->section)) ||
            global_table_find(&linker->table, prefixed(linker, "__stop_", member->section)))
            module->symbols.items[member->symbol].resolution |= RESOLVED_VISIBLE;
}

/* The mention that restricts a symbol may not survive optimisation, and a module leaves its archive's name behind. */
static void keep_restrictions(const Linker *linker)
{
    const GlobalTable *table = &linker->table;
    ARRAY_EACH (symbol, &table->symbols) {
        uint8_t visibility = symbol->is_excluded ? VISIBILITY_HIDDEN : symbol->visibility;
        if (visibility == VISIBILITY_DEFAULT || !symbol_is_defined(symbol) || !symbol->definition)
            continue;
        if (visibility != symbol->definition->visibility &&
            (linker->exports_all || symbol->is_exported || symbol->is_excluded))
            keep_reference(linker, symbol->definition->name, visibility);
    }
}

static void judge_modules(Linker *linker)
{
    const GlobalSymbol *main = global_table_find(&linker->table, BYTES("main"));
    SymbolUsers users = linker->arguments->users;
    linker->makes_program = users == USERS_ARE_INPUTS ? !linker->arguments->is_shared : main && symbol_is_defined(main);
    linker->all_are_visible = users == USERS_ARE_UNKNOWN || (users == USERS_ARE_NAMED && !linker->makes_program);
    ARRAY_EACH (entry, &linker->table.files->linked)
        if (entry->file->kind == FILE_MODULE && !entry->is_outside)
            judge_module(linker, entry->file->summary);
}

bool linker_resolve(LinkerFiles *files, const LinkerArguments *arguments, const StringArray *exported, NameTable *names,
                    Arena *arena, Error *err)
{
    Linker linker = {.arguments = arguments, .exports_all = arguments->is_shared || arguments->export_dynamic};
    linker.table = (GlobalTable){files, names, arena, .allows_duplicates = arguments->allows_duplicates, .err = err};
    Assignment *assignments = ARENA_ARRAY(&linker.scratch, Assignment, arguments->definitions.count);
    bool ok = true;
    for (size_t i = 0; ok && i < arguments->definitions.count; i++)
        ok = parse_assignment(arguments->definitions.items[i], &assignments[i], err);
    if (ok) {
        global_table_start(&linker.table);
        add_names_of_flags(&linker, assignments);
        enter_everything(&linker, assignments);
        ok = export_by_name(&linker, exported, err) && !linker.table.failed &&
             exports_apply(&linker.table, arguments, err);
    }
    if (ok) {
        keep_restrictions(&linker);
        judge_modules(&linker);
    }
    global_table_free(&linker.table);
    arena_free(&linker.scratch);
    return ok;
}
