#include "support/demangle.h"

#include "support/buffer.h"

#include <ctype.h>
#include <libiberty/demangle.h>
#include <setjmp.h>

/* Back references let a short symbol spell out gigabytes. */
enum { LONGEST_NAME = 16 * 1024 };

enum { MOST_CUTS = 64 };

typedef struct {
    char text[LONGEST_NAME];
    size_t size;
    jmp_buf too_long;
} Spelling;

typedef int Demangler(const char *symbol, int options, demangle_callbackref callback, void *context);

static void append(const char *piece, size_t size, void *context)
{
    Spelling *spelling = context;
    if (size > LONGEST_NAME - spelling->size)
        longjmp(spelling->too_long, 1);
    memcpy(spelling->text + spelling->size, piece, size);
    spelling->size += size;
}

static Bytes spell(Demangler *demangler, const char *symbol, int options, Arena *arena)
{
    Spelling spelling;
    spelling.size = 0;
    if (setjmp(spelling.too_long))
        return BYTES("");
    return demangler(symbol, options, append, &spelling) ? arena_bytes(arena, bytes_make(spelling.text, spelling.size))
                                                         : BYTES("");
}

static bool may_be_mangled(Bytes symbol)
{
    return symbol.size < LONGEST_NAME && !memchr(symbol.size ? symbol.data : "", '\0', symbol.size) &&
           (bytes_starts_with(symbol, BYTES("_Z")) || bytes_starts_with(symbol, BYTES("_R")));
}

Bytes demangle_rust(Bytes symbol, Arena *arena)
{
    bool may_be_rust = bytes_starts_with(symbol, BYTES("_R")) || bytes_contains(symbol, BYTES("17h"));
    if (!may_be_mangled(symbol) || !may_be_rust)
        return BYTES("");
    return spell(rust_demangle_callback, arena_bytes(arena, symbol).data, DMGL_NO_OPTS, arena);
}

/* libiberty does not know all that clang puts in template arguments, but the name before them says most. */
static Bytes name_before_arguments(Bytes symbol, Arena *arena)
{
    char *cut = (char *)arena_bytes(arena, symbol).data;
    const char end = bytes_starts_with(symbol, BYTES("_ZN")) ? 'E' : '\0';
    size_t attempts = 0;
    for (size_t at = symbol.size; at-- > 0 && attempts < MOST_CUTS;) {
        if (cut[at] != 'I')
            continue;
        attempts++;
        cut[at] = end;
        cut[at + 1] = '\0';
        Bytes name = spell(cplus_demangle_v3_callback, cut, DMGL_ANSI, arena);
        if (name.size)
            return arena_printf(arena, "%s<...>", name.data);
    }
    return BYTES("");
}

static Bytes demangle_with(Bytes symbol, int options, Arena *arena)
{
    Bytes name = demangle_rust(symbol, arena);
    if (name.size || !may_be_mangled(symbol))
        return name.size ? name : symbol;
    name = spell(cplus_demangle_v3_callback, arena_bytes(arena, symbol).data, options, arena);
    if (!name.size)
        name = name_before_arguments(symbol, arena);
    return name.size ? name : symbol;
}

Bytes demangle(Bytes symbol, Arena *arena)
{
    return demangle_with(symbol, DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP, arena);
}

Bytes demangle_base_name(Bytes symbol, Arena *arena)
{
    return demangle_with(symbol, DMGL_ANSI, arena);
}

/* Not in operator<, nor in Rust's <T as Trait> and <impl T>. */
static bool opens_arguments(Bytes name, size_t at)
{
    Bytes before = bytes_first(name, at);
    unsigned char last = at ? (unsigned char)name.data[at - 1] : ' ';
    return name.data[at] == '<' && (isalnum(last) || last == '_' || last == ':' || last == ']') &&
           !bytes_ends_with(before, BYTES("operator")) && !bytes_starts_with(bytes_after(name, at), BYTES("<impl "));
}

static Bytes without_template_arguments(Bytes name, Arena *arena)
{
    Buffer text = {0};
    size_t depth = 0;
    for (size_t i = 0; i < name.size; i++) {
        if (depth) {
            depth += name.data[i] == '<';
            depth -= name.data[i] == '>' && name.data[i - 1] != '-';
        } else if (opens_arguments(name, i)) {
            BUFFER_LITERAL(&text, "<...>");
            depth = 1;
        } else {
            buffer_char(&text, name.data[i]);
        }
    }
    Bytes brief = depth ? name : arena_bytes(arena, buffer_view(&text));
    buffer_free(&text);
    return brief;
}

Bytes demangle_brief(Bytes symbol, size_t width, Arena *arena)
{
    Bytes name = demangle(symbol, arena);
    if (name.size <= width || name.data == symbol.data)
        return name;
    name = demangle_base_name(symbol, arena);
    return name.size <= width ? name : without_template_arguments(name, arena);
}
