/* Static libraries, in the GNU and BSD dialects of `ar`, and thin ones, whose members stay in files of their own.
 * libelf reads neither thin archives nor BSD's names, so all are read here. */
#pragma once

#include "support/array.h"
#include "support/buffer.h"
#include "support/error.h"

typedef struct {
    Bytes name;      /* in a thin archive: a path, absolute or relative to the archive's folder */
    uint64_t offset; /* of the member's header, which tells members of one name apart */
    Bytes contents;  /* aligned to 2 bytes only; empty in a thin archive */
} ArchiveMember;

typedef struct {
    ARRAY(ArchiveMember) members; /* in order, without the symbol index and the table of long names */
    bool is_thin;
} Archive;

bool archive_is_archive(Bytes contents);

/* Borrows `contents`. The error does not name the file. */
bool archive_read(Bytes contents, Arena *arena, Archive *out, Error *err);

/* Where a member of the thin archive at `archive_path` is. */
const char *archive_member_path(Arena *arena, const char *archive_path, const ArchiveMember *member);

/* An archive in the GNU dialect, without a symbol index: one for --whole-archive. */
void archive_write(const ArchiveMember *members, size_t count, Buffer *out);
