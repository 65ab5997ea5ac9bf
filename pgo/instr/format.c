#include "pgo/instr/format.h"

#include "support/cursor.h"
#include "support/lines.h"

#define RAW_MEMORY_MAGIC UINT64_C(0xff6d70726f667281)

/* Bytes above 127 pass, since comments and names may be UTF-8. */
static bool looks_like_text(Bytes file)
{
    Bytes start = bytes_first(file, sizeof(uint64_t));
    for (size_t i = 0; i < start.size; i++) {
        unsigned char c = (unsigned char)start.data[i];
        bool is_control = c < ' ' && (c < '\t' || c > '\r');
        if (is_control || c == 0xff)
            return text_is_utf16(file);
    }
    return true;
}

InstrFormat instr_format_of(Bytes file)
{
    if (file.size == 0)
        return INSTR_FORMAT_EMPTY;
    Cursor cursor = cursor_over(file);
    uint64_t magic = cursor_u64(&cursor), swapped = __builtin_bswap64(magic);
    if (magic == INDEXED_MAGIC)
        return INSTR_FORMAT_INDEXED;
    if (magic == RAW_MAGIC_64 || magic == RAW_MAGIC_32 || swapped == RAW_MAGIC_64 || swapped == RAW_MAGIC_32)
        return INSTR_FORMAT_RAW;
    if (magic == RAW_MEMORY_MAGIC)
        return INSTR_FORMAT_RAW_MEMORY;
    return looks_like_text(file) ? INSTR_FORMAT_TEXT : INSTR_FORMAT_UNKNOWN;
}
