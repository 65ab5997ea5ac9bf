/* Names are bytes, but JSON and HTML must be UTF-8. */
#pragma once

#include "support/buffer.h"

/* The length of the character that `text` starts with, or 0 if that is not valid UTF-8. */
size_t utf8_length(Bytes text);

/* The same, but also 0 for a character that steers a terminal: a control, or a mark that reorders the line. */
size_t utf8_printable_length(Bytes text);

/* Appends `text` as UTF-8 if it is UTF-16 with a byte order mark, and otherwise returns false. */
bool utf8_from_utf16(Bytes text, Buffer *out);
