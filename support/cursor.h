/* Binary input. The first overrun sticks and later reads yield zero: test `failed` once per record, and before a
 * value sizes a loop or an allocation. */
#pragma once

#include "support/bytes.h"

#include <endian.h>

typedef struct {
    const uint8_t *at, *end;
    bool failed;
} Cursor;

static inline uint16_t load_le16(const void *p)
{
    uint16_t value;
    memcpy(&value, p, sizeof value);
    return le16toh(value);
}

static inline uint32_t load_le32(const void *p)
{
    uint32_t value;
    memcpy(&value, p, sizeof value);
    return le32toh(value);
}

static inline uint64_t load_le64(const void *p)
{
    uint64_t value;
    memcpy(&value, p, sizeof value);
    return le64toh(value);
}

static inline void store_le32(void *p, uint32_t value)
{
    value = htole32(value);
    memcpy(p, &value, sizeof value);
}

static inline void store_le64(void *p, uint64_t value)
{
    value = htole64(value);
    memcpy(p, &value, sizeof value);
}

static inline Cursor cursor_over(Bytes bytes)
{
    const uint8_t *first = (const uint8_t *)(bytes.data ? bytes.data : "");
    Cursor cursor = {first, first + bytes.size, false};
    return cursor;
}

static inline size_t cursor_left(const Cursor *c)
{
    return (size_t)(c->end - c->at);
}

/* Divides instead of multiplying, so a corrupt count cannot wrap. `size` is never zero. */
static inline const uint8_t *cursor_take(Cursor *c, uint64_t count, size_t size)
{
    if (c->failed || count > cursor_left(c) / size) {
        c->failed = true;
        return NULL;
    }
    const uint8_t *first = c->at;
    c->at += count * size;
    return first;
}

static inline Bytes cursor_bytes(Cursor *c, uint64_t size)
{
    const uint8_t *first = cursor_take(c, size, 1);
    return bytes_make(first, first ? size : 0);
}

static inline uint8_t cursor_u8(Cursor *c)
{
    const uint8_t *p = cursor_take(c, 1, 1);
    return p ? *p : 0;
}

static inline uint16_t cursor_u16(Cursor *c)
{
    const uint8_t *p = cursor_take(c, 1, sizeof(uint16_t));
    return p ? load_le16(p) : 0;
}

static inline uint32_t cursor_u32(Cursor *c)
{
    const uint8_t *p = cursor_take(c, 1, sizeof(uint32_t));
    return p ? load_le32(p) : 0;
}

static inline uint64_t cursor_u64(Cursor *c)
{
    const uint8_t *p = cursor_take(c, 1, sizeof(uint64_t));
    return p ? load_le64(p) : 0;
}

/* A number that does not fit 64 bits fails the cursor. */
static inline uint64_t cursor_uleb(Cursor *c)
{
    uint64_t value = 0;
    for (unsigned shift = 0; !c->failed && c->at < c->end && shift < 64; shift += 7) {
        uint64_t byte = *c->at++;
        if (shift == 63 && byte > 1)
            break;
        value |= (byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    c->failed = true;
    return 0;
}
