#include "report/html/sources.h"

#include "support/lines.h"
#include "support/memory.h"
#include "support/saturate.h"

#include <sys/stat.h>

enum { LARGEST_SOURCE = 32 << 20, MD5_DIGITS = 32 };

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
        bool is_new;
        MapValue *count = int_map_put(&sources->arena, &file->counts, line->line, &is_new);
        count->number = saturating_add(count->number, line->count);
        if (is_new)
            ARRAY_PUSH(&sources->arena, &file->lines, line->line);
    }
}

/* Debug info can name anything, such as a device that never ends. */
static bool open_text(const char *path, Input *text)
{
    struct stat status;
    Error ignored;
    if (strcmp(path, "-") == 0 || stat(path, &status) != 0 || !S_ISREG(status.st_mode) || !status.st_size ||
        status.st_size > LARGEST_SOURCE || !input_open(text, path, &ignored))
        return false;
    if (text->contents.size <= LARGEST_SOURCE && !text_is_utf16(text->contents))
        return true;
    input_close(text);
    *text = (Input){0};
    return false;
}

/* The longest end of the path that the folder has. */
static bool open_under(const char *folder, const char *path, Input *text)
{
    for (const char *tail = path; tail; tail = strchr(tail + 1, '/')) {
        char *candidate = checked_asprintf("%s/%s", folder, tail);
        bool found = open_text(candidate, text);
        free(candidate);
        if (found || !*tail)
            return found;
    }
    return false;
}

static bool fits_checksum(Bytes text, Bytes checksum)
{
    uint64_t start;
    return checksum.size != MD5_DIGITS || !bytes_parse_u64(bytes_first(checksum, MD5_DIGITS / 2), 16, &start) ||
           __builtin_bswap64(hash_md5(text)) == start;
}

SourceState source_read(const SourceFile *file, const SourceOptions *options, Input *text)
{
    if (!options->embed)
        return SOURCE_LEFT_OUT;
    bool found = open_text(file->path.data, text);
    for (size_t i = 0; !found && i < options->folders.count; i++)
        found = open_under(options->folders.items[i], file->path.data, text);
    if (!found)
        return SOURCE_MISSING;
    return fits_checksum(text->contents, file->checksum) ? SOURCE_PRESENT : SOURCE_CHANGED;
}
