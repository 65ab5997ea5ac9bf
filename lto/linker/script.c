#include "lto/linker/script.h"

#include "support/lines.h"

#include <ctype.h>

typedef struct {
    Bytes text, rest;
    Bytes token; /* the one that is looked at; empty at the end */
    Arena *arena;
} Lexer;

/* A colon is part of a word, so "local:*" is one token. That is lld's rule too. */
static bool is_word_char(char c)
{
    return isalnum((unsigned char)c) || (c && strchr("_.$/\\~=+[]*?-!^:", c));
}

/* Up to and including `end`, which is looked for after the first `skipped` bytes. All of it if there is none. */
static size_t size_through(Bytes text, size_t skipped, Bytes end)
{
    size_t at = bytes_find(bytes_after(text, skipped), end);
    return at == BYTES_NOT_FOUND ? text.size : skipped + at + end.size;
}

static void advance(Lexer *l)
{
    Bytes rest = bytes_trim(l->rest);
    while (bytes_starts_with(rest, BYTES("/*")) || bytes_starts_with(rest, BYTES("#")))
        rest = bytes_trim(bytes_after(rest, rest.data[0] == '#' ? size_through(rest, 1, BYTES("\n"))
                                                                : size_through(rest, 2, BYTES("*/"))));
    size_t size = 0;
    while (size < rest.size && is_word_char(rest.data[size]))
        size++;
    if (bytes_starts_with(rest, BYTES("\"")))
        size = size_through(rest, 1, BYTES("\""));
    l->token = bytes_first(rest, MAX(size, (size_t)1));
    l->rest = bytes_after(rest, l->token.size);
}

static Lexer lexer_over(Bytes text, Arena *arena)
{
    Lexer l = {.text = text, .rest = text, .arena = arena};
    advance(&l);
    return l;
}

static bool accept(Lexer *l, const char *token)
{
    if (!bytes_equal(l->token, bytes_of(token)))
        return false;
    advance(l);
    return true;
}

static bool fail(const Lexer *l, const char *expected, Error *err)
{
    if (!l->token.size)
        return error_set(err, "the script ends where %s should follow", expected);
    size_t line = text_position(l->text, (size_t)(l->token.data - l->text.data)).line;
    return error_set(err, "line %zu: expected %s, not '%.*s'", line, expected, BYTES_ARG(bytes_first(l->token, 40)));
}

static bool expect(Lexer *l, const char *token, Error *err)
{
    return accept(l, token) || fail(l, token, err);
}

static bool is_quoted(Bytes token)
{
    return token.size >= 2 && token.data[0] == '"' && token.data[token.size - 1] == '"';
}

/* NULL on failure. */
static const char *take_name(Lexer *l, Error *err)
{
    Bytes name = l->token;
    if (is_quoted(name)) {
        name = bytes_make(name.data + 1, name.size - 2);
    } else if (!name.size || !is_word_char(name.data[0])) {
        fail(l, "a name", err);
        return NULL;
    }
    advance(l);
    return arena_bytes(l->arena, name).data;
}

static bool read_input_list(Lexer *l, LinkerInput state, bool is_nested, ScriptInputs *out, Error *err)
{
    if (!expect(l, "(", err))
        return false;
    while (!accept(l, ")")) {
        LinkerInput input = state;
        if (!is_nested && accept(l, "AS_NEEDED")) {
            input.as_needed = true;
            if (!read_input_list(l, input, true, out, err))
                return false;
            continue;
        }
        if (!(input.name = take_name(l, err)))
            return false;
        input.is_library = strncmp(input.name, "-l", 2) == 0;
        input.name += input.is_library ? 2 : 0;
        ARRAY_PUSH(l->arena, out, input);
    }
    return true;
}

/* The format is that of the objects anyway. */
static bool skip_formats(Lexer *l, Error *err)
{
    bool ok = expect(l, "(", err) && take_name(l, err);
    while (ok && accept(l, ","))
        ok = take_name(l, err);
    return ok && expect(l, ")", err);
}

bool script_read_inputs(Bytes text, LinkerInput state, Arena *arena, ScriptInputs *out, Error *err)
{
    bool ok = true;
    for (Lexer l = lexer_over(text, arena); ok && l.token.size;) {
        if (accept(&l, "GROUP") || accept(&l, "INPUT"))
            ok = read_input_list(&l, state, false, out, err);
        else if (accept(&l, "OUTPUT_FORMAT"))
            ok = skip_formats(&l, err);
        else if (!accept(&l, ";"))
            ok = fail(&l, "an object, an archive, or a script of GROUP and INPUT", err);
    }
    return ok;
}

SymbolPattern symbol_pattern_of(const char *text)
{
    return (SymbolPattern){.text = text, .is_glob = strpbrk(text, "?*[") != NULL};
}

static bool read_pattern(Lexer *l, SymbolPattern pattern, bool quotes_are_literal, SymbolPatterns *out, Error *err)
{
    bool is_literal = quotes_are_literal && is_quoted(l->token);
    if (!(pattern.text = take_name(l, err)))
        return false;
    pattern.is_glob = !is_literal && symbol_pattern_of(pattern.text).is_glob;
    ARRAY_PUSH(l->arena, out, pattern);
    return true;
}

/* After `extern`. The last semicolon may be left out. */
static bool read_language_block(Lexer *l, SymbolPattern pattern, SymbolPatterns *out, Error *err)
{
    pattern.is_demangled = accept(l, "\"C++\"");
    if (!(pattern.is_demangled || expect(l, "\"C\"", err)) || !expect(l, "{", err))
        return false;
    while (!accept(l, "}")) {
        if (!read_pattern(l, pattern, true, out, err))
            return false;
        if (!bytes_equal(l->token, BYTES("}")) && !expect(l, ";", err))
            return false;
    }
    return true;
}

/* Takes "NAME:" or "NAME :", also where the first pattern follows without a space. */
static bool accept_label(Lexer *l, Bytes name)
{
    Bytes rest = bytes_between(l->token.data, l->text.data + l->text.size);
    if (!l->token.size || !bytes_consume(&rest, name))
        return false;
    rest = bytes_trim(rest);
    if (!bytes_consume(&rest, BYTES(":")) || bytes_starts_with(rest, BYTES(":")))
        return false;
    l->rest = rest;
    advance(l);
    return true;
}

/* From "{" to "}". `pattern` gives the version. */
static bool read_patterns(Lexer *l, SymbolPattern pattern, SymbolPatterns *out, Error *err)
{
    bool ok = expect(l, "{", err);
    while (ok && !accept(l, "}")) {
        if (accept_label(l, BYTES("local"))) {
            pattern.is_local = true;
        } else if (accept_label(l, BYTES("global"))) {
            pattern.is_local = false;
        } else {
            pattern.group = pattern.version.size ? pattern.group : !pattern.is_local;
            ok = (accept(l, "extern") ? read_language_block(l, pattern, out, err)
                                      : read_pattern(l, pattern, false, out, err)) &&
                 expect(l, ";", err);
        }
    }
    return ok;
}

bool script_read_dynamic_list(Bytes text, Arena *arena, SymbolPatterns *out, Error *err)
{
    Lexer l = lexer_over(text, arena);
    return read_patterns(&l, (SymbolPattern){0}, out, err) && expect(&l, ";", err) &&
           (!l.token.size || fail(&l, "the end", err));
}

bool script_read_versions(Bytes text, Arena *arena, SymbolPatterns *out, Error *err)
{
    Lexer l = lexer_over(text, arena);
    if (bytes_equal(l.token, BYTES("{")))
        return script_read_dynamic_list(text, arena, out, err);
    while (l.token.size) {
        const char *name = take_name(&l, err);
        uint32_t group = (out->count ? ARRAY_LAST(out).group : 0) + 1;
        if (!name || !read_patterns(&l, (SymbolPattern){.version = bytes_of(name), .group = group}, out, err))
            return false;
        /* The version that this one builds on has no effect. */
        if (!accept(&l, ";") && !(take_name(&l, err) && expect(&l, ";", err)))
            return false;
    }
    return true;
}
