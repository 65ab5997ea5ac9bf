/* After the magic, each member is a header of space-padded text fields and its contents, padded to an even size.
 * Its name field is "NAME/" or "NAME", "/N" for offset N of the member "//", or "#1/N" if the name is the first N bytes
 * of the contents. The members "/", "/SYM64/" and "__.SYMDEF" are symbol indexes. */
#include "object/archive.h"

#include "support/cursor.h"

#include <ar.h>
#include <inttypes.h>
#include <stdio.h>

#define THIN_MAGIC "!<thin>\n"
#define FIELD(header, name) bytes_trim(bytes_make((header)->name, sizeof((header)->name)))

bool archive_is_archive(Bytes contents)
{
    return bytes_starts_with(contents, BYTES(ARMAG)) || bytes_starts_with(contents, BYTES(THIN_MAGIC));
}

static bool decode_name(Bytes field, Bytes long_names, ArchiveMember *member)
{
    uint64_t number;
    if (bytes_consume(&field, BYTES("#1/"))) {
        if (!bytes_parse_u64(field, 10, &number) || number > member->contents.size)
            return false;
        Bytes padded = bytes_first(member->contents, number);
        member->name = bytes_split(&padded, '\0');
        member->contents = bytes_after(member->contents, number);
        return true;
    }
    if (bytes_consume(&field, BYTES("/"))) {
        if (!bytes_parse_u64(field, 10, &number) || number >= long_names.size)
            return false;
        Bytes rest = bytes_after(long_names, number);
        field = bytes_split(&rest, '\n');
    }
    member->name = bytes_first(field, field.size - bytes_ends_with(field, BYTES("/")));
    return true;
}

static bool damaged(Error *err, const ArchiveMember *member, const char *cause)
{
    return error_set(err, "damaged archive: the member at offset %" PRIu64 " %s", member->offset, cause);
}

bool archive_read(Bytes contents, Arena *arena, Archive *out, Error *err)
{
    *out = (Archive){.is_thin = bytes_starts_with(contents, BYTES(THIN_MAGIC))};
    if (!archive_is_archive(contents))
        return error_set(err, "not an archive");
    Bytes long_names = {0};
    for (Cursor c = cursor_over(bytes_after(contents, SARMAG)); cursor_left(&c);) {
        ArchiveMember member = {.offset = contents.size - cursor_left(&c)};
        const struct ar_hdr *header = (const struct ar_hdr *)cursor_take(&c, 1, sizeof *header);
        uint64_t size;
        if (!header || memcmp(header->ar_fmag, ARFMAG, sizeof header->ar_fmag) != 0 ||
            !bytes_parse_u64(FIELD(header, ar_size), 10, &size))
            return damaged(err, &member, "has no valid header");
        Bytes field = FIELD(header, ar_name);
        bool is_table = bytes_in_list(field, "/ // /SYM64/");
        if (is_table || !out->is_thin) {
            member.contents = cursor_bytes(&c, size);
            cursor_bytes(&c, MIN(size % 2, cursor_left(&c)));
        }
        if (c.failed)
            return damaged(err, &member, "goes past the end of the file");
        if (bytes_equal(field, BYTES("//")))
            long_names = member.contents;
        if (is_table)
            continue;
        if (!decode_name(field, long_names, &member))
            return damaged(err, &member, "has no valid name");
        if (!bytes_starts_with(member.name, BYTES("__.SYMDEF")))
            ARRAY_PUSH(arena, &out->members, member);
    }
    return true;
}

const char *archive_member_path(Arena *arena, const char *archive_path, const ArchiveMember *member)
{
    const char *slash = bytes_starts_with(member->name, BYTES("/")) ? NULL : strrchr(archive_path, '/');
    int folder_size = slash ? (int)(slash + 1 - archive_path) : 0;
    return arena_printf(arena, "%.*s%.*s", folder_size, archive_path, BYTES_ARG(member->name)).data;
}

static void write_member(const char *name_field, Bytes contents, Buffer *out)
{
    buffer_printf(out, "%-16s%-12d%-6d%-6d%-8d%-10zu" ARFMAG, name_field, 0, 0, 0, 644, contents.size);
    buffer_bytes(out, contents);
    buffer_repeat(out, '\n', contents.size % 2);
}

void archive_write(const ArchiveMember *members, size_t count, Buffer *out)
{
    Buffer long_names = {0};
    for (size_t i = 0; i < count; i++)
        buffer_printf(&long_names, "%.*s/\n", BYTES_ARG(members[i].name));
    BUFFER_LITERAL(out, ARMAG);
    write_member("//", buffer_view(&long_names), out);
    buffer_free(&long_names);
    for (size_t i = 0, name_at = 0; i < count; name_at += members[i++].name.size + strlen("/\n")) {
        char field[24];
        snprintf(field, sizeof field, "/%zu", name_at);
        write_member(field, members[i].contents, out);
    }
}
