#include "support/driver_jobs.h"

#include "support/buffer.h"

/* The driver prints each word of a job after a space and in quotes, with a backslash before `"`, `\` and `$`. */
StringArray driver_take_job(Bytes *text, Arena *arena)
{
    StringArray words = {0};
    Buffer word = {0};
    while (bytes_consume(text, BYTES(" \""))) {
        for (word.size = 0; text->size && !bytes_consume(text, BYTES("\"")); *text = bytes_after(*text, 1)) {
            bytes_consume(text, BYTES("\\"));
            buffer_bytes(&word, bytes_first(*text, 1));
        }
        ARRAY_PUSH(arena, &words, arena_bytes(arena, buffer_view(&word)).data);
    }
    bytes_split(text, '\n');
    buffer_free(&word);
    return words;
}

bool driver_file_is_probe(Bytes path)
{
    for (Bytes signs = BYTES("/CMakeTmp/ /CMakeScratch/ CompilerId. CompilerABI. /meson-private/"); signs.size;)
        if (bytes_contains(path, bytes_split(&signs, ' ')))
            return true;
    Bytes name = bytes_after(path, bytes_find_last(path, BYTES("/")) + 1);
    return bytes_equal(bytes_split(&name, '.'), BYTES("conftest"));
}
