#include "report/survey/name_change.h"

#include "pgo/name_parts.h"
#include "pgo/sample/name.h"
#include "support/demangle.h"

/* Where the part that tools add starts a text, its length; else 0. */
static size_t added_length(Bytes text)
{
    static const Bytes namespaces[] = {BYTES_INIT("(anonymous namespace)::"), BYTES_INIT("__cxx11::"),
                                       BYTES_INIT("__1::")};
    for (size_t i = 0; i < COUNT_OF(namespaces); i++)
        if (bytes_starts_with(text, namespaces[i]))
            return namespaces[i].size;
    return bytes_starts_with(text, BYTES("[abi:")) ? MIN(bytes_find(text, BYTES("]")), text.size - 1) + 1 : 0;
}

/* Without anonymous and versioning namespaces, ABI tags, Rust's hashes and the suffix of a unique name. */
static Bytes source_name(Bytes symbol, bool with_parameters, Arena *arena)
{
    symbol = bytes_first(symbol, bytes_find(symbol, BYTES(".__uniq.")));
    Bytes rest = (with_parameters ? demangle : demangle_base_name)(symbol, arena);
    char *kept = ARENA_ARRAY(arena, char, rest.size);
    size_t size = 0;
    while (rest.size) {
        size_t skipped = added_length(rest);
        if (!skipped)
            kept[size++] = rest.data[0];
        rest = bytes_after(rest, MAX(skipped, (size_t)1));
    }
    return bytes_make(kept, size);
}

uint64_t source_name_hash(Bytes name, Arena *scratch)
{
    ArenaMark mark = arena_mark(scratch);
    uint64_t hash = hash_bytes(source_name(name_parts(name).symbol, false, scratch));
    arena_rewind(scratch, mark);
    return hash;
}

const char *rust_mangling(Bytes name, Arena *scratch)
{
    Bytes symbol = name_parts(name).symbol;
    return !demangle_rust(symbol, scratch).size ? NULL : bytes_starts_with(symbol, BYTES("_R")) ? "v0" : "legacy";
}

static bool is_mangled(Bytes symbol)
{
    return bytes_starts_with(symbol, BYTES("_Z"));
}

/* A sample profile has no paths, but a C++ symbol shows it too. */
static bool is_static(NameParts parts)
{
    return parts.file.size || bytes_starts_with(parts.symbol, BYTES("_ZL")) ||
           bytes_contains(parts.symbol, BYTES("12_GLOBAL__N_1"));
}

Fate name_change(Bytes was_name, Bytes now_name, Arena *arena)
{
    NameParts was = name_parts(was_name), now = name_parts(now_name);
    const char *old_scheme = rust_mangling(was_name, arena), *new_scheme = rust_mangling(now_name, arena);
    if (old_scheme && new_scheme && strcmp(old_scheme, new_scheme) != 0)
        return FATE_MANGLING;
    /* A C function has no parameters in its name, unless -funique-internal-linkage-names mangles it. */
    bool both_mangled = is_mangled(was.symbol) && is_mangled(now.symbol);
    if (!bytes_equal(source_name(was.symbol, both_mangled, arena), source_name(now.symbol, both_mangled, arena)))
        return FATE_RENAMED;
    if (old_scheme || file_is_rust_unit(was.file))
        return FATE_RUST_HASH;
    if (sample_name_is_unique(was.symbol) != sample_name_is_unique(now.symbol))
        return FATE_UNIQUE_NAMES;
    if (is_static(was) != is_static(now))
        return is_static(now) ? FATE_BECAME_STATIC : FATE_NO_LONGER_STATIC;
    if (bytes_equal(was_name, now_name) || !bytes_equal(symbol_stem(was.symbol, arena), symbol_stem(now.symbol, arena)))
        return FATE_MANGLING;
    /* Only the separator is left: a colon up to LLVM 16. */
    return bytes_equal(was.file, now.file) && bytes_equal(was.symbol, now.symbol) ? FATE_OTHER_RELEASE : FATE_MOVED;
}
