/* Names are bytes, but JSON and HTML must be UTF-8. */
#pragma once

#include "support/bytes.h"

/* The length of the character that `text` starts with, or 0 if that is not valid UTF-8. */
size_t utf8_length(Bytes text);
