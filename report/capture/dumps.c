#include "report/capture/dumps.h"

#include "support/map.h"
#include "support/output.h"

#include <ctype.h>
#include <dirent.h>
#include <inttypes.h>
#include <unistd.h>

static bool is_top_level_ir(Bytes line)
{
    static const Bytes starts[] = {BYTES_INIT("define "),      BYTES_INIT("declare "),
                                   BYTES_INIT("attributes #"), BYTES_INIT("source_filename = "),
                                   BYTES_INIT("target "),      BYTES_INIT("module asm ")};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (bytes_starts_with(line, starts[i]))
            return true;
    return line.size == 0 || strchr(";@%$!", line.data[0]);
}

static bool is_banner(Bytes line)
{
    bytes_consume(&line, BYTES("; "));
    return bytes_starts_with(line, BYTES("*** IR Dump Before "));
}

/* Nothing marks the end of a module, so it ends at the first line that cannot belong to it. */
static Bytes take_module(Bytes *text)
{
    const char *start = text->data;
    bool in_body = false;
    for (Bytes rest = *text; rest.size; *text = rest) {
        Bytes line = bytes_split(&rest, '\n');
        if (!in_body && (is_banner(line) || !is_top_level_ir(line)))
            break;
        in_body = in_body ? !bytes_equal(line, BYTES("}")) : bytes_starts_with(line, BYTES("define "));
    }
    return bytes_between(start, text->data);
}

void dumps_split(Bytes text, Arena *arena, BytesArray *modules, Buffer *rest)
{
    while (text.size) {
        const char *start = text.data;
        if (is_banner(bytes_split(&text, '\n')))
            ARRAY_PUSH(arena, modules, take_module(&text));
        else
            buffer_bytes(rest, bytes_between(start, text.data));
    }
}

/* A module's first line names it. */
static uint64_t module_identity(Bytes module)
{
    return hash_bytes(bytes_split(&module, '\n'));
}

static Bytes unit_prefix(const CompileCommand *command, Arena *arena)
{
    Bytes name = arena_bytes(arena, bytes_first(command->name, 60));
    for (char *c = (char *)name.data; *c; c++)
        if (!isalnum((unsigned char)*c) && *c != '-' && (*c != '.' || c == name.data))
            *c = '_';
    return arena_printf(arena, "%s-%016" PRIx64 "-", name.data, command->identity);
}

static void remove_other_builds(const char *folder, Bytes unit, Bytes build)
{
    DIR *entries = opendir(folder);
    for (const struct dirent *entry; entries && (entry = readdir(entries));)
        if (bytes_starts_with(bytes_of(entry->d_name), unit) && !bytes_starts_with(bytes_of(entry->d_name), build))
            unlinkat(dirfd(entries), entry->d_name, 0);
    if (entries)
        closedir(entries);
}

bool dumps_keep(const CompileCommand *command, const BytesArray *modules, const char *folder, Error *err)
{
    /* rustc divides a crate differently from build to build, so the names say which build a module is from. */
    uint64_t build_tag = command->crate_hash;
    for (size_t i = 0; command->is_rustc && !command->is_incremental && i < modules->count; i++)
        build_tag += module_identity(modules->items[i]);
    Arena arena = {0};
    Bytes unit = unit_prefix(command, &arena);
    Bytes build = command->is_rustc ? arena_printf(&arena, "%s%08x-", unit.data, (uint32_t)build_tag) : unit;
    IntMap seen = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < modules->count; i++) {
        uint64_t identity = module_identity(modules->items[i]);
        if (int_set_add(&arena, &seen, identity))
            ok =
                output_write_file(arena_printf(&arena, "%s/%s%08x.ll.lz4", folder, build.data, (uint32_t)identity).data,
                                  modules->items[i], err);
    }
    if (ok && command->is_rustc && modules->count)
        remove_other_builds(folder, unit, build);
    arena_free(&arena);
    return ok;
}
