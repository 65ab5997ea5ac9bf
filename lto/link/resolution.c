#include "lto/link/resolution.h"

#include "support/memory.h"
#include "support/parallel.h"

/* In the order of the ResolutionFlag bits. */
static const char FLAG_LETTERS[] = "plxr";

typedef struct {
    Bytes symbol;
    uint8_t flags;
    uint32_t next; /* for the same file: index + 1, or 0 */
} Entry;

typedef struct {
    uint32_t first_entry; /* index + 1, or 0 */
    const LinkSymbol *unresolved;
    const Entry *surplus;
} FileEntries;

typedef struct {
    LinkIndex *index;
    Entry *entries;
    FileEntries *files;
} Matching;

/* Where the name of an input ends in `text`, or else its first comma. */
static const char *end_of_file_name(const BytesMap *files, const char *text)
{
    for (const char *comma = strchr(text, ','); comma; comma = strchr(comma + 1, ','))
        if (bytes_map_find(files, bytes_between(text, comma)))
            return comma;
    return strchr(text, ',');
}

/* The flags start after the last comma. Both the file and the symbol may hold commas. */
static bool split_entry(const BytesMap *files, const char *text, Bytes *file, Entry *entry, Error *err)
{
    const char *first = end_of_file_name(files, text), *last = strrchr(text, ',');
    if (!first || !first[1])
        return error_set(err, "invalid resolution '%s': expected FILE,SYMBOL,FLAGS", text);
    *file = bytes_between(text, first);
    *entry = (Entry){.symbol = first == last ? bytes_of(first + 1) : bytes_between(first + 1, last)};
    for (const char *letter = first == last ? "" : last + 1; *letter; letter++) {
        const char *known = strchr(FLAG_LETTERS, *letter);
        if (!known)
            return error_set(err, "invalid character '%c' in resolution '%s': the flags are p, l, x and r", *letter,
                             text);
        entry->flags |= (uint8_t)(1U << (known - FLAG_LETTERS));
    }
    return true;
}

static bool group_by_file(Matching *m, const StringArray *texts, Arena *scratch, Error *err)
{
    BytesMap files = {0};
    for (uint32_t i = 0; i < m->index->module_count; i++)
        bytes_map_put(scratch, &files, m->index->modules[i].summary.path, NULL)->pointer = &m->files[i];
    for (size_t i = texts->count; i-- > 0;) {
        Bytes path = {0};
        if (!split_entry(&files, texts->items[i], &path, &m->entries[i], err))
            return false;
        FileEntries *file = bytes_map_get(&files, path);
        if (!file)
            return error_set(err, "unused symbol resolution for %.*s,%.*s: that file is not an input", BYTES_ARG(path),
                             BYTES_ARG(m->entries[i].symbol));
        m->entries[i].next = file->first_entry;
        file->first_entry = (uint32_t)i + 1;
    }
    return true;
}

/* A name can have two symbols, one of them from assembly. They take its entries in order. */
static void match_file(void *context, size_t number, uint32_t worker)
{
    const Matching *m = context;
    FileEntries *file = &m->files[number];
    const ModuleSummary *module = &m->index->modules[number].summary;
    Arena *arena = &m->index->arenas[worker];
    ArenaMark mark = arena_mark(arena);
    BytesMap waiting = {0}; /* by name, the first symbol without a resolution: index + 1 */
    bytes_map_reserve(arena, &waiting, module->symbols.count);
    uint32_t *namesake = ARENA_ARRAY(arena, uint32_t, module->symbols.count);
    for (size_t i = module->symbols.count; i-- > 0;) {
        MapValue *slot = bytes_map_put(arena, &waiting, module->symbols.items[i].name, NULL);
        namesake[i] = (uint32_t)slot->number;
        slot->number = i + 1;
    }
    bool *resolved = ARENA_ZEROED(arena, bool, module->symbols.count);
    for (uint32_t at = file->first_entry; at; at = m->entries[at - 1].next) {
        const Entry *entry = &m->entries[at - 1];
        MapValue *slot = bytes_map_find(&waiting, entry->symbol);
        if (!slot || !slot->number) {
            file->surplus = file->surplus ? file->surplus : entry;
            continue;
        }
        module->symbols.items[slot->number - 1].resolution = entry->flags;
        resolved[slot->number - 1] = true;
        slot->number = namesake[slot->number - 1];
    }
    for (size_t i = 0; i < module->symbols.count && !file->unresolved; i++)
        if (!resolved[i])
            file->unresolved = &module->symbols.items[i];
    arena_rewind(arena, mark);
}

static bool report_mismatch(const Matching *m, Error *err)
{
    for (uint32_t i = 0; i < m->index->module_count; i++) {
        const char *path = m->index->modules[i].summary.path.data;
        if (m->files[i].unresolved)
            return error_set(err, "missing symbol resolution for %s,%.*s", path,
                             BYTES_ARG(m->files[i].unresolved->name));
        if (m->files[i].surplus)
            return error_set(err, "unused symbol resolution for %s,%.*s", path, BYTES_ARG(m->files[i].surplus->symbol));
    }
    return true;
}

bool resolution_parse(LinkIndex *index, const StringArray *entries, Error *err)
{
    Arena scratch = {0};
    Matching m = {index, ARENA_ARRAY(&scratch, Entry, entries->count),
                  ARENA_ZEROED(&scratch, FileEntries, index->module_count)};
    bool ok = group_by_file(&m, entries, &scratch, err);
    if (ok) {
        parallel_for(index->module_count, index->workers, match_file, &m);
        ok = report_mismatch(&m, err);
    }
    arena_free(&scratch);
    return ok;
}

/* What all the modules together say about one name. */
typedef struct {
    uint32_t entity;       /* of the prevailing symbol, or else of the first that has one */
    uint32_t first_module; /* that mentions it, or NO_MODULE */
    uint32_t definer;      /* the module whose definition prevails */
    bool prevails, shared, visible;
} LinkedName;

static bool merge_symbol(const LinkIndex *index, LinkedName *name, uint32_t module, const LinkSymbol *symbol,
                         Error *err)
{
    uint32_t entity = symbol->value == NO_VALUE ? NO_VALUE : index->modules[module].entity_of[symbol->value];
    bool prevails = symbol->resolution & RESOLVED_PREVAILING;
    name->first_module = MIN(name->first_module, module);
    if (prevails && !symbol->is_undefined) {
        if (name->definer != NO_MODULE)
            return error_set(err, "duplicate symbol '%.*s': it prevails in both %s and %s", BYTES_ARG(symbol->name),
                             index->modules[name->definer].summary.path.data, index->modules[module].summary.path.data);
        name->definer = module;
    }
    if (prevails || (!name->prevails && name->entity == NO_VALUE))
        name->entity = entity;
    name->prevails |= prevails;
    /* Summaries do not connect assembly with IR, nor two spellings of one symbol. */
    name->visible |= name->entity != entity || symbol->is_used || (symbol->resolution & RESOLVED_VISIBLE);
    name->shared |= name->visible || name->first_module != module || (symbol->resolution & RESOLVED_REDEFINED);
    if (prevails && entity != NO_VALUE)
        index->entities.items[entity].prevailing_module = module;
    return true;
}

/* `resolutions` is zero for every entity before and after. */
static void adjust_definitions(const LinkModule *module, uint8_t *resolutions)
{
    ARRAY_EACH (symbol, &module->summary.symbols)
        if (symbol->value != NO_VALUE)
            resolutions[module->entity_of[symbol->value]] |= symbol->resolution;
    ARRAY_EACH (definition, &module->summary.definitions) {
        unsigned resolution = resolutions[definition->value];
        definition->dso_local |= (resolution & RESOLVED_FINAL) != 0;
        /* Weak linkage stops optimisations from looking at a body that the linker will replace. */
        if ((resolution & RESOLVED_PREVAILING) && (resolution & RESOLVED_REDEFINED))
            definition->linkage = LINKAGE_WEAK;
    }
    for (size_t i = 0; i < module->summary.values.count; i++)
        resolutions[module->entity_of[i]] = 0;
}

bool resolution_apply(LinkIndex *index, Error *err)
{
    Arena scratch = {0};
    ARRAY(LinkedName) names = {0};
    ARRAY_RESERVE(&scratch, &names, names_count(&index->names));
    while (names.count < names_count(&index->names))
        names.items[names.count++] = (LinkedName){.entity = NO_VALUE, .first_module = NO_MODULE, .definer = NO_MODULE};
    uint8_t *resolutions = ARENA_ZEROED(&scratch, uint8_t, index->entities.count);
    bool ok = true;
    for (uint32_t module = 0; module < index->module_count; module++) {
        const ModuleSummary *summary = &index->modules[module].summary;
        ARRAY_EACH (symbol, &summary->symbols)
            ok = ok && merge_symbol(index, &names.items[symbol->name_id], module, symbol, err);
        ARRAY_EACH (word, &summary->assembly_words) {
            uint32_t id = names_find(&index->names, *word);
            if (id != NO_NAME)
                names.items[id].visible = names.items[id].shared = true;
        }
        adjust_definitions(&index->modules[module], resolutions);
    }
    ARRAY_EACH (name, &names) {
        if (name->entity == NO_VALUE)
            continue;
        Entity *entity = &index->entities.items[name->entity];
        entity->prevails_elsewhere = !name->prevails;
        entity->preserved |= name->prevails && name->visible;
        entity->shared |= name->prevails && name->shared;
    }
    arena_free(&scratch);
    return ok;
}

static void write_resolutions(const LinkIndex *index, Buffer *out)
{
    for (const LinkModule *module = index->modules; module < index->modules + index->module_count; module++) {
        buffer_printf(out, "%s\n", module->summary.name.data);
        ARRAY_EACH (symbol, &module->summary.symbols) {
            buffer_printf(out, "-r=%s,%.*s,", module->summary.name.data, BYTES_ARG(symbol->name));
            for (unsigned bit = 0; FLAG_LETTERS[bit]; bit++)
                if (symbol->resolution >> bit & 1)
                    buffer_char(out, FLAG_LETTERS[bit]);
            buffer_char(out, '\n');
        }
    }
}

bool resolution_save(const LinkIndex *index, const char *output, OutputSet *outputs, Error *err)
{
    Buffer text = {0};
    write_resolutions(index, &text);
    char *path = checked_asprintf("%s.resolution.txt", output);
    bool ok = output_set_write(outputs, path, buffer_view(&text), err);
    free(path);
    buffer_free(&text);
    return ok;
}

static Bytes take_line(Bytes *text)
{
    Bytes line = bytes_split(text, '\n');
    return bytes_first(line, line.size - bytes_ends_with(line, BYTES("\r")));
}

/* A response file that someone wrote may have several flags on a line. */
static bool has_another_flag(Bytes line)
{
    return memchr(line.data, ' ', line.size) && bytes_contains(line, BYTES(" -"));
}

bool resolution_file_matches(Bytes text)
{
    Bytes input = {0};
    bool has_entries = false;
    while (text.size) {
        Bytes line = take_line(&text);
        if (!bytes_consume(&line, BYTES("-r=")))
            input = line;
        else if (input.size && bytes_consume(&line, input) && bytes_starts_with(line, BYTES(",")) &&
                 !has_another_flag(line))
            has_entries = true;
        else
            return false;
        if (input.size && strchr("-@", input.data[0]))
            return false;
    }
    return has_entries;
}

void resolution_file_split(Bytes text, Arena *arena, StringArray *inputs, StringArray *entries)
{
    for (Bytes rest = arena_bytes(arena, text); rest.size;) {
        Bytes line = take_line(&rest);
        ((char *)line.data)[line.size] = '\0';
        if (bytes_consume(&line, BYTES("-r=")))
            ARRAY_PUSH(arena, entries, line.data);
        else if (line.size)
            ARRAY_PUSH(arena, inputs, line.data);
    }
}
