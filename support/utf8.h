/* Names are bytes, but JSON and HTML must be UTF-8. */
#pragma once

#include "support/buffer.h"

/* The length of the character that `text` starts with, or 0 if that is not valid UTF-8. */
size_t utf8_length(Bytes text);

/* Appends `text` with U+FFFD in place of each byte that is not part of a valid character. */
void utf8_repair(Bytes text, Buffer *out);
