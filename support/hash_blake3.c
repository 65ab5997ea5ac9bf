/* From the BLAKE3 specification: Debian 12 has no C library for it. The input is cut into chunks, which are the leaves
 * of a binary tree whose left subtrees are complete. */
#include "support/hash_blake3.h"

#include "support/cursor.h"

enum { BLOCK_SIZE = 64, CHUNK_SIZE = 1024 };
enum { CHUNK_START = 1, CHUNK_END = 2, PARENT = 4, ROOT = 8 };

typedef struct {
    uint32_t words[8];
} Chain;

static const Chain initial = {
    {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19}};

static inline uint32_t rotate(uint32_t word, int bits)
{
    return word >> bits | word << (32 - bits);
}

static inline void mix(uint32_t *state, int a, int b, int c, int d, const uint32_t *pair)
{
    state[d] = rotate(state[d] ^ (state[a] += state[b] + pair[0]), 16);
    state[b] = rotate(state[b] ^ (state[c] += state[d]), 12);
    state[d] = rotate(state[d] ^ (state[a] += state[b] + pair[1]), 8);
    state[b] = rotate(state[b] ^ (state[c] += state[d]), 7);
}

/* Overwrites `message`. */
static Chain compress(Chain chain, uint32_t message[16], uint64_t chunk_number, uint32_t size, uint32_t flags)
{
    static const uint8_t permutation[16] = {2, 6, 3, 10, 7, 0, 4, 13, 1, 11, 12, 5, 9, 14, 15, 8};
    uint32_t state[16] = {[12] = (uint32_t)chunk_number, (uint32_t)(chunk_number >> 32), size, flags}, old[16];
    memcpy(state, chain.words, sizeof chain.words);
    memcpy(state + 8, initial.words, 4 * sizeof(uint32_t));
    for (int round = 0; round < 7; round++) {
        mix(state, 0, 4, 8, 12, message);
        mix(state, 1, 5, 9, 13, message + 2);
        mix(state, 2, 6, 10, 14, message + 4);
        mix(state, 3, 7, 11, 15, message + 6);
        mix(state, 0, 5, 10, 15, message + 8);
        mix(state, 1, 6, 11, 12, message + 10);
        mix(state, 2, 7, 8, 13, message + 12);
        mix(state, 3, 4, 9, 14, message + 14);
        memcpy(old, message, sizeof old);
#pragma GCC unroll 16
        for (int i = 0; i < 16; i++)
            message[i] = old[permutation[i]];
    }
    for (int i = 0; i < 8; i++)
        chain.words[i] = state[i] ^ state[i + 8];
    return chain;
}

static Chain hash_chunk(Bytes rest, uint64_t number, uint32_t last_flags)
{
    Chain chain = initial;
    uint32_t flags = CHUNK_START;
    do {
        Bytes block = bytes_first(rest, BLOCK_SIZE);
        rest = bytes_after(rest, BLOCK_SIZE);
        uint32_t message[16] = {0};
        if (block.size)
            memcpy(message, block.data, block.size);
        for (int i = 0; i < 16; i++)
            message[i] = le32toh(message[i]);
        chain = compress(chain, message, number, (uint32_t)block.size, rest.size ? flags : flags | last_flags);
        flags = 0;
    } while (rest.size);
    return chain;
}

static Chain hash_tree(Bytes bytes, uint64_t first_chunk, uint32_t flags)
{
    if (bytes.size <= CHUNK_SIZE)
        return hash_chunk(bytes, first_chunk, flags | CHUNK_END);
    size_t half = (size_t)1 << (63 - __builtin_clzll(bytes.size - 1));
    Chain left = hash_tree(bytes_first(bytes, half), first_chunk, 0);
    Chain right = hash_tree(bytes_after(bytes, half), first_chunk + half / CHUNK_SIZE, 0);
    uint32_t message[16];
    memcpy(message, left.words, sizeof left.words);
    memcpy(message + 8, right.words, sizeof right.words);
    return compress(initial, message, 0, BLOCK_SIZE, flags | PARENT);
}

uint64_t hash_blake3(Bytes bytes)
{
    Chain root = hash_tree(bytes, 0, ROOT);
    return root.words[0] | (uint64_t)root.words[1] << 32;
}
