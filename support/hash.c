#include "support/hash.h"

#include "support/cursor.h"

#include <md5.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t hash_bytes(Bytes bytes)
{
    return XXH3_64bits(bytes.data, bytes.size);
}

uint64_t hash_md5(Bytes bytes)
{
    MD5_CTX context;
    uint8_t digest[MD5_DIGEST_LENGTH];
    MD5Init(&context);
    if (bytes.size)
        MD5Update(&context, (const uint8_t *)bytes.data, bytes.size);
    MD5Final(digest, &context);
    return load_le64(digest);
}
