/* What a capture folder says about the build itself. It is all in the folder's subfolder ".build", and all optional:
 *
 *     MODULE.unit        the settings of the compile that printed MODULE.ll.lz4
 *     MODULE.source      the whole path of its source, for support/module_files.h
 *     NAME.link          the settings and members of one link
 *     NAME.o             the bitcode that a compile for LTO wrote
 *     NAME.decisions.lz4 see decisions.h
 *
 * A record is the line "pgokit-build 1" and then lines of "KEY VALUE". Readers skip the keys that they do not know. */
#pragma once

#include "support/module_files.h"

#define UNIT_ENDING ".unit"
#define LINK_ENDING ".link"

typedef enum {
    LTO_NONE,
    LTO_CRATE, /* rustc's ThinLTO among the codegen units of one crate */
    LTO_THIN,
    LTO_FULL,
} LtoMode;

/* "none", "crate", "thin" or "full". */
const char *lto_mode_name(LtoMode mode);

typedef struct {
    uint64_t object;       /* as in its unit's record */
    const char *decisions; /* of the link's back end for it; may be NULL */
} LinkMember;

/* File names are relative to the record's folder when written, and whole paths when read. */
typedef struct {
    LtoMode lto;
    char level;            /* what follows -O: a digit, 's' or 'z' */
    StringArray flags;     /* for LLVM */
    const char *crate;     /* the same for all that one run of rustc made; else NULL */
    const char *decisions; /* may be NULL; a link's are those that belong to no one member */
    const char *remaining; /* may be NULL; the calls in the finished code: see remaining.h */

    /* Of a unit. */
    uint64_t profile;    /* the fingerprint of the one that it was compiled with, or 0 */
    bool is_fitted;      /* --fit changed that profile for it */
    uint64_t object;     /* the fingerprint of its output, or 0 */
    const char *bitcode; /* may be NULL */

    /* Of a link. One of rustc's has no members: it holds its crate and the libraries. */
    const char *output;
    bool exports_all; /* code outside the members may use any of their symbols */
    ARRAY(LinkMember) members;
} BuildRecord;

bool build_record_write(const BuildRecord *record, const char *path, Error *err);
/* The result lives in `arena`. */
bool build_record_read(const char *path, Arena *arena, BuildRecord *record, Error *err);

/* Never 0. */
uint64_t build_fingerprint(Bytes contents);
/* By its size and its start, which has the totals. 0 if it cannot be read. */
uint64_t build_profile_fingerprint(const char *path);
