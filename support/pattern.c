#include "support/pattern.h"

#include "support/buffer.h"
#include "support/memory.h"

#include <errno.h>

Pattern pattern_literal(const char *text)
{
    return (Pattern){.text = text && *text ? text : NULL, .is_literal = true};
}

#define OPERATORS "()^$|*+?.[]\\{}"

/* The length of the bracket expression that `text` starts with, or of all of it if that never ends. */
static size_t bracket_length(const char *text)
{
    const char *at = text + 1 + (text[1] == '^');
    for (at += *at == ']'; *at && *at != ']'; at++) {
        const char *end =
            at[0] == '[' && at[1] && strchr(":.=", at[1]) ? strstr(at + 2, (char[]){at[1], ']', 0}) : NULL;
        at = end ? end + 1 : at;
    }
    return (size_t)(at - text) + (*at != 0);
}

/* Spells one of LLVM's expressions for the C library, which would take \w, \b, \< and {,n} for its own extensions.
 * Fails where the library would guess at a repeated repetition such as "+?". */
static bool translate(const char *text, Buffer *out)
{
    for (bool after_repetition = false; *text;) {
        bool is_bound = text[0] == '{' && char_is_digit(text[1]), repeats = is_bound || strchr("*+?", *text);
        if (repeats && after_repetition)
            return false;
        after_repetition = repeats;
        size_t length = *text == '['               ? bracket_length(text)
                        : is_bound                 ? strcspn(text, "}")
                        : *text == '\\' && text[1] ? 2
                                                   : 1;
        length += is_bound && text[length];
        Bytes token = bytes_make(text, length);
        if (bytes_equal(token, BYTES("[[:<:]]")) || bytes_equal(token, BYTES("[[:>:]]")))
            buffer_printf(out, "\\%c", text[3]);
        else if (bytes_equal(token, BYTES("{")))
            BUFFER_LITERAL(out, "\\{");
        else if (*text == '\\' && length == 2 && !strchr(OPERATORS "123456789", text[1]))
            buffer_char(out, text[1]);
        else
            buffer_bytes(out, token);
        text += length;
    }
    return true;
}

bool pattern_compile(Pattern *pattern, const char *text, Error *err)
{
    if (!text || !strpbrk(text, OPERATORS)) {
        *pattern = pattern_literal(text);
        return true;
    }
    *pattern = (Pattern){0};
    Buffer translated = {0};
    int status = translate(text, &translated)
                     ? regcomp(&pattern->compiled, buffer_c_string(&translated), REG_EXTENDED | REG_NOSUB)
                     : REG_BADRPT;
    buffer_free(&translated);
    if (status == REG_ESPACE)
        out_of_memory();
    if (status == 0) {
        pattern->text = text;
        return true;
    }
    char cause[128];
    regerror(status, &pattern->compiled, cause, sizeof cause);
    return error_set(err, "invalid regular expression '%s': %s", text, cause);
}

void pattern_free(Pattern *pattern)
{
    if (pattern->text && !pattern->is_literal)
        regfree(&pattern->compiled);
    pattern->text = NULL;
}

bool pattern_matches(const Pattern *pattern, Bytes text)
{
    if (!pattern->text)
        return false;
    if (pattern->is_literal)
        return bytes_contains(text, bytes_of(pattern->text));
    Buffer terminated = {0};
    buffer_bytes(&terminated, text);
    errno = 0;
    bool found = regexec(&pattern->compiled, buffer_c_string(&terminated), 0, NULL, 0) == 0;
    /* The library reports a failed allocation as a mismatch. */
    if (!found && errno == ENOMEM)
        out_of_memory();
    buffer_free(&terminated);
    return found;
}
