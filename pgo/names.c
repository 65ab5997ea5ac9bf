#include "pgo/names.h"

Bytes name_strip_directories(Bytes source_file, const NameOptions *options)
{
    uint32_t levels = options->keep_directories ? options->strip_directories : UINT32_MAX;
    for (; levels > 0; levels--) {
        size_t slash = bytes_find(source_file, BYTES("/"));
        if (slash == BYTES_NOT_FOUND)
            break;
        source_file = bytes_after(source_file, slash + 1);
    }
    return source_file;
}

Bytes profile_name(Arena *arena, Bytes symbol, bool is_local, Bytes source_file, char separator)
{
    /* This byte only tells the assembler printer to leave the name alone. */
    bytes_consume(&symbol, BYTES("\1"));
    if (!is_local)
        return symbol;
    Bytes file = source_file.size ? source_file : BYTES("<unknown>");
    size_t size = file.size + 1 + symbol.size;
    char *name = arena_alloc(arena, size);
    memcpy(name, file.data, file.size);
    name[file.size] = separator;
    if (symbol.size)
        memcpy(name + file.size + 1, symbol.data, symbol.size);
    return bytes_make(name, size);
}

Bytes profile_name_mangled_part(Bytes name, char separator)
{
    for (Bytes rest = name; rest.size;) {
        Bytes part = bytes_split(&rest, separator);
        if (bytes_starts_with(part, BYTES("_Z")))
            return part;
    }
    return name;
}

Bytes name_without_suffixes(Bytes name)
{
    Bytes unique = BYTES(".__uniq.");
    size_t start = bytes_find(name, unique);
    start = start == BYTES_NOT_FOUND ? 0 : start + unique.size;
    size_t dot = bytes_find(bytes_after(name, start), BYTES("."));
    return dot == BYTES_NOT_FOUND || start + dot == 0 ? name : bytes_first(name, start + dot);
}
