#include "support/buffer.h"

#include "support/memory.h"

#include <stdio.h>

void buffer_free(Buffer *buffer)
{
    free(buffer->data);
    *buffer = (Buffer){0};
}

void buffer_grow(Buffer *buffer, size_t extra)
{
    buffer->capacity = MAX(buffer->size + extra + 1, MAX(buffer->capacity * 2, (size_t)256));
    buffer->data = checked_realloc(buffer->data, buffer->capacity);
}

void buffer_uleb(Buffer *buffer, uint64_t value)
{
    char *first = buffer_reserve(buffer, 10), *at = first;
    for (; value >= 0x80; value >>= 7)
        *at++ = (char)(value | 0x80);
    *at++ = (char)value;
    buffer->size += (size_t)(at - first);
}

void buffer_decimal(Buffer *buffer, uint64_t value)
{
    enum { MOST_DIGITS = 20 };
    /* The copy has a fixed size, which is faster than an exact one; the surplus is not kept. */
    char digits[2 * MOST_DIGITS] = {0}, *end = digits + MOST_DIGITS, *first = end;
    for (; value >= 100; value /= 100) {
        unsigned pair = (unsigned)(value % 100);
        *--first = (char)('0' + pair % 10);
        *--first = (char)('0' + pair / 10);
    }
    *--first = (char)('0' + (unsigned)value % 10);
    if (value >= 10)
        *--first = (char)('0' + (unsigned)value / 10);
    memcpy(buffer_reserve(buffer, MOST_DIGITS), first, MOST_DIGITS);
    buffer->size += (size_t)(end - first);
}

void buffer_signed_decimal(Buffer *buffer, int64_t value)
{
    if (value < 0)
        buffer_char(buffer, '-');
    buffer_decimal(buffer, value < 0 ? 0 - (uint64_t)value : (uint64_t)value);
}

void buffer_hex(Buffer *buffer, Bytes bytes)
{
    for (size_t i = 0; i < bytes.size; i++)
        buffer_printf(buffer, "%02x", (uint8_t)bytes.data[i]);
}

void buffer_vprintf(Buffer *buffer, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    char *at = buffer_reserve(buffer, 128);
    size_t room = buffer->capacity - buffer->size;
    size_t size = (size_t)vsnprintf(at, room, format, arguments);
    if (size >= room)
        vsnprintf(buffer_reserve(buffer, size), size + 1, format, again);
    buffer->size += size;
    va_end(again);
}

void buffer_printf(Buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(buffer, format, arguments);
    va_end(arguments);
}

const char *buffer_c_string(Buffer *buffer)
{
    *buffer_reserve(buffer, 1) = '\0';
    return buffer->data;
}
