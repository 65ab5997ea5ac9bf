#include "pgo/remap/grammar.h"

#include "support/memory.h"

enum { MANGLING_DEPTH_LIMIT = 512 };

MangledKey mangling_fail(Mangling *m)
{
    m->failed = true;
    m->rest.size = 0;
    return 0;
}

void mangling_expect(Mangling *m, const char *text)
{
    if (!mangling_accept(m, text))
        mangling_fail(m);
}

MangledKey mangling_node(Mangling *m, char kind, MangledKey first, MangledKey second)
{
    MangledKey key = hash_mix(hash_mix(hash_mix(0, (uint64_t)kind), first), second) | 1;
    const MapValue *replacement = int_map_find(m->replacements, key);
    if (replacement)
        key = replacement->number;
    if (m->parts)
        ARRAY_PUSH(NULL, m->parts, key);
    return key;
}

MangledKey mangling_remember(Mangling *m, MangledKey key)
{
    ARRAY_PUSH(NULL, &m->substitutions, key);
    return key;
}

MangledKey mangling_take(Mangling *m, size_t count)
{
    if (count > m->rest.size)
        return mangling_fail(m);
    MangledKey key = hash_bytes(bytes_first(m->rest, count));
    m->rest = bytes_after(m->rest, count);
    return key;
}

MangledKey mangling_take_while(Mangling *m, const char *choices)
{
    size_t count = 0;
    while (mangling_sees(m, count, choices))
        count++;
    return count ? mangling_take(m, count) : 0;
}

MangledKey mangling_number(Mangling *m)
{
    return mangling_take_while(m, "n0123456789");
}

MangledKey mangling_descend(Mangling *m, Production *production)
{
    if (m->depth == MANGLING_DEPTH_LIMIT || !m->rest.size)
        return mangling_fail(m);
    m->depth++;
    MangledKey key = production(m);
    m->depth--;
    return key;
}

MangledKey mangling_list(Mangling *m, Production *item, const char *terminator)
{
    MangledKey key = 0;
    while (!m->failed && !mangling_accept(m, terminator))
        key = hash_mix(hash_mix(key, ','), mangling_descend(m, item));
    return key;
}

static MangledKey finish(Mangling *m, MangledKey key)
{
    free(m->substitutions.items);
    return m->failed || m->rest.size ? 0 : key;
}

MangledKey mangling_symbol_key(const IntMap *replacements, Bytes symbol)
{
    Mangling m = {.rest = symbol, .replacements = replacements};
    /* A C function is like an identifier, so that "encoding 6memcpy 7memmove" reaches it. */
    if (!mangling_accept(&m, "_Z") && !mangling_accept(&m, "__Z"))
        return mangling_node(&m, 'n', hash_bytes(symbol), 0);
    MangledKey key = mangled_encoding(&m);
    if (mangling_peek(&m, 0) == '.')
        key = mangling_node(&m, '.', key, mangling_take(&m, m.rest.size));
    return finish(&m, key);
}

MangledKey mangling_base_name_key(Bytes symbol)
{
    const IntMap no_replacements = {0};
    Mangling m = {.rest = symbol, .replacements = &no_replacements};
    if (!mangling_accept(&m, "_Z") || mangling_sees(&m, 0, "GT"))
        return 0;
    mangled_encoding(&m);
    return finish(&m, m.base_name);
}

MangledKey mangling_fragment_key(const IntMap *replacements, FragmentKind kind, Bytes fragment, U64Array *parts)
{
    Mangling m = {.rest = fragment, .replacements = replacements, .parts = parts};
    if (kind == FRAGMENT_ENCODING)
        return finish(&m, mangled_encoding(&m));
    /* A name may also be the std namespace, or an abbreviation such as Sa. */
    if (kind == FRAGMENT_NAME && bytes_equal(fragment, BYTES("St")))
        return finish(&m, mangled_substitution(&m));
    bool is_type = kind == FRAGMENT_TYPE || mangling_peek(&m, 0) == 'S';
    return finish(&m, is_type ? mangled_type(&m) : mangled_name(&m));
}
