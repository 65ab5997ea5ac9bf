#include "support/arena.h"

#include "support/memory.h"

#include <stdarg.h>
#include <stdio.h>

struct ArenaChunk {
    ArenaChunk *previous;
    size_t size;
    char data[];
};

enum { FIRST_CHUNK = 1024, LARGEST_CHUNK = 256 * 1024 };

static size_t next_chunk_size(const Arena *arena, size_t needed)
{
#ifdef __SANITIZE_ADDRESS__
    /* A chunk per allocation lets the sanitizer see overruns. */
    (void)arena;
    return needed;
#else
    size_t grown = arena->chunk ? MIN(arena->chunk->size + arena->chunk->size / 2, (size_t)LARGEST_CHUNK) : FIRST_CHUNK;
    return MAX(grown & ~(size_t)7, needed);
#endif
}

static void free_chunks(ArenaChunk *chunk)
{
    while (chunk) {
        ArenaChunk *previous = chunk->previous;
        free(chunk);
        chunk = previous;
    }
}

void *arena_grow(Arena *arena, size_t size)
{
    ArenaChunk *chunk = arena->spare;
    if (chunk) {
        arena->spare = chunk->previous;
        if (chunk->size < size) {
            free(chunk);
            chunk = NULL;
        }
    }
    if (!chunk) {
        size_t capacity = next_chunk_size(arena, size);
        chunk = checked_malloc(sizeof(ArenaChunk) + capacity);
        /* An arena that grows by steps is likely to go on. A reserve is only a guess. */
        if (capacity > size)
            memory_will_fill(chunk, capacity);
        chunk->size = capacity;
    }
    chunk->previous = arena->chunk;
    arena->chunk = chunk;
    arena->at = (uintptr_t)chunk->data + size;
    arena->end = (uintptr_t)chunk->data + chunk->size;
    return chunk->data;
}

void arena_reserve(Arena *arena, size_t size)
{
#ifdef __SANITIZE_ADDRESS__
    size = 0;
#endif
    arena->at = (uintptr_t)arena_alloc(arena, size);
}

Bytes arena_bytes(Arena *arena, Bytes bytes)
{
    char *copy = arena_alloc(arena, bytes.size + 1);
    if (bytes.size)
        memcpy(copy, bytes.data, bytes.size);
    copy[bytes.size] = '\0';
    return bytes_make(copy, bytes.size);
}

Bytes arena_vprintf(Arena *arena, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    size_t size = (size_t)vsnprintf(NULL, 0, format, again);
    va_end(again);
    char *text = arena_alloc(arena, size + 1);
    vsnprintf(text, size + 1, format, arguments);
    return bytes_make(text, size);
}

Bytes arena_printf(Arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    Bytes text = arena_vprintf(arena, format, arguments);
    va_end(arguments);
    return text;
}

void arena_rewind(Arena *arena, ArenaMark mark)
{
    while (arena->chunk != mark.chunk) {
        ArenaChunk *chunk = arena->chunk;
        arena->chunk = chunk->previous;
        chunk->previous = arena->spare;
        arena->spare = chunk;
    }
#ifdef __SANITIZE_ADDRESS__
    free_chunks(arena->spare);
    arena->spare = NULL;
#endif
    arena->at = mark.at;
    arena->end = mark.chunk ? (uintptr_t)mark.chunk->data + mark.chunk->size : 0;
}

void arena_reset(Arena *arena)
{
    arena_rewind(arena, (ArenaMark){0});
}

void arena_free(Arena *arena)
{
    free_chunks(arena->chunk);
    free_chunks(arena->spare);
    *arena = (Arena){0};
}

void arena_adopt(Arena *arena, Arena *other)
{
    if (other->chunk) {
        ArenaChunk *oldest = other->chunk;
        while (oldest->previous)
            oldest = oldest->previous;
        oldest->previous = arena->chunk;
        *arena = (Arena){other->at, other->end, other->chunk, arena->spare};
        other->chunk = NULL;
    }
    arena_free(other);
}
