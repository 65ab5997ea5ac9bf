#include "ir/triple.h"

#include "support/buffer.h"

#include <fnmatch.h>

typedef enum { FORMAT_ELF, FORMAT_OTHER, FORMAT_WITHOUT_COMDATS } ObjectFormat;

static ObjectFormat format_of(Bytes triple)
{
    /* A format that the triple names overrules its system's. */
    static const struct {
        const char *part;
        ObjectFormat format;
    } signs[] = {
        {"xcoff", FORMAT_WITHOUT_COMDATS},
        {"macho", FORMAT_WITHOUT_COMDATS},
        {"-elf", FORMAT_ELF},
        {"coff", FORMAT_OTHER},
        {"-darwin", FORMAT_WITHOUT_COMDATS},
        {"-macos", FORMAT_WITHOUT_COMDATS},
        {"-ios", FORMAT_WITHOUT_COMDATS},
        {"-tvos", FORMAT_WITHOUT_COMDATS},
        {"-watchos", FORMAT_WITHOUT_COMDATS},
        {"-xros", FORMAT_WITHOUT_COMDATS},
        {"-visionos", FORMAT_WITHOUT_COMDATS},
        {"-driverkit", FORMAT_WITHOUT_COMDATS},
        {"-aix", FORMAT_WITHOUT_COMDATS},
        {"dxil", FORMAT_WITHOUT_COMDATS},
        {"-win", FORMAT_OTHER},
        {"-mingw", FORMAT_OTHER},
        {"-cygwin", FORMAT_OTHER},
        {"-uefi", FORMAT_OTHER},
        {"-zos", FORMAT_OTHER},
        {"wasm", FORMAT_OTHER},
        {"spirv", FORMAT_OTHER},
    };
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (bytes_contains(triple, bytes_of(signs[i].part)))
            return signs[i].format;
    return FORMAT_ELF;
}

bool triple_supports_comdats(Bytes triple)
{
    return format_of(triple) != FORMAT_WITHOUT_COMDATS;
}

bool triple_is_elf(Bytes triple)
{
    return format_of(triple) == FORMAT_ELF;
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
