#include "report/build/record.h"

#include "support/input.h"
#include "support/lines.h"
#include "support/output.h"

#include <inttypes.h>
#include <zlib.h>

enum { RECORD_VERSION = 1, PROFILE_START = 64 * 1024 };

static const char *const lto_names[] = {"none", "crate", "thin", "full"};

const char *lto_mode_name(LtoMode mode)
{
    return lto_names[mode];
}

static void put_text(Buffer *out, const char *key, const char *text)
{
    if (text)
        buffer_printf(out, "%s %.*s\n", key, (int)strcspn(text, "\r\n"), text);
}

static void put_fingerprint(Buffer *out, const char *key, uint64_t fingerprint)
{
    if (fingerprint)
        buffer_printf(out, "%s %" PRIx64 "\n", key, fingerprint);
}

bool build_record_write(const BuildRecord *record, const char *path, Error *err)
{
    Buffer out = {0};
    buffer_printf(&out, "pgokit-build %d\nlto %s\nlevel %c\n", RECORD_VERSION, lto_names[record->lto], record->level);
    ARRAY_EACH (flag, &record->flags)
        put_text(&out, "flag", *flag);
    put_text(&out, "crate", record->crate);
    put_text(&out, "decisions", record->decisions);
    put_text(&out, "remaining", record->remaining);
    put_fingerprint(&out, "profile", record->profile);
    put_text(&out, "fitted", record->is_fitted ? "yes" : NULL);
    put_fingerprint(&out, "object", record->object);
    put_text(&out, "bitcode", record->bitcode);
    put_text(&out, "output", record->output);
    put_text(&out, "exports", record->exports_all ? "all" : NULL);
    ARRAY_EACH (member, &record->members)
        buffer_printf(&out, "member %" PRIx64 "%s%s\n", member->object, member->decisions ? " " : "",
                      member->decisions ? member->decisions : "");
    bool ok = output_write_file(path, buffer_view(&out), err);
    buffer_free(&out);
    return ok;
}

typedef struct {
    BuildRecord *record;
    Bytes folder; /* with its final slash */
    bool has_header;
    Arena *arena;
} Reader;

static bool read_file_name(const Reader *reader, Bytes name, const char **path, Error *err)
{
    if (name.size)
        *path = arena_printf(reader->arena, "%.*s%.*s", BYTES_ARG(reader->folder), BYTES_ARG(name)).data;
    return !bytes_contains(name, BYTES("/")) || error_set(err, "'%.*s' is not in this folder", BYTES_ARG(name));
}

static bool read_fingerprint(Bytes text, uint64_t *fingerprint, Error *err)
{
    return bytes_parse_u64(text, 16, fingerprint) || error_set(err, "'%.*s' is no fingerprint", BYTES_ARG(text));
}

static bool read_member(const Reader *reader, Bytes value, Error *err)
{
    LinkMember member = {0};
    Bytes object = bytes_split(&value, ' ');
    bool ok = read_fingerprint(object, &member.object, err) && read_file_name(reader, value, &member.decisions, err);
    ARRAY_PUSH(reader->arena, &reader->record->members, member);
    return ok;
}

static bool read_lto(Bytes name, LtoMode *mode, Error *err)
{
    for (*mode = 0; *mode < COUNT_OF(lto_names); ++*mode)
        if (bytes_equal(name, bytes_of(lto_names[*mode])))
            return true;
    return error_set(err, "'%.*s' is no kind of LTO", BYTES_ARG(name));
}

static bool read_header(Bytes key, Bytes value, Error *err)
{
    uint64_t version;
    if (!bytes_equal(key, BYTES("pgokit-build")) || !bytes_parse_u64(value, 10, &version))
        return error_set(err, "this is no record of pgo-capture's");
    return version <= RECORD_VERSION || error_set(err, "a later pgokit wrote this record");
}

static bool read_line(void *context, Bytes value, Error *err)
{
    Reader *reader = context;
    BuildRecord *record = reader->record;
    Bytes key = bytes_split(&value, ' ');
    if (!reader->has_header)
        return reader->has_header = read_header(key, value, err);
    if (bytes_equal(key, BYTES("lto")))
        return read_lto(value, &record->lto, err);
    if (bytes_equal(key, BYTES("member")))
        return read_member(reader, value, err);
    if (bytes_equal(key, BYTES("decisions")))
        return read_file_name(reader, value, &record->decisions, err);
    if (bytes_equal(key, BYTES("remaining")))
        return read_file_name(reader, value, &record->remaining, err);
    if (bytes_equal(key, BYTES("bitcode")))
        return read_file_name(reader, value, &record->bitcode, err);
    if (bytes_equal(key, BYTES("profile")))
        return read_fingerprint(value, &record->profile, err);
    if (bytes_equal(key, BYTES("object")))
        return read_fingerprint(value, &record->object, err);
    const char *text = arena_bytes(reader->arena, value).data;
    if (bytes_equal(key, BYTES("level")) && strspn(text, "0123sz") == 1)
        record->level = text[0];
    else if (bytes_equal(key, BYTES("flag")))
        ARRAY_PUSH(reader->arena, &record->flags, text);
    else if (bytes_equal(key, BYTES("crate")))
        record->crate = text;
    else if (bytes_equal(key, BYTES("output")))
        record->output = text;
    else if (bytes_equal(key, BYTES("exports")))
        record->exports_all = true;
    else if (bytes_equal(key, BYTES("fitted")))
        record->is_fitted = true;
    return true;
}

bool build_record_read(const char *path, Arena *arena, BuildRecord *record, Error *err)
{
    *record = (BuildRecord){.level = '2', .output = ""};
    Reader reader = {record, bytes_make(path, bytes_find_last(bytes_of(path), BYTES("/")) + 1), .arena = arena};
    return lines_visit_file(path, read_line, &reader, err) &&
           (reader.has_header || error_set(err, "%s: the record is empty", path));
}

static uint64_t fingerprint_of(Bytes start, size_t size)
{
    return ((uint64_t)size + 1) << 32 | crc32_z(0, (const Bytef *)start.data, start.size);
}

uint64_t build_fingerprint(Bytes contents)
{
    return fingerprint_of(contents, contents.size);
}

uint64_t build_profile_fingerprint(const char *path)
{
    Input file;
    if (!input_peek(&file, path))
        return 0;
    uint64_t fingerprint = fingerprint_of(bytes_first(file.contents, PROFILE_START), file.contents.size);
    input_close(&file);
    return fingerprint;
}
