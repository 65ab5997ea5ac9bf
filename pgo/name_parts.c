#include "pgo/name_parts.h"

#include "support/demangle.h"

NameParts name_parts(Bytes name)
{
    size_t at = bytes_find_last(name, BYTES(";"));
    if (at == BYTES_NOT_FOUND) {
        /* An Objective-C method has colons of its own. */
        size_t method = MIN(bytes_find(name, BYTES("-[")), bytes_find(name, BYTES("+[")));
        at = bytes_find_last(bytes_first(name, method), BYTES(":"));
    }
    if (at == BYTES_NOT_FOUND)
        return (NameParts){BYTES(""), name};
    return (NameParts){bytes_first(name, at), bytes_after(name, at + 1)};
}

Bytes path_tail(Bytes path, uint32_t count)
{
    if (!count)
        return BYTES("");
    for (size_t at = path.size; at > 0; at--)
        if ((path.data[at - 1] == '/' || path.data[at - 1] == '\\') && --count == 0)
            return bytes_after(path, at);
    return path;
}

bool file_is_rust_unit(Bytes file)
{
    size_t unit = bytes_find(file, BYTES("-cgu."));
    return unit != BYTES_NOT_FOUND && bytes_find(file, BYTES(".")) < unit && !bytes_contains(file, BYTES("/"));
}

Bytes file_stem(Bytes file, Arena *arena)
{
    if (!file_is_rust_unit(file))
        return file;
    Bytes crate = bytes_first(file, bytes_find(file, BYTES(".")));
    Bytes unit = bytes_after(file, bytes_find(file, BYTES("-cgu.")) + 1);
    return arena_printf(arena, "%.*s/%.*s", BYTES_ARG(crate), BYTES_ARG(unit));
}

Bytes symbol_stem(Bytes symbol, Arena *arena)
{
    Bytes rust = demangle_rust(symbol, arena);
    return rust.size ? rust : bytes_first(symbol, bytes_find(symbol, BYTES(".__uniq.")));
}
