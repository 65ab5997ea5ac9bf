#include "support/bytes.h"

size_t bytes_find(Bytes bytes, Bytes needle)
{
    if (needle.size == 0 || needle.size > bytes.size)
        return needle.size ? BYTES_NOT_FOUND : 0;
    const char *found = memmem(bytes.data, bytes.size, needle.data, needle.size);
    return found ? (size_t)(found - bytes.data) : BYTES_NOT_FOUND;
}

size_t bytes_find_last(Bytes bytes, Bytes needle)
{
    for (size_t end = bytes.size + 1; end-- > needle.size;)
        if (bytes_ends_with(bytes_first(bytes, end), needle))
            return end - needle.size;
    return BYTES_NOT_FOUND;
}

bool bytes_in_list(Bytes word, const char *list)
{
    if (word.size == 0 || memchr(word.data, ' ', word.size))
        return false;
    const char *end = list + strlen(list);
    for (const char *at = list; (at = memmem(at, (size_t)(end - at), word.data, word.size)); at++)
        if ((at == list || at[-1] == ' ') && (at + word.size == end || at[word.size] == ' '))
            return true;
    return false;
}

bool bytes_starts_with_any(Bytes text, const char *list)
{
    for (Bytes rest = bytes_of(list); rest.size;)
        if (bytes_starts_with(text, bytes_split(&rest, ' ')))
            return true;
    return false;
}

Bytes bytes_split(Bytes *rest, char separator)
{
    const char *found = rest->size ? memchr(rest->data, separator, rest->size) : NULL;
    Bytes head = found ? bytes_between(rest->data, found) : *rest;
    *rest = bytes_after(*rest, head.size + 1);
    return head;
}

static bool is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

Bytes bytes_trim(Bytes bytes)
{
    while (bytes.size && is_space(bytes.data[bytes.size - 1]))
        bytes.size--;
    while (bytes.size && is_space(bytes.data[0]))
        bytes = bytes_after(bytes, 1);
    return bytes;
}

bool bytes_parse_u64(Bytes text, unsigned base, uint64_t *out)
{
    uint64_t value = 0;
    for (size_t i = 0; i < text.size; i++) {
        unsigned c = (unsigned char)text.data[i], digit = c - '0';
        if (digit > 9)
            digit = (c | 0x20) >= 'a' ? (c | 0x20) - 'a' + 10 : base;
        if (digit >= base || __builtin_mul_overflow(value, base, &value) ||
            __builtin_add_overflow(value, digit, &value))
            return false;
    }
    *out = value;
    return text.size > 0;
}
