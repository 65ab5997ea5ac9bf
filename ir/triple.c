#include "ir/triple.h"

#include "support/buffer.h"

#include <fnmatch.h>

ObjectFormat triple_object_format(Bytes triple)
{
    /* A format that the triple names overrules its system's. */
    static const struct {
        const char *part;
        ObjectFormat format;
    } signs[] = {
        {"xcoff", OBJECT_XCOFF},    {"macho", OBJECT_MACHO},  {"-elf", OBJECT_ELF},        {"coff", OBJECT_COFF},
        {"-darwin", OBJECT_MACHO},  {"-macos", OBJECT_MACHO}, {"-ios", OBJECT_MACHO},      {"-tvos", OBJECT_MACHO},
        {"-watchos", OBJECT_MACHO}, {"-xros", OBJECT_MACHO},  {"-visionos", OBJECT_MACHO}, {"-driverkit", OBJECT_MACHO},
        {"-aix", OBJECT_XCOFF},     {"dxil", OBJECT_OTHER},   {"-win", OBJECT_COFF},       {"-mingw", OBJECT_COFF},
        {"-cygwin", OBJECT_COFF},   {"-uefi", OBJECT_COFF},   {"-zos", OBJECT_OTHER},      {"wasm", OBJECT_WASM},
        {"spirv", OBJECT_OTHER},
    };
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (bytes_contains(triple, bytes_of(signs[i].part)))
            return signs[i].format;
    return OBJECT_ELF;
}

bool triple_supports_comdats(Bytes triple)
{
    ObjectFormat format = triple_object_format(triple);
    return format != OBJECT_MACHO && format != OBJECT_XCOFF && !bytes_contains(triple, BYTES("dxil"));
}

bool triple_is_elf(Bytes triple)
{
    return triple_object_format(triple) == OBJECT_ELF;
}

bool triple_has_system(Bytes triple, const char *system)
{
    bytes_split(&triple, '-');
    while (triple.size)
        if (bytes_starts_with(bytes_split(&triple, '-'), bytes_of(system)))
            return true;
    return false;
}

bool triple_is_gpu(Bytes triple)
{
    return bytes_starts_with(triple, BYTES("amdgcn")) || bytes_starts_with(triple, BYTES("r600")) ||
           bytes_starts_with(triple, BYTES("nvptx"));
}

/* Only the start of a long text is looked at. */
static bool matches(Bytes text, const char *pattern)
{
    char start[128] = "";
    if (text.size)
        memcpy(start, text.data, MIN(text.size, sizeof start - 1));
    return fnmatch(pattern, start, FNM_EXTMATCH) == 0;
}

#define MIXED_POINTERS "p270:32:32-p271:32:32-p272:64:64"

Bytes triple_data_layout(Bytes triple)
{
    static const struct {
        const char *pattern, *layout;
    } targets[] = {
        {"x86_64-*x32", "p:32:32-" MIXED_POINTERS "-i64:64-i128:128-f80:128-n8:16:32:64-S128"},
        {"@(x86_64|x86_64h|amd64)?(-*)", MIXED_POINTERS "-i64:64-i128:128-f80:128-n8:16:32:64-S128"},
        {"i[3-9]86-*@(windows-gnu|mingw|cygwin)*",
         "p:32:32-" MIXED_POINTERS "-i64:64-i128:128-f80:32-n8:16:32-a:0:32-S32"},
        {"i[3-9]86-*-win*", "p:32:32-" MIXED_POINTERS "-i64:64-i128:128-f80:128-n8:16:32-a:0:32-S32"},
        {"i[3-9]86-apple-*", "p:32:32-" MIXED_POINTERS "-i128:128-f64:32:64-f80:128-n8:16:32-S128"},
        {"i[3-9]86?(-*)", "p:32:32-" MIXED_POINTERS "-i128:128-f64:32:64-f80:32-n8:16:32-S128"},
        {"@(aarch64|arm64|arm64e)-@(apple-|*-win)*", MIXED_POINTERS "-i64:64-i128:128-n32:64-S128-Fn32"},
        {"@(aarch64|arm64)?(-*)", MIXED_POINTERS "-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"},
        {"@(arm|thumb)?(v*)-*eabi*", "p:32:32-Fi8-i64:64-v128:64:128-a:0:32-n32-S64"},
        {"riscv64?(-*)", "i64:64-i128:128-n32:64-S128"},
        {"riscv32?(-*)", "p:32:32-i64:64-n32-S128"},
        {"@(powerpc64le|ppc64le)?(-*)", "Fn32-i64:64-i128:128-n32:64"},
        {"wasm32?(-*)", "p:32:32-p10:8:8-p20:8:8-i64:64-i128:128-n32:64-S128-ni:1:10:20"},
    };
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        if (matches(triple, targets[i].pattern))
            return bytes_of(targets[i].layout);
    return BYTES("");
}

Bytes triple_complete(Bytes triple, Arena *arena)
{
    Buffer text = {0};
    Bytes rest = triple;
    buffer_bytes(&text, bytes_split(&rest, '-'));
    if (matches(rest, "@(linux|windows|darwin|macos|ios|freebsd|netbsd|openbsd|fuchsia|wasi|emscripten|none)*"))
        BUFFER_LITERAL(&text, "-unknown");
    while (rest.size) {
        Bytes part = bytes_split(&rest, '-');
        buffer_char(&text, '-');
        buffer_bytes(&text, part.size ? part : BYTES("unknown"));
    }
    if (bytes_ends_with(triple, BYTES("-")))
        BUFFER_LITERAL(&text, "-unknown");
    Bytes result = arena_bytes(arena, buffer_view(&text));
    buffer_free(&text);
    return result;
}
