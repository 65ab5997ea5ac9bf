#include "support/shell.h"

#include "support/buffer.h"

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
