/* A borrowed run of bytes. Names and text are never assumed to end in NUL. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    const char *data;
    size_t size;
} Bytes;

/* For numbers that may be used where they lie in a file. A pointer to one must not become a plain one. */
typedef uint64_t UnalignedU64 __attribute__((aligned(1)));

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define INLINED static inline __attribute__((always_inline))
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

#define BYTES(literal) bytes_make("" literal, sizeof(literal) - 1)
#define BYTES_INIT(literal) {"" literal, sizeof(literal) - 1}
/* The two arguments of a "%.*s". */
#define BYTES_ARG(bytes) (int)(bytes).size, (bytes).size ? (bytes).data : ""

/* Without the empty statement, GCC drops the calls of a function that only prefetches. */
static inline void prefetch(const void *at)
{
    __builtin_prefetch(at);
    __asm__ volatile("");
}

/* For data of a few cache lines. */
static inline void prefetch_short(const void *data, size_t size)
{
    prefetch(data);
    prefetch((const char *)data + size / 2);
    prefetch((const char *)data + size);
}

static inline Bytes bytes_make(const void *data, size_t size)
{
    Bytes bytes = {(const char *)data, size};
    return bytes;
}

static inline Bytes bytes_of(const char *text)
{
    return bytes_make(text, strlen(text));
}

static inline Bytes bytes_between(const char *first, const char *end)
{
    return bytes_make(first, (size_t)(end - first));
}

static inline Bytes bytes_first(Bytes bytes, size_t count)
{
    return bytes_make(bytes.data, MIN(count, bytes.size));
}

/* What follows the first `count` bytes. */
static inline Bytes bytes_after(Bytes bytes, size_t count)
{
    count = MIN(count, bytes.size);
    return count ? bytes_make(bytes.data + count, bytes.size - count) : bytes;
}

static inline bool bytes_equal(Bytes a, Bytes b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static inline int bytes_compare(Bytes a, Bytes b)
{
    size_t common = MIN(a.size, b.size);
    int order = common ? memcmp(a.data, b.data, common) : 0;
    return order ? order : (a.size > b.size) - (a.size < b.size);
}

static inline bool bytes_starts_with(Bytes bytes, Bytes prefix)
{
    return bytes_equal(bytes_first(bytes, prefix.size), prefix);
}

static inline bool bytes_ends_with(Bytes bytes, Bytes suffix)
{
    return bytes.size >= suffix.size && bytes_equal(bytes_after(bytes, bytes.size - suffix.size), suffix);
}

/* Drops `prefix` if `bytes` starts with it. */
static inline bool bytes_consume(Bytes *bytes, Bytes prefix)
{
    if (!bytes_starts_with(*bytes, prefix))
        return false;
    *bytes = bytes_after(*bytes, prefix.size);
    return true;
}

#define BYTES_NOT_FOUND SIZE_MAX

size_t bytes_find(Bytes bytes, Bytes needle);
size_t bytes_find_last(Bytes bytes, Bytes needle);

static inline bool bytes_contains(Bytes bytes, Bytes needle)
{
    return bytes_find(bytes, needle) != BYTES_NOT_FOUND;
}

/* Whether `word` is one of the words of `list`, which are separated by spaces. */
bool bytes_in_list(Bytes word, const char *list);
/* Whether `text` starts with one of them. */
bool bytes_starts_with_any(Bytes text, const char *list);

/* Returns what precedes the first `separator` and leaves what follows it in `rest`; all of it if there is none. */
Bytes bytes_split(Bytes *rest, char separator);

/* Without ASCII white space at either end. */
Bytes bytes_trim(Bytes bytes);

/* Unlike isdigit, this reads no table: scanners call it for every character. */
static inline bool char_is_digit(char c)
{
    return (unsigned char)(c - '0') < 10;
}

/* The whole of `text` must be digits of `base` (up to 16) whose value fits. */
bool bytes_parse_u64(Bytes text, unsigned base, uint64_t *out);
