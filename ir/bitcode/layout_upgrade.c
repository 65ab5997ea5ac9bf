#include "ir/bitcode/layout_upgrade.h"

#include <fnmatch.h>

#define MIXED_POINTERS "-p270:32:32-p271:32:32-p272:64:64"

typedef struct {
    Bytes text; /* ends in a NUL */
    Arena *arena;
} Layout;

static bool matches(const char *text, const char *pattern)
{
    return fnmatch(pattern, text, FNM_EXTMATCH) == 0;
}

static void splice(Layout *layout, size_t at, size_t removed, const char *added)
{
    layout->text =
        arena_printf(layout->arena, "%.*s%s%s", (int)at, layout->text.data, added, layout->text.data + at + removed);
}

static void replace(Layout *layout, Bytes old, const char *replacement)
{
    size_t at = bytes_find(layout->text, old);
    if (at != BYTES_NOT_FOUND)
        splice(layout, at, old.size, replacement);
}

/* After the mangling and the default pointer. */
static void add_mixed_pointers(Layout *layout, const Release *release)
{
    const char *text = layout->text.data;
    if (strstr(text, MIXED_POINTERS) || !matches(text, "[Ee]-m:[a-z]-*"))
        return;
    size_t at = strlen(matches(text, "?-m:?-p:32:32-*") ? "e-m:e-p:32:32" : "e-m:e");
    if (release->layout_upgrade_is_general || matches(text + at, "-[if]64:*"))
        splice(layout, at, 0, MIXED_POINTERS);
}

/* After the parts about mangling, pointers and integers, if those all come first. */
static void add_i128_in_order(Layout *layout)
{
    const char *text = layout->text.data, *at = text + 1;
    if (strstr(text, "-i128:128") || !matches(text, "e?(-*)"))
        return;
    while (matches(at, "-[mpi]*"))
        at = strchrnul(at + 1, '-');
    if (!matches(at, "*-[mpi]*"))
        splice(layout, (size_t)(at - text), 0, "-i128:128");
}

static void upgrade_x86(Layout *layout, const char *triple, const Release *release)
{
    add_mixed_pointers(layout, release);
    if (release->x86_aligns_i128 && !strstr(triple, "elfiamcu"))
        add_i128_in_order(layout);
    if (matches(triple, "i?86-*@(windows|win32)?(-msvc*)"))
        replace(layout, BYTES("-f80:32-"), "-f80:128-");
}

static void upgrade_aarch64(Layout *layout, const Release *release)
{
    if (release->aarch64_aligns_function_pointers && !strstr(layout->text.data, "-Fn32"))
        splice(layout, layout->text.size, 0, "-Fn32");
    if (release->layout_upgrade_is_general)
        add_mixed_pointers(layout, release);
}

Bytes bitcode_upgrade_layout(Bytes layout, Bytes triple, const Release *release, Arena *arena)
{
    enum { LONGEST_REAL_TEXT = 1024 };
    if (!layout.size || layout.size > LONGEST_REAL_TEXT || triple.size > LONGEST_REAL_TEXT)
        return layout;
    Layout result = {arena_bytes(arena, layout), arena};
    const char *target = arena_bytes(arena, triple).data;
    if (matches(target, "@(x86_64*|amd64|i[3-9]86)?(-*)"))
        upgrade_x86(&result, target, release);
    else if (matches(target, "@(aarch64|arm64)*"))
        upgrade_aarch64(&result, release);
    else if ((release->riscv_has_native_i32 && matches(target, "riscv64*")) ||
             (release->loongarch_has_native_i32 && matches(target, "loongarch64*")))
        replace(&result, BYTES("-n64-"), "-n32:64-");
    else if (release->layout_upgrade_is_general && !strstr(result.text.data, "-i128:128") &&
             (matches(target, "@(powerpc64|ppc64|wasm|sparc)*") ||
              (matches(target, "mips64*") && !strstr(result.text.data, "m:m"))))
        replace(&result, BYTES("-i64:64"), "-i64:64-i128:128");
    return result.text;
}
