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

enum { DECIMAL_ROOM = 20, EIGHT_DIGITS = 100000000 };

/* The eight digits of a number below 10^8, as values from 0 to 9, with the first in the lowest byte. Each step divides
 * all parts of the word at once. */
static inline uint64_t eight_digits(uint64_t value)
{
    uint64_t fours = value / 10000 | value % 10000 << 32;
    uint64_t hundreds = fours * 10486 >> 20 & 0x0000007f0000007f, pairs = hundreds | (fours - hundreds * 100) << 16;
    uint64_t tens = pairs * 103 >> 10 & 0x000f000f000f000f;
    return tens | (pairs - tens * 10) << 8;
}

static char *long_decimal_write(char *at, uint64_t value);

/* The lengths of counts cannot be predicted, so up to eight digits take no branch. */
static inline char *decimal_write(char *at, uint64_t value)
{
    if (value >= EIGHT_DIGITS)
        return long_decimal_write(at, value);
    uint64_t digits = eight_digits(value);
    unsigned zeros = (unsigned)__builtin_ctzll(digits | UINT64_C(1) << 56) / 8;
    store_le64(at, (digits | 0x3030303030303030) >> zeros * 8);
    return at + 8 - zeros;
}

static char *long_decimal_write(char *at, uint64_t value)
{
    at = decimal_write(at, value / EIGHT_DIGITS);
    store_le64(at, eight_digits(value % EIGHT_DIGITS) | 0x3030303030303030);
    return at + 8;
}

void buffer_decimal(Buffer *buffer, uint64_t value)
{
    buffer->size = (size_t)(decimal_write(buffer_reserve(buffer, DECIMAL_ROOM), value) - buffer->data);
}

void buffer_decimals(Buffer *buffer, const UnalignedU64 *values, size_t count, const char *suffix)
{
    char padded[2] = {suffix[0], suffix[1]};
    size_t suffix_size = 1 + (suffix[1] != 0);
    char *at = buffer_reserve(buffer, count * (DECIMAL_ROOM + sizeof padded));
    for (size_t i = 0; i < count; i++) {
        if (values[i] < 10)
            *at++ = (char)('0' + values[i]);
        else
            at = decimal_write(at, values[i]);
        memcpy(at, padded, sizeof padded);
        at += suffix_size;
    }
    buffer->size = (size_t)(at - buffer->data);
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
