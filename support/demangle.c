#include "support/demangle.h"

#include "support/buffer.h"

#include <ctype.h>
#include <libiberty/demangle.h>
#include <setjmp.h>

/* libiberty takes about 300 bytes of stack for each byte of a symbol, and by itself gives up at 1,024 bytes. */
enum { LONGEST_SYMBOL = 16 * 1024 };

/* Back references let a short symbol spell out gigabytes. A name above the second size loses its template arguments. */
enum { LONGEST_SPELLING = 1 << 20, LONGEST_NAME = 16 * 1024 };

enum { MOST_CUTS = 64 };

typedef struct {
    Buffer text;
    size_t limit;
    jmp_buf too_long;
} Spelling;

typedef int Demangler(const char *symbol, int options, demangle_callbackref callback, void *context);

static void append(const char *piece, size_t size, void *context)
{
    Spelling *spelling = context;
    if (size > spelling->limit - spelling->text.size)
        longjmp(spelling->too_long, 1);
    buffer_append(&spelling->text, piece, size);
}

static bool run_demangler(Demangler *demangler, const char *symbol, int options, Spelling *spelling)
{
    if (setjmp(spelling->too_long))
        return false;
    return demangler(symbol, options, append, spelling);
}

static Bytes spell(Demangler *demangler, const char *symbol, int options, size_t limit, Arena *arena)
{
    Spelling spelling = {.limit = limit};
    Bytes name = run_demangler(demangler, symbol, options, &spelling) ? arena_bytes(arena, buffer_view(&spelling.text))
                                                                      : BYTES("");
    buffer_free(&spelling.text);
    return name;
}

static bool may_be_mangled(Bytes symbol)
{
    return symbol.size < LONGEST_SYMBOL && !memchr(symbol.size ? symbol.data : "", '\0', symbol.size) &&
           (bytes_starts_with(symbol, BYTES("_Z")) || bytes_starts_with(symbol, BYTES("_R")));
}

Bytes demangle_rust(Bytes symbol, Arena *arena)
{
    bool may_be_rust = bytes_starts_with(symbol, BYTES("_R")) || bytes_contains(symbol, BYTES("17h"));
    if (!may_be_mangled(symbol) || !may_be_rust)
        return BYTES("");
    return spell(rust_demangle_callback, arena_bytes(arena, symbol).data, DMGL_NO_OPTS, LONGEST_NAME, arena);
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
        Bytes name = spell(cplus_demangle_v3_callback, cut, DMGL_ANSI | DMGL_NO_RECURSE_LIMIT, LONGEST_NAME, arena);
        if (name.size)
            return arena_printf(arena, "%s<...>", name.data);
    }
    return BYTES("");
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

static Bytes demangle_with(Bytes symbol, int options, Arena *arena)
{
    Bytes name = demangle_rust(symbol, arena);
    if (name.size || !may_be_mangled(symbol))
        return name.size ? name : symbol;
    name = spell(cplus_demangle_v3_callback, arena_bytes(arena, symbol).data, options | DMGL_NO_RECURSE_LIMIT,
                 LONGEST_SPELLING, arena);
    if (name.size > LONGEST_NAME)
        name = without_template_arguments(name, arena);
    if (!name.size || name.size > LONGEST_NAME)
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

Bytes demangle_brief(Bytes symbol, size_t width, Arena *arena)
{
    Bytes name = demangle(symbol, arena);
    if (name.size <= width || name.data == symbol.data)
        return name;
    name = demangle_base_name(symbol, arena);
    return name.size <= width ? name : without_template_arguments(name, arena);
}

Bytes demangle_as_linker(Bytes symbol, Arena *arena)
{
    if (!bytes_starts_with(symbol, BYTES("_Z")) && !bytes_starts_with(symbol, BYTES("_R")))
        return symbol;
    Bytes name = spell(cplus_demangle_v3_callback, arena_bytes(arena, symbol).data, DMGL_PARAMS | DMGL_ANSI,
                       LONGEST_NAME, arena);
    if (!name.size)
        return name;
    /* LLVM writes ">>" where libiberty writes "> >". */
    char *text = (char *)name.data;
    size_t size = 0;
    for (size_t i = 0; i < name.size; i++)
        if (!(text[i] == ' ' && size && text[size - 1] == '>' && text[i + 1] == '>'))
            text[size++] = text[i];
    text[size] = '\0';
    return bytes_make(text, size);
}
