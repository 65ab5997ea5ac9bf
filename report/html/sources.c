#include "report/html/sources.h"

#include "support/lines.h"
#include "support/memory.h"
#include "support/saturate.h"

#include <limits.h>
#include <md5.h>
#include <sha1.h>
#include <sha2.h>
#include <strings.h>
#include <sys/stat.h>

enum { LARGEST_SOURCE = 32 << 20 };

/* Without "." and "name/..", so that one file has one path. */
static Bytes full_path(const SourceName *name, Arena *arena)
{
    bool is_absolute = name->name.data[0] == '/' || !name->directory.size;
    Bytes rest = is_absolute ? name->name : arena_printf(arena, "%s/%s", name->directory.data, name->name.data);
    char *path = ARENA_ARRAY(arena, char, rest.size + 2);
    size_t size = 0, depth = 0;
    if (rest.data[0] == '/')
        path[size++] = '/';
    while (rest.size) {
        Bytes part = bytes_split(&rest, '/');
        bool goes_up = bytes_equal(part, BYTES(".."));
        if (goes_up && depth) {
            for (depth--, size--; size && path[size - 1] != '/';)
                size--;
        } else if (part.size && !bytes_equal(part, BYTES("."))) {
            memcpy(path + size, part.data, part.size);
            size += part.size;
            path[size++] = '/';
            depth += !goes_up;
        }
    }
    size -= size > 1;
    path[size] = '\0';
    return bytes_make(path, size);
}

SourceFile *sources_file(Sources *sources, const SourceName *name)
{
    SourceFile *file = pointer_map_get(&sources->by_name, name);
    if (file)
        return file;
    Arena *arena = &sources->arena;
    Bytes path = full_path(name, arena);
    MapValue *slot = bytes_map_put(arena, &sources->by_path, path, NULL);
    if (!slot->pointer) {
        SourceFile added = {(uint32_t)sources->files.count, path, name->checksum};
        slot->pointer = ARENA_COPY(arena, SourceFile, &added, 1);
        ARRAY_PUSH(arena, &sources->files, slot->pointer);
    }
    pointer_map_set(arena, &sources->by_name, name, slot->pointer);
    return slot->pointer;
}

void sources_add_lines(Sources *sources, const FunctionFlow *flow)
{
    ARRAY_EACH (line, &flow->lines) {
        SourceFile *file = sources_file(sources, line->file);
        uint64_t key = hash_mix(line->written_in, (uint64_t)file->number << 32 | line->line);
        MapValue *sum = int_map_put(&sources->arena, &sources->sums, key, NULL);
        sum->number = saturating_add(sum->number, line->count);
        bool is_new;
        MapValue *count = int_map_put(&sources->arena, &file->counts, line->line, &is_new);
        count->number = MAX(count->number, sum->number);
        if (is_new)
            ARRAY_PUSH(&sources->arena, &file->lines, line->line);
    }
}

/* Debug info can name anything, such as a device that never ends. */
static SourceState open_text(const char *path, Input *text)
{
    struct stat status;
    Error ignored;
    if (strcmp(path, "-") == 0 || stat(path, &status) != 0 || !S_ISREG(status.st_mode) || !status.st_size)
        return SOURCE_MISSING;
    if (status.st_size > LARGEST_SOURCE)
        return SOURCE_UNSHOWABLE;
    if (!input_open(text, path, &ignored))
        return SOURCE_MISSING;
    if (text->contents.size <= LARGEST_SOURCE && !text_is_utf16(text->contents))
        return SOURCE_PRESENT;
    input_close(text);
    return SOURCE_UNSHOWABLE;
}

typedef enum { CHECKSUM_UNKNOWN, CHECKSUM_FITS, CHECKSUM_DIFFERS } ChecksumVerdict;

/* Its length tells which of DWARF's three kinds it is. */
static ChecksumVerdict compare_checksum(Bytes text, Bytes checksum)
{
    char digits[SHA256_DIGEST_STRING_LENGTH];
    const uint8_t *data = (const uint8_t *)text.data;
    size_t length = checksum.size + 1;
    const char *own = length == MD5_DIGEST_STRING_LENGTH      ? MD5Data(data, text.size, digits)
                      : length == SHA1_DIGEST_STRING_LENGTH   ? SHA1Data(data, text.size, digits)
                      : length == SHA256_DIGEST_STRING_LENGTH ? SHA256Data(data, text.size, digits)
                                                              : NULL;
    return !own ? CHECKSUM_UNKNOWN : strcasecmp(own, checksum.data) == 0 ? CHECKSUM_FITS : CHECKSUM_DIFFERS;
}

/* With links and ".." followed. */
static bool is_inside(const char *folder, const char *path)
{
    char real_folder[PATH_MAX], real_path[PATH_MAX];
    if (!realpath(folder, real_folder) || !realpath(path, real_path))
        return false;
    size_t length = strlen(real_folder);
    return strncmp(real_path, real_folder, length) == 0 && (real_path[length] == '/' || length == 1);
}

/* The page gets passed on, and IR from elsewhere can name any file of this machine. */
static bool is_trusted(const char *path, const SourceOptions *options)
{
    ARRAY_EACH (folder, &options->folders)
        if (is_inside(*folder, path))
            return true;
    return is_inside(".", path);
}

/* Keeps the file at `path` in `text` if it is a better find than `*best`. */
static void try_path(const SourceFile *file, const char *path, const SourceOptions *options, SourceState *best,
                     Input *text)
{
    Input found = {0};
    SourceState opened = *best == SOURCE_PRESENT ? SOURCE_MISSING : open_text(path, &found);
    if (opened != SOURCE_PRESENT) {
        *best = MIN(*best, opened);
        return;
    }
    ChecksumVerdict checksum = compare_checksum(found.contents, file->checksum);
    SourceState state = checksum != CHECKSUM_FITS && !is_trusted(path, options) ? SOURCE_WITHHELD
                        : checksum == CHECKSUM_DIFFERS                          ? SOURCE_CHANGED
                                                                                : SOURCE_PRESENT;
    bool takes_text = state < *best && state != SOURCE_WITHHELD;
    input_close(takes_text ? text : &found);
    if (takes_text)
        *text = found;
    *best = MIN(*best, state);
}

SourceState source_read(const SourceFile *file, const SourceOptions *options, Input *text)
{
    if (!options->embed)
        return SOURCE_LEFT_OUT;
    SourceState best = SOURCE_MISSING;
    try_path(file, file->path.data, options, &best, text);
    ARRAY_EACH (folder, &options->folders)
        for (const char *tail = file->path.data; tail && *tail; tail = strchr(tail + 1, '/')) {
            char *candidate = checked_asprintf("%s/%s", *folder, tail);
            try_path(file, candidate, options, &best, text);
            free(candidate);
        }
    return best;
}
