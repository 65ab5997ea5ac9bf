#pragma once

#include "support/bytes.h"

/* The first eight bytes of the BLAKE3, little-endian, which names frames and call stacks in memory profiles. */
uint64_t hash_blake3(Bytes bytes);
