#include "support/llvm_order/hash_city.h"

#include "support/cursor.h"

static const uint64_t CITY_SEED = 0xff51afd7ed558ccd;
static const uint64_t CITY[4] = {0xc3a5c85c97cb3127, 0xb492b66fbe98f273, 0x9ae16a3b2f90404f, 0xc949d7c7509e6557};

typedef struct {
    uint64_t low, high;
} Lane;

static uint64_t rotate(uint64_t value, unsigned bits)
{
    return value >> bits | value << (64 - bits);
}

static uint64_t fold(uint64_t value)
{
    return value ^ value >> 47;
}

static uint64_t city_pair(uint64_t low, uint64_t high)
{
    const uint64_t multiplier = 0x9ddfea08eb382d69;
    return fold((high ^ fold((low ^ high) * multiplier)) * multiplier) * multiplier;
}

static uint64_t word(const char *text, size_t index)
{
    return load_le64(text + 8 * index);
}

/* Half of the hash of 33 to 64 bytes. */
static Lane city_half(uint64_t start, uint64_t salt, const char *chunk)
{
    uint64_t middle = start + word(chunk, 1), sum = middle + word(chunk, 2);
    return (Lane){sum + salt, rotate(start + salt, 52) + rotate(sum, 31) + rotate(start, 37) + rotate(middle, 7)};
}

static uint64_t city_up_to_64(const char *text, size_t size)
{
    const char *tail = text + size - 32;
    Lane front = city_half(word(text, 0) + (size + word(tail, 2)) * CITY[0], word(text, 3), text);
    Lane back = city_half(word(text, 2) + word(tail, 0), word(tail, 3), tail);
    uint64_t mixed = fold((front.low + back.high) * CITY[2] + (back.low + front.high) * CITY[0]);
    return fold((CITY_SEED ^ mixed * CITY[0]) + front.high) * CITY[2];
}

static uint64_t city_up_to_32(const char *text, size_t size)
{
    const char *end = text + size;
    if (size > 16) {
        uint64_t first = word(text, 0) * CITY[1], second = word(text, 1), last = load_le64(end - 8) * CITY[2];
        return city_pair(rotate(first - second, 43) + rotate(last ^ CITY_SEED, 30) + load_le64(end - 16) * CITY[0],
                         first + rotate(second ^ CITY[3], 20) - last + size + CITY_SEED);
    }
    if (size > 8) {
        uint64_t last = load_le64(end - 8);
        return city_pair(CITY_SEED ^ word(text, 0), rotate(last + size, (unsigned)size)) ^ last;
    }
    if (size > 3)
        return city_pair(size + ((uint64_t)load_le32(text) << 3), CITY_SEED ^ load_le32(end - 4));
    if (size == 0)
        return CITY[2] ^ CITY_SEED;
    const uint8_t *bytes = (const uint8_t *)text;
    uint64_t head = bytes[0] + 256U * bytes[size / 2], rest = size + (uint64_t)bytes[size - 1] * 4;
    return fold(head * CITY[2] ^ rest * CITY[3] ^ CITY_SEED) * CITY[2];
}

static Lane city_absorb(uint64_t low, uint64_t high, const char *chunk)
{
    uint64_t start = low + word(chunk, 0), sum = start + word(chunk, 1) + word(chunk, 2);
    return (Lane){sum + word(chunk, 3), rotate(high + start + word(chunk, 3), 21) + rotate(sum, 44) + start};
}

/* Takes 64 bytes at a time; the last round overlaps the one before. */
static uint64_t city_long(const char *text, size_t size)
{
    uint64_t x = 0, y = CITY_SEED, z = city_pair(CITY_SEED, CITY[1]);
    Lane v = {rotate(CITY_SEED ^ CITY[1], 49), CITY_SEED * CITY[1]};
    Lane w = {fold(CITY_SEED), city_pair(v.high, fold(CITY_SEED))};
    for (size_t at = 0; at < size; at += 64) {
        const char *chunk = text + MIN(at, size - 64);
        uint64_t next_z = rotate(x + y + v.low + word(chunk, 1), 37) * CITY[1] ^ w.high;
        y = rotate(y + v.high + word(chunk, 6), 42) * CITY[1] + v.low + word(chunk, 5);
        x = rotate(z + w.low, 33) * CITY[1];
        z = next_z;
        v = city_absorb(v.high * CITY[1], z + w.low, chunk);
        w = city_absorb(x + w.high, y + word(chunk, 2), chunk + 32);
    }
    return city_pair(city_pair(v.low, w.low) + fold(y) * CITY[1] + z,
                     city_pair(v.high, w.high) + fold(size) * CITY[1] + x);
}

uint64_t hash_city(Bytes bytes)
{
    if (bytes.size <= 32)
        return city_up_to_32(bytes.data, bytes.size);
    return bytes.size <= 64 ? city_up_to_64(bytes.data, bytes.size) : city_long(bytes.data, bytes.size);
}
