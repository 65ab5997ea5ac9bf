/* MD5 (RFC 1321) is one long chain of dependent steps, so a single text cannot go faster, and no common library hashes
 * several at a time. Here each lane of a vector works on its own text, and takes the next when that one ends. */
#include "support/md5_lanes.h"

#include "support/simd.h"

enum {
    LANES = 8,
    VECTORS = 3, /* independent chains, which keep the processor busy while each waits for its last step */
    TEXTS = LANES * VECTORS,
    BLOCK = 64,
    BLOCK_WORDS = 16,
    LENGTH_SIZE = 8,
};

typedef uint32_t Words __attribute__((vector_size(LANES * sizeof(uint32_t))));

typedef uintptr_t Addresses __attribute__((vector_size(sizeof(Words)), may_alias));

/* Each field has an entry for each lane, so that all can step on together. */
typedef struct {
    _Alignas(Addresses) uintptr_t next[TEXTS]; /* the block to mix in */
    uintptr_t step[TEXTS];                     /* BLOCK, or 0 if the lane is idle */
    uintptr_t whole_end[TEXTS];                /* of the whole blocks of the text */
    uintptr_t tail_start[TEXTS], tail_end[TEXTS];
    uint64_t *hash[TEXTS];
    char tail[TEXTS][3 * BLOCK]; /* the rest of the text, the padding and the length: one block or two */
} Lanes;

static const uint32_t first_state[4] = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476};
static const uint8_t rotations[4][4] = {{7, 12, 17, 22}, {5, 9, 14, 20}, {4, 11, 16, 23}, {6, 10, 15, 21}};
static const uint32_t sines[64] = {
    0xd76aa478, 0xe8c7b756, 0x242070db, 0xc1bdceee, 0xf57c0faf, 0x4787c62a, 0xa8304613, 0xfd469501,
    0x698098d8, 0x8b44f7af, 0xffff5bb1, 0x895cd7be, 0x6b901122, 0xfd987193, 0xa679438e, 0x49b40821,
    0xf61e2562, 0xc040b340, 0x265e5a51, 0xe9b6c7aa, 0xd62f105d, 0x02441453, 0xd8a1e681, 0xe7d3fbc8,
    0x21e1cde6, 0xc33707d6, 0xf4d50d87, 0x455a14ed, 0xa9e3e905, 0xfcefa3f8, 0x676f02d9, 0x8d2a4c8a,
    0xfffa3942, 0x8771f681, 0x6d9d6122, 0xfde5380c, 0xa4beea44, 0x4bdecfa9, 0xf6bb4b60, 0xbebfbc70,
    0x289b7ec6, 0xeaa127fa, 0xd4ef3085, 0x04881d05, 0xd9d4d039, 0xe6db99e5, 0x1fa27cf8, 0xc4ac5665,
    0xf4292244, 0x432aff97, 0xab9423a7, 0xfc93a039, 0x655b59c3, 0x8f0ccc92, 0xffeff47d, 0x85845dd1,
    0x6fa87e4f, 0xfe2ce6e0, 0xa3014314, 0x4e0811a1, 0xf7537e82, 0xbd3af235, 0x2ad7d2bb, 0xeb86d391,
};

/* Gives out[i] the i-th of the LANES words at `offset` in each block. */
INLINED void transpose(const uintptr_t *blocks, size_t offset, Words *out)
{
    Words rows[LANES], pairs[LANES];
#pragma GCC unroll 8
    for (int i = 0; i < LANES; i++)
        memcpy(&rows[i], (const char *)blocks[i] + offset, sizeof(Words));
#pragma GCC unroll 4
    for (int i = 0; i < LANES; i += 2) {
        pairs[i] = __builtin_shufflevector(rows[i], rows[i + 1], 0, 8, 1, 9, 4, 12, 5, 13);
        pairs[i + 1] = __builtin_shufflevector(rows[i], rows[i + 1], 2, 10, 3, 11, 6, 14, 7, 15);
    }
#pragma GCC unroll 4
    for (int i = 0; i < LANES; i += 2) {
        int first = i / 4 * 4 + i / 2 % 2;
        rows[i] = __builtin_shufflevector(pairs[first], pairs[first + 2], 0, 1, 8, 9, 4, 5, 12, 13);
        rows[i + 1] = __builtin_shufflevector(pairs[first], pairs[first + 2], 2, 3, 10, 11, 6, 7, 14, 15);
    }
#pragma GCC unroll 4
    for (int i = 0; i < LANES / 2; i++) {
        out[i] = __builtin_shufflevector(rows[i], rows[i + 4], 0, 1, 2, 3, 8, 9, 10, 11);
        out[i + 4] = __builtin_shufflevector(rows[i], rows[i + 4], 4, 5, 6, 7, 12, 13, 14, 15);
    }
}

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "MD5's words are loaded as they lie in memory");

/* Mixes one block of each text into its lane of `state`. */
INLINED void add_blocks(Words state[VECTORS][4], const uintptr_t *blocks)
{
    Words words[VECTORS][BLOCK_WORDS], mixed[VECTORS][4];
#pragma GCC unroll 3
    for (size_t v = 0; v < VECTORS; v++) {
#pragma GCC unroll 4
        for (size_t i = 0; i < 4; i++)
            mixed[v][i] = state[v][i];
        transpose(blocks + v * LANES, 0, words[v]);
        transpose(blocks + v * LANES, sizeof(Words), words[v] + LANES);
    }
#pragma GCC unroll 64
    for (unsigned step = 0; step < 64; step++) {
        unsigned round = step / 16, rotation = rotations[round][step % 4];
        unsigned word = (round == 0 ? step : round == 1 ? 5 * step + 1 : round == 2 ? 3 * step + 5 : 7 * step) % 16;
#pragma GCC unroll 3
        for (size_t v = 0; v < VECTORS; v++) {
            Words *a = &mixed[v][-step % 4];
            Words b = mixed[v][(1 - step) % 4], c = mixed[v][(2 - step) % 4], d = mixed[v][(3 - step) % 4];
            Words sum = *a + sines[step] + words[v][word];
            sum += round == 0   ? d ^ (b & (c ^ d))
                   : round == 1 ? c ^ (d & (b ^ c))
                   : round == 2 ? b ^ (c ^ d)
                                : c ^ (b | ~d);
            *a = b + (sum << rotation | sum >> (32 - rotation));
        }
    }
#pragma GCC unroll 3
    for (size_t v = 0; v < VECTORS; v++)
#pragma GCC unroll 4
        for (size_t i = 0; i < 4; i++)
            state[v][i] += mixed[v][i];
}

INLINED void start_text(Lanes *lanes, size_t i, Bytes text, uint64_t *hash)
{
    size_t rest = text.size % BLOCK;
    /* Copying a whole block that ends with the text avoids a copy of unpredictable length. */
    char *end = lanes->tail[i] + BLOCK;
    if (text.size >= BLOCK)
        memcpy(end - BLOCK, text.data + text.size - BLOCK, BLOCK);
    else if (rest)
        memcpy(end - rest, text.data, rest);
#pragma GCC unroll 4
    for (size_t at = 0; at < 2 * (size_t)BLOCK; at += sizeof(Words))
        memcpy(end + at, &(Words){0}, sizeof(Words));
    *end = (char)0x80;
    char *tail_end = end - rest + (rest < BLOCK - LENGTH_SIZE ? BLOCK : 2 * BLOCK);
    store_le64(tail_end - LENGTH_SIZE, (uint64_t)text.size * 8);
    lanes->tail_start[i] = (uintptr_t)(end - rest);
    lanes->tail_end[i] = (uintptr_t)tail_end;
    lanes->whole_end[i] = (uintptr_t)text.data + text.size - rest;
    lanes->next[i] = text.size < BLOCK ? lanes->tail_start[i] : (uintptr_t)text.data;
    lanes->step[i] = BLOCK;
    lanes->hash[i] = hash;
}

INLINED void make_idle(Lanes *lanes, size_t i)
{
    lanes->next[i] = (uintptr_t)lanes->tail[i];
    lanes->step[i] = lanes->whole_end[i] = lanes->tail_end[i] = 0;
}

/* Returns a bit for each lane whose text has ended. */
INLINED uint32_t step_on(Lanes *lanes)
{
    enum { AT_ONCE = sizeof(Addresses) / sizeof(uintptr_t) };
    Addresses ended = {0}, bits;
    for (size_t i = 0; i < AT_ONCE; i++)
        bits[i] = (uintptr_t)1 << i;
#pragma GCC unroll 6
    for (size_t i = 0; i < TEXTS; i += AT_ONCE) {
        Addresses next = *(Addresses *)&lanes->next[i] + *(Addresses *)&lanes->step[i];
        Addresses is_at_tail = (Addresses)(next == *(Addresses *)&lanes->whole_end[i]);
        ended |= (Addresses)(next == *(Addresses *)&lanes->tail_end[i]) & bits << i;
        *(Addresses *)&lanes->next[i] = (next & ~is_at_tail) | (*(Addresses *)&lanes->tail_start[i] & is_at_tail);
    }
    uintptr_t all = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < AT_ONCE; i++)
        all |= ended[i];
    return (uint32_t)all;
}

INLINED void hash_each(const char *texts, size_t text_stride, char *hashes, size_t hash_stride, size_t count)
{
    Lanes lanes = {0};
    Words state[VECTORS][4] = {0};
    uint32_t busy = 0; /* a bit for each lane */
    size_t started = 0;
    for (uint32_t ended = (1U << TEXTS) - 1;; ended = step_on(&lanes)) {
        for (; ended; ended &= ended - 1) {
            unsigned i = (unsigned)__builtin_ctz(ended);
            Words *own = state[i / LANES];
            if (lanes.hash[i])
                *lanes.hash[i] = own[0][i % LANES] | (uint64_t)own[1][i % LANES] << 32;
            if (started == count) {
                make_idle(&lanes, i);
                busy &= ~(1U << i);
                continue;
            }
            const Bytes *later = (const Bytes *)(texts + MIN(started + TEXTS, count - 1) * text_stride);
            prefetch_short(later->data, later->size);
            start_text(&lanes, i, *(const Bytes *)(texts + started * text_stride),
                       (uint64_t *)(hashes + started * hash_stride));
#pragma GCC unroll 4
            for (size_t word = 0; word < 4; word++)
                own[word][i % LANES] = first_state[word];
            busy |= 1U << i;
            started++;
        }
        if (!busy)
            return;
        add_blocks(state, lanes.next);
    }
}

DEFINE_VECTORISED(hash_each_vectorised,
                  (const char *texts, size_t text_stride, char *hashes, size_t hash_stride, size_t count),
                  (texts, text_stride, hashes, hash_stride, count), hash_each)

void hash_md5_each(const Bytes *texts, size_t text_stride, uint64_t *hashes, size_t hash_stride, size_t count)
{
    hash_each_vectorised((const char *)texts, text_stride, (char *)hashes, hash_stride, count);
}
