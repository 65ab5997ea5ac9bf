#include "pgo/sample/name.h"

void sample_names_free(SampleNames *names)
{
    arena_free(&names->arena);
    *names = (SampleNames){0};
}

static SampleName *new_name(SampleNames *names, Bytes text, uint64_t guid)
{
    SampleName *name = ARENA_ARRAY(&names->arena, SampleName, 1);
    *name = (SampleName){text, guid, names->count++};
    return name;
}

const SampleName *sample_names_intern(SampleNames *names, Bytes text)
{
    SampleName *name = bytes_map_get(&names->by_text, text);
    if (!name) {
        name = new_name(names, arena_bytes(&names->arena, text), 0);
        bytes_map_put(&names->arena, &names->by_text, name->text, NULL)->pointer = name;
    }
    return name;
}

const SampleName *sample_names_intern_guid(SampleNames *names, uint64_t guid)
{
    MapValue *slot = int_map_put(&names->arena, &names->by_guid, guid, NULL);
    if (!slot->pointer)
        slot->pointer = new_name(names, (Bytes){0}, guid);
    return slot->pointer;
}

uint64_t sample_name_guid(const SampleName *name)
{
    uint64_t guid = __atomic_load_n(&name->guid, __ATOMIC_RELAXED);
    if (!guid && !sample_name_is_hashed(name)) {
        guid = hash_md5(name->text);
        __atomic_store_n(&((SampleName *)name)->guid, guid, __ATOMIC_RELAXED);
    }
    return guid;
}

int sample_name_compare(const SampleName *a, const SampleName *b)
{
    if (a == b)
        return 0;
    if (sample_name_is_hashed(a) != sample_name_is_hashed(b))
        return sample_name_is_hashed(a) ? -1 : 1;
    if (sample_name_is_hashed(a))
        return (a->guid > b->guid) - (a->guid < b->guid);
    return bytes_compare(a->text, b->text);
}

void sample_name_print(const SampleName *name, Buffer *out)
{
    if (sample_name_is_hashed(name))
        buffer_decimal(out, name->guid);
    else
        buffer_bytes(out, name->text);
}

/* A suffix goes only if no further dot follows it. */
static Bytes without_suffix(Bytes symbol, Bytes suffix)
{
    size_t dot = bytes_find_last(symbol, BYTES("."));
    if (dot == BYTES_NOT_FOUND || !bytes_ends_with(bytes_first(symbol, dot + 1), suffix))
        return symbol;
    return bytes_first(symbol, dot + 1 - suffix.size);
}

Bytes sample_canonical_name(Bytes symbol, SuffixElision policy, bool keep_unique)
{
    Bytes rest = symbol;
    Bytes stem = bytes_split(&rest, '.');
    if (policy == SUFFIX_ELIDE_ALL)
        return stem;
    if (policy == SUFFIX_ELIDE_NONE || stem.size == symbol.size)
        return symbol;
    symbol = without_suffix(without_suffix(symbol, BYTES(".llvm.")), BYTES(".part."));
    return keep_unique ? symbol : without_suffix(symbol, BYTES(".__uniq."));
}
