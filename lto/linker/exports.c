#include "lto/linker/exports.h"

#include "lto/linker/script.h"
#include "lto/linker/search.h"
#include "support/demangle.h"
#include "support/sort.h"

#include <fnmatch.h>

static bool archive_is_excluded(const LinkerArguments *arguments, const LinkerFile *archive)
{
    ARRAY_EACH (list, &arguments->excluded_archives) {
        Bytes rest = bytes_of(*list);
        while (rest.size) {
            Bytes name = bytes_first(rest, strcspn(rest.data, ",:"));
            if (bytes_equal(name, BYTES("ALL")) || bytes_equal(name, path_base_name(bytes_of(archive->path))))
                return true;
            rest = bytes_after(rest, name.size + 1);
        }
    }
    return false;
}

static void exclude_archives(const GlobalTable *table, const LinkerArguments *arguments)
{
    ARRAY_EACH (entry, &table->files->linked) {
        if (!entry->file->archive || !archive_is_excluded(arguments, entry->file->archive))
            continue;
        ARRAY_EACH (each, &entry->file->symbols) {
            GlobalSymbol *symbol = global_table_at(table, each->name_id);
            if (symbol->definition != each)
                continue;
            symbol->is_local = symbol->is_excluded = true;
            symbol->is_exported = false;
        }
    }
}

/* Patterns in the order in which they get to decide. */
typedef struct {
    SymbolPatterns patterns;
    size_t exact_count; /* these come first */
    BytesMap exact[2];  /* by `is_demangled` and text, the first such pattern: index + 1 */
    uint32_t *next;     /* with the same text: index + 1 */
    bool *is_matched, demangles;
    Arena arena;
} PatternSet;

/* Exact names go by the order of the versions, and globs by the reverse, with "*" last. Within a version, global goes
 * before local. */
static uint64_t precedence(const SymbolPattern *pattern)
{
    uint64_t kind = !pattern->is_glob ? 0 : strcmp(pattern->text, "*") != 0 ? 1 : 2;
    return kind << 33 | (uint64_t)(pattern->is_glob ? ~pattern->group : pattern->group) << 1 | pattern->is_local;
}

static bool goes_before(const SymbolPattern *a, const SymbolPattern *b)
{
    return precedence(a) < precedence(b);
}

DEFINE_STABLE_SORT(sort_patterns, SymbolPattern, goes_before)

static bool index_patterns(PatternSet *set, Error *err)
{
    sort_patterns(set->patterns.items, set->patterns.count);
    set->next = ARENA_ZEROED(&set->arena, uint32_t, set->patterns.count);
    set->is_matched = ARENA_ZEROED(&set->arena, bool, set->patterns.count);
    for (size_t i = set->patterns.count; i-- > 0;) {
        const SymbolPattern *pattern = &set->patterns.items[i];
        /* LLVM's demangler and libiberty spell these differently. */
        if (pattern->is_demangled && (strpbrk(pattern->text, "'{") || strstr(pattern->text, "decltype")))
            return error_set(err, "the C++ pattern '%s' is not supported", pattern->text);
        set->demangles |= pattern->is_demangled;
        if (pattern->is_glob)
            continue;
        MapValue *first = bytes_map_put(&set->arena, &set->exact[pattern->is_demangled], bytes_of(pattern->text), NULL);
        set->next[i] = (uint32_t)first->number;
        first->number = i + 1;
        set->exact_count++;
    }
    return true;
}

typedef struct {
    Bytes spellings[2]; /* without the version, by `is_demangled`; each is followed by a NUL */
    Bytes version;      /* of "name@version", which only that version's patterns see */
    bool is_default_version;
} SymbolName;

static SymbolName spell_symbol(const PatternSet *set, const GlobalSymbol *symbol, Arena *scratch)
{
    Bytes rest = symbol->definition->name;
    SymbolName name = {{arena_bytes(scratch, bytes_split(&rest, '@'))}};
    name.is_default_version = symbol->has_version && (!rest.size || rest.data[0] == '@');
    name.version = name.is_default_version ? (Bytes){0} : rest;
    name.spellings[1] = set->demangles ? demangle_as_linker(name.spellings[0], scratch) : name.spellings[0];
    return name;
}

/* A dynamic list has no versions: it finds a default version by the exact name, and another as "name@version". */
static SymbolName spell_for_dynamic_list(const PatternSet *list, SymbolName name, Arena *scratch)
{
    name.is_default_version &= !bytes_map_find(&list->exact[0], name.spellings[0]);
    for (size_t i = 0; name.version.size && i < COUNT_OF(name.spellings); i++)
        name.spellings[i] = arena_printf(scratch, "%s@%.*s", name.spellings[i].data, BYTES_ARG(name.version));
    name.version = (Bytes){0};
    return name;
}

static bool is_in_reach(const SymbolPattern *pattern, const SymbolName *name)
{
    return !name->version.size || bytes_equal(name->version, pattern->version);
}

/* The pattern that decides, or NULL. A version in a name goes before any pattern but an exact local one. */
static const SymbolPattern *match_symbol(PatternSet *set, const SymbolName *name)
{
    const SymbolPattern *patterns = set->patterns.items, *best = NULL;
    for (size_t demangled = 0; demangled < 2; demangled++) {
        const MapValue *first = bytes_map_find(&set->exact[demangled], name->spellings[demangled]);
        for (uint32_t at = first ? (uint32_t)first->number : 0; at; at = set->next[at - 1]) {
            const SymbolPattern *pattern = &patterns[at - 1];
            if (!is_in_reach(pattern, name))
                continue;
            set->is_matched[at - 1] = true;
            if ((pattern->is_local || !name->is_default_version) && (!best || pattern < best))
                best = pattern;
        }
    }
    for (size_t i = set->exact_count; !best && !name->is_default_version && i < set->patterns.count; i++)
        if (is_in_reach(&patterns[i], name) &&
            fnmatch(patterns[i].text, name->spellings[patterns[i].is_demangled].data, 0) == 0)
            best = &patterns[i];
    return best;
}

typedef bool ScriptReader(Bytes text, Arena *arena, SymbolPatterns *out, Error *err);

static bool read_scripts(PatternSet *set, const LinkerArguments *arguments, const StringArray *names,
                         ScriptReader *read, Error *err)
{
    ARRAY_EACH (name, names) {
        Input input;
        if (!input_open(&input, search_script(arguments, *name, &set->arena), err))
            return false;
        bool ok = read(input.contents, &set->arena, &set->patterns, err);
        input_close(&input);
        if (!ok)
            return error_prefix(err, "%s", *name);
    }
    return index_patterns(set, err);
}

static void apply_patterns(const GlobalTable *table, PatternSet *versions, PatternSet *exported)
{
    Arena scratch = {0};
    ARRAY_EACH (symbol, &table->symbols) {
        if (!symbol->definition)
            continue;
        arena_reset(&scratch);
        SymbolName name = spell_symbol(versions->demangles ? versions : exported, symbol, &scratch);
        /* The native link applies the patterns again, so a symbol that we cannot read only has to get that far. Yet
         * no version script exports an inline function of which each user has a copy. */
        bool is_read = name.spellings[1].size;
        if (!is_read && (exported->demangles || symbol->is_excluded)) {
            symbol->is_exported = true;
            continue;
        }
        name.spellings[1] = is_read ? name.spellings[1] : name.spellings[0];
        const SymbolPattern *version = match_symbol(versions, &name);
        if (version && is_read) {
            symbol->is_local = version->is_local;
            symbol->is_excluded = false;
        }
        name = spell_for_dynamic_list(exported, name, &scratch);
        symbol->is_exported |= match_symbol(exported, &name) != NULL;
    }
    arena_free(&scratch);
}

/* The native link cannot check this: by then the back ends have removed the local symbols. */
static bool check_versions_are_defined(const GlobalTable *table, const PatternSet *versions, Error *err)
{
    for (size_t i = 0; i < versions->exact_count; i++) {
        const char *name = versions->patterns.items[i].text;
        const GlobalSymbol *symbol = global_table_find(table, bytes_of(name));
        if (!versions->is_matched[i] && !(symbol && symbol_is_defined(symbol)))
            return error_set(err, "the version script names '%s', which is not defined", name);
    }
    return true;
}

bool exports_apply(GlobalTable *table, const LinkerArguments *arguments, Error *err)
{
    exclude_archives(table, arguments);
    PatternSet versions = {0}, exported = {0};
    ARRAY_EACH (glob, &arguments->exported_globs)
        ARRAY_PUSH(&exported.arena, &exported.patterns, symbol_pattern_of(*glob));
    bool ok = read_scripts(&versions, arguments, &arguments->version_scripts, script_read_versions, err) &&
              read_scripts(&exported, arguments, &arguments->dynamic_lists, script_read_dynamic_list, err);
    if (ok && versions.patterns.count + exported.patterns.count)
        apply_patterns(table, &versions, &exported);
    ok = ok && (arguments->allows_undefined_versions || check_versions_are_defined(table, &versions, err));
    arena_free(&versions.arena);
    arena_free(&exported.arena);
    return ok;
}
