/* The MD5 of many names at once. */
#pragma once

#include "support/bytes.h"

/* Sets hashes[i] to hash_md5(texts[i]), several times faster. Each array has its own distance between items, in bytes.
 */
void hash_md5_each(const Bytes *texts, size_t text_stride, uint64_t *hashes, size_t hash_stride, size_t count);
