#include "pgo/remap/remapper.h"

#include "pgo/remap/mangling.h"
#include "support/input.h"
#include "support/lines.h"
#include "support/memory.h"

struct NameRemapper {
    Arena arena;
    IntMap replacements; /* from one key to another, which is never replaced itself */
    IntMap names;        /* from a key to the Bytes of the first name that was added with it */
};

/* What the rules so far have mentioned: replacing any of it now would change their meaning. */
typedef struct {
    NameRemapper *remapper;
    IntMap mentioned;
    U64Array parts;
} RuleReader;

static Bytes next_word(Bytes *line)
{
    *line = bytes_trim(*line);
    size_t size = 0;
    while (size < line->size && line->data[size] != ' ' && line->data[size] != '\t')
        size++;
    Bytes word = bytes_first(*line, size);
    *line = bytes_after(*line, size);
    return word;
}

static MangledKey read_fragment(RuleReader *reader, FragmentKind kind, Bytes fragment, bool *is_new)
{
    reader->parts.count = 0;
    MangledKey key = mangling_fragment_key(&reader->remapper->replacements, kind, fragment, &reader->parts);
    *is_new = !int_map_find(&reader->mentioned, key);
    ARRAY_EACH (part, &reader->parts)
        int_set_add(NULL, &reader->mentioned, *part);
    return key;
}

static bool add_equivalence(RuleReader *reader, FragmentKind kind, Bytes kind_name, const Bytes fragments[2],
                            Error *err)
{
    MangledKey keys[2];
    bool is_new[2];
    for (size_t i = 0; i < 2; i++)
        if (!(keys[i] = read_fragment(reader, kind, fragments[i], &is_new[i])))
            return error_set(err, "'%.*s' is not a mangled %.*s", BYTES_ARG(fragments[i]), BYTES_ARG(kind_name));
    if (keys[0] == keys[1])
        return true;
    ARRAY_EACH (part, &reader->parts)
        is_new[0] &= *part != keys[0];
    if (!is_new[0] && !is_new[1])
        return error_set(err, "earlier rules use both '%.*s' and '%.*s'; move this rule above them",
                         BYTES_ARG(fragments[0]), BYTES_ARG(fragments[1]));
    size_t from = is_new[0] ? 0 : 1;
    int_map_put(&reader->remapper->arena, &reader->remapper->replacements, keys[from], NULL)->number = keys[1 - from];
    return true;
}

static bool read_rule(RuleReader *reader, Bytes line, Error *err)
{
    static const char *const kinds[] = {
        [FRAGMENT_NAME] = "name", [FRAGMENT_TYPE] = "type", [FRAGMENT_ENCODING] = "encoding"};
    Bytes rest = line, kind = next_word(&rest), fragments[2];
    if (!kind.size || kind.data[0] == '#')
        return true;
    fragments[0] = next_word(&rest);
    fragments[1] = next_word(&rest);
    if (!fragments[1].size || rest.size)
        return error_set(err, "expected 'kind mangling mangling', found '%.*s'", BYTES_ARG(line));
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (bytes_equal(kind, bytes_of(kinds[i])))
            return add_equivalence(reader, (FragmentKind)i, kind, fragments, err);
    return error_set(err, "expected 'name', 'type' or 'encoding', found '%.*s'", BYTES_ARG(kind));
}

NameRemapper *remapper_parse(Bytes rules, const char *path, Error *err)
{
    RuleReader reader = {.remapper = checked_calloc(1, sizeof(NameRemapper))};
    LineReader lines;
    bool ok = lines_open(&lines, rules, err) || error_prefix(err, "%s", path);
    for (Bytes line; ok && lines_next(&lines, &line);)
        ok = read_rule(&reader, line, err) || error_prefix(err, "%s:%zu", path, lines.number);
    free(reader.mentioned.entries);
    free(reader.parts.items);
    if (ok)
        return reader.remapper;
    remapper_free(reader.remapper);
    return NULL;
}

NameRemapper *remapper_open(const char *path, Error *err)
{
    Input input;
    if (!input_open(&input, path, err))
        return NULL;
    NameRemapper *remapper = remapper_parse(input.contents, input_display_name(path), err);
    input_close(&input);
    return remapper;
}

void remapper_free(NameRemapper *remapper)
{
    if (remapper)
        arena_free(&remapper->arena);
    free(remapper);
}

void remapper_add(NameRemapper *remapper, Bytes name)
{
    MangledKey key = mangling_symbol_key(&remapper->replacements, name);
    if (!key)
        return;
    MapValue *slot = int_map_put(&remapper->arena, &remapper->names, key, NULL);
    if (!slot->pointer)
        slot->pointer = ARENA_COPY(&remapper->arena, Bytes, &name, 1);
}

bool remapper_find(const NameRemapper *remapper, Bytes symbol, Bytes *name)
{
    const MapValue *slot = int_map_find(&remapper->names, mangling_symbol_key(&remapper->replacements, symbol));
    if (slot)
        *name = *(const Bytes *)slot->pointer;
    return slot;
}

void remapper_clear(NameRemapper *remapper)
{
    remapper->names = (IntMap){0};
}
