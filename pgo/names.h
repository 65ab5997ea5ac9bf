/* The name that a function or vtable has in a profile. A local symbol carries its source file in front. */
#pragma once

#include "support/arena.h"
#include "support/release.h"

typedef struct {
    bool keep_directories;
    uint32_t strip_directories;
} NameOptions;

static inline NameOptions name_default_options(void)
{
    NameOptions options = {true, 0};
    return options;
}

/* What separates file and symbol. Front ends, and all of LLVM up to 17, use the legacy one. */
enum { NAME_SEPARATOR = ';', LEGACY_NAME_SEPARATOR = ':' };

static inline char name_separator(const Release *release)
{
    return release->semicolon_in_local_names ? NAME_SEPARATOR : LEGACY_NAME_SEPARATOR;
}

/* `source_file` without the directories that `options` drop. */
Bytes name_strip_directories(Bytes source_file, const NameOptions *options);

/* Borrows `symbol` unless it is local. hash_md5 of the result is what value profiles hold; with an unstripped
 * `source_file` it is also the symbol's GUID. */
Bytes profile_name(Arena *arena, Bytes symbol, bool is_local, Bytes source_file, char separator);

/* The part of a profile name that is a mangled C++ symbol, or all of it if there is none. */
Bytes profile_name_mangled_part(Bytes name, char separator);

/* Without the suffixes that passes append, but with the one that makes a local name unique. */
Bytes name_without_suffixes(Bytes name);
