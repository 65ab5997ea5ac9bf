#include "support/response_file.h"

#include "support/input.h"
#include "support/lines.h"
#include "support/utf8.h"

/* The files that are being expanded, innermost first. */
typedef struct Enclosing {
    struct stat status;
    size_t depth;
    const struct Enclosing *outer;
} Enclosing;

enum { DEEPEST_NESTING = 256 };

static bool expand(const char *word, const Enclosing *outer, Arena *arena, StringArray *out, Error *err);

static bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

/* Takes the word at the start of `text` off it. */
static void take_word(Bytes *text, Buffer *word)
{
    char quote = 0;
    size_t i = 0;
    for (; i < text->size && (quote || !is_blank(text->data[i])); i++) {
        char c = text->data[i];
        if (c == '\\' && i + 1 < text->size)
            buffer_char(word, text->data[++i]);
        else if (quote ? c == quote : c == '"' || c == '\'')
            quote = quote ? 0 : c;
        else
            buffer_char(word, c);
    }
    *text = bytes_after(*text, i + 1);
}

static bool expand_text(Bytes text, const Enclosing *file, Arena *arena, StringArray *out, Error *err)
{
    Buffer converted = {0}, word = {0};
    if (utf8_from_utf16(text, &converted))
        text = buffer_view(&converted);
    bool ok = text_prepare(&text, err);
    while (ok && text.size) {
        word.size = 0;
        take_word(&text, &word);
        ok = !word.size || expand(arena_bytes(arena, buffer_view(&word)).data, file, arena, out, err);
    }
    buffer_free(&converted);
    buffer_free(&word);
    return ok;
}

static bool expand(const char *word, const Enclosing *outer, Arena *arena, StringArray *out, Error *err)
{
    Enclosing file = {.depth = outer ? outer->depth + 1 : 1, .outer = outer};
    if (word[0] != '@' || stat(word + 1, &file.status) != 0) {
        ARRAY_PUSH(arena, out, word);
        return true;
    }
    for (; outer; outer = outer->outer)
        if (file_is_same(&outer->status, &file.status))
            return error_set(err, "%s includes itself", word);
    if (file.depth > DEEPEST_NESTING)
        return error_set(err, "response files are nested more than %d deep", DEEPEST_NESTING);
    Input input;
    bool ok = input_open(&input, strcmp(word, "@-") == 0 ? "./-" : word + 1, err) &&
              expand_text(input.contents, &file, arena, out, err);
    input_close(&input);
    return ok;
}

bool response_file_expand(const char *word, Arena *arena, StringArray *out, Error *err)
{
    return expand(word, NULL, arena, out, err) || error_prefix(err, "%s", word);
}
