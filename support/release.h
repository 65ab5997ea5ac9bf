/* What differs between LLVM releases, as named traits. Code tests a trait, never a release number. */
#pragma once

#include "support/bytes.h"

enum {
    OLDEST_RELEASE = 14,
    NEWEST_RELEASE = 23,
    DEFAULT_RELEASE = 22, /* what is matched if neither the user nor an input names a release */
};

typedef struct {
    uint32_t number;
#define TRAIT(name, first, last) bool name;
#define TRAIT_VALUE(name, ...) uint8_t name;
#include "support/traits/all.def"
} Release;

static inline bool release_is_supported(uint32_t number)
{
    return number >= OLDEST_RELEASE && number <= NEWEST_RELEASE;
}

/* A number outside the supported range gets the nearest row. */
Release release_traits(uint32_t number);

/* The number that follows `prefix` in `text`, up to the next dot: 22 in "clang version 22.1.0". */
bool version_after(Bytes text, Bytes prefix, uint32_t *number);
