/* Growable output on the heap, for text and binary data. A zeroed Buffer is empty. */
#pragma once

#include "support/cursor.h"

#include <stdarg.h>

typedef struct {
    char *data;
    size_t size, capacity;
} Buffer;

#define BUFFER_LITERAL(buffer, literal) buffer_append(buffer, "" literal, sizeof(literal) - 1)

void buffer_free(Buffer *buffer);
void buffer_grow(Buffer *buffer, size_t extra);

/* Where the next `extra` bytes can be written; the caller then adds to `size`. */
static inline char *buffer_reserve(Buffer *buffer, size_t extra)
{
    if (__builtin_expect(buffer->capacity - buffer->size <= extra, 0))
        buffer_grow(buffer, extra);
    return buffer->data + buffer->size;
}

/* Appends `size` uninitialised bytes and returns them. */
static inline char *buffer_extend(Buffer *buffer, size_t size)
{
    char *at = buffer_reserve(buffer, size);
    buffer->size += size;
    return at;
}

static inline void buffer_append(Buffer *buffer, const void *data, size_t size)
{
    if (size)
        memcpy(buffer_extend(buffer, size), data, size);
}

static inline void buffer_bytes(Buffer *buffer, Bytes bytes)
{
    buffer_append(buffer, bytes.data, bytes.size);
}

static inline void buffer_text(Buffer *buffer, const char *text)
{
    buffer_append(buffer, text, strlen(text));
}

static inline void buffer_char(Buffer *buffer, char c)
{
    *buffer_extend(buffer, 1) = c;
}

static inline void buffer_repeat(Buffer *buffer, char c, size_t count)
{
    memset(buffer_extend(buffer, count), c, count);
}

static inline void buffer_le32(Buffer *buffer, uint32_t value)
{
    store_le32(buffer_extend(buffer, sizeof value), value);
}

static inline void buffer_le64(Buffer *buffer, uint64_t value)
{
    store_le64(buffer_extend(buffer, sizeof value), value);
}

static inline Bytes buffer_view(const Buffer *buffer)
{
    return bytes_make(buffer->data, buffer->size);
}

void buffer_uleb(Buffer *buffer, uint64_t value);
void buffer_decimal(Buffer *buffer, uint64_t value);
/* Each is followed by `suffix`, which has one or two characters. */
void buffer_decimals(Buffer *buffer, const UnalignedU64 *values, size_t count, const char *suffix);
void buffer_signed_decimal(Buffer *buffer, int64_t value);
/* Two lower-case digits for each byte. */
void buffer_hex(Buffer *buffer, Bytes bytes);
void buffer_printf(Buffer *buffer, const char *format, ...) PRINTF_LIKE(2);
void buffer_vprintf(Buffer *buffer, const char *format, va_list arguments) __attribute__((format(printf, 2, 0)));

/* The contents followed by a NUL, valid until the next append. */
const char *buffer_c_string(Buffer *buffer);
