#include "support/shell.h"

#include "support/utf8.h"

const char *shell_word(Arena *arena, Bytes word)
{
    static const char plain[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-+=/.,:@%";
    word = arena_bytes(arena, word);
    if (word.size && strspn(word.data, plain) == word.size)
        return word.data;
    Buffer text = {0};
    for (size_t i = 0; i < word.size; i++)
        buffer_bytes(&text, word.data[i] == '\'' ? BYTES("'\\''") : bytes_make(word.data + i, 1));
    word = arena_printf(arena, "'%s'", buffer_c_string(&text));
    buffer_free(&text);
    return word.data;
}

const char *shell_printable_word(Arena *arena, Bytes word)
{
    Buffer text = {0};
    do {
        size_t shown = 0;
        for (size_t length; (length = utf8_printable_length(bytes_after(word, shown)));)
            shown += length;
        if (shown || !word.size)
            buffer_text(&text, shell_word(arena, bytes_first(word, shown)));
        else if (word.data[0] == '\n')
            BUFFER_LITERAL(&text, "$'\\n'"); /* not every shell has this form, but $(...) would drop a newline */
        else
            buffer_printf(&text, "\"$(printf '\\%03o')\"", (unsigned char)word.data[0]);
        word = bytes_after(word, shown ? shown : 1);
    } while (word.size);
    word = arena_bytes(arena, buffer_view(&text));
    buffer_free(&text);
    return word.data;
}
