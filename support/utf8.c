#include "support/utf8.h"

size_t utf8_length(Bytes text)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const uint8_t *bytes = (const uint8_t *)text.data;
    if (text.size == 0 || bytes[0] < 0x80)
        return MIN(text.size, 1);
    size_t length = bytes[0] >= 0xf8 ? 0 : bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : bytes[0] >= 0xc0 ? 2 : 0;
    if (length == 0 || length > text.size)
        return 0;
    uint32_t code = bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3f);
    }
    bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
    return code >= smallest[length] && code <= 0x10ffff && !is_surrogate ? length : 0;
}

/* C0 and C1 controls, and the marks that reorder a line. */
static bool steers_terminal(const unsigned char *c, size_t length)
{
    if (length == 1)
        return c[0] < ' ' || c[0] == 0x7f;
    if (length == 2)
        return c[0] == 0xc2 && c[1] < 0xa0;
    return c[0] == 0xe2 &&
           ((c[1] == 0x80 && c[2] >= 0xa8 && c[2] <= 0xae) || (c[1] == 0x81 && c[2] >= 0xa6 && c[2] <= 0xa9));
}

size_t utf8_printable_length(Bytes text)
{
    size_t length = utf8_length(text);
    return length && !steers_terminal((const unsigned char *)text.data, length) ? length : 0;
}

static void append_character(uint32_t code, Buffer *out)
{
    unsigned more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    buffer_char(out, (char)(more ? 0xff80U >> more | code >> 6 * more : code));
    while (more-- > 0)
        buffer_char(out, (char)(0x80 | (code >> 6 * more & 0x3f)));
}

bool utf8_from_utf16(Bytes text, Buffer *out)
{
    bool is_big_endian = bytes_consume(&text, BYTES("\xfe\xff"));
    if (!is_big_endian && !bytes_consume(&text, BYTES("\xff\xfe")))
        return false;
    uint32_t high = 0; /* the first half of a surrogate pair */
    for (size_t i = 0; i + 1 < text.size; i += 2) {
        uint32_t unit = is_big_endian ? __builtin_bswap16(load_le16(text.data + i)) : load_le16(text.data + i);
        bool is_high = unit >> 10 == 0xd800 >> 10;
        if (!is_high)
            append_character(high ? 0x10000 + ((high & 0x3ff) << 10 | (unit & 0x3ff)) : unit, out);
        high = is_high ? unit : 0;
    }
    return true;
}
