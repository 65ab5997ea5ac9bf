/* Memory that is released all at once. A zeroed Arena is empty. One thread at a time. */
#pragma once

#include "support/bytes.h"

#include <stdarg.h>

typedef struct ArenaChunk ArenaChunk;

typedef struct {
    uintptr_t at, end;
    ArenaChunk *chunk;
    ArenaChunk *spare; /* kept by arena_rewind for the next allocations */
} Arena;

typedef struct {
    uintptr_t at;
    ArenaChunk *chunk;
} ArenaMark;

#define ARENA_NEW(arena, Type) ((Type *)arena_zeroed(arena, sizeof(Type)))
#define ARENA_ARRAY(arena, Type, count) ((Type *)arena_alloc(arena, sizeof(Type) * (size_t)(count)))
#define ARENA_ZEROED(arena, Type, count) ((Type *)arena_zeroed(arena, sizeof(Type) * (size_t)(count)))
#define ARENA_COPY(arena, Type, items, count) ((Type *)arena_copy(arena, items, sizeof(Type) * (size_t)(count)))

/* Takes `size` bytes from a new chunk. For arena_alloc only. */
void *arena_grow(Arena *arena, size_t size) __attribute__((returns_nonnull));

/* Aligned to 8 bytes and never NULL. */
static inline void *arena_alloc(Arena *arena, size_t size)
{
    size = (size + 7) & ~(size_t)7;
    if (__builtin_expect(size >= arena->end - arena->at, 0))
        return arena_grow(arena, size);
    void *block = (void *)arena->at;
    arena->at += size;
    return block;
}

static inline void *arena_zeroed(Arena *arena, size_t size)
{
    return memset(arena_alloc(arena, size), 0, size);
}

static inline void *arena_copy(Arena *arena, const void *data, size_t size)
{
    void *block = arena_alloc(arena, size);
    return size ? memcpy(block, data, size) : block;
}

/* Makes the next `size` bytes come from one chunk. */
void arena_reserve(Arena *arena, size_t size);

/* Both results are followed by a NUL that their size does not count. */
Bytes arena_bytes(Arena *arena, Bytes bytes);
Bytes arena_printf(Arena *arena, const char *format, ...) PRINTF_LIKE(2);
Bytes arena_vprintf(Arena *arena, const char *format, va_list arguments);

static inline ArenaMark arena_mark(const Arena *arena)
{
    ArenaMark mark = {arena->at, arena->chunk};
    return mark;
}

/* Takes back what was allocated since `mark`, and keeps the memory for reuse. */
void arena_rewind(Arena *arena, ArenaMark mark);
void arena_reset(Arena *arena);
void arena_free(Arena *arena);

/* Gives `arena` all that is in `other`, which becomes empty. */
void arena_adopt(Arena *arena, Arena *other);
