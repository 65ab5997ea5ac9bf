#include "report/capture/dumps.h"

#include "support/input.h"
#include "support/map.h"
#include "support/output.h"

#include <ctype.h>
#include <dirent.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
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
    return bytes_starts_with(line, BYTES("*** IR Dump "));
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

Bytes dump_in_file(Bytes file)
{
    bytes_split(&file, '\n');
    return file;
}

Bytes dump_among_messages(Bytes text)
{
    while (text.size)
        if (is_banner(bytes_split(&text, '\n')))
            return take_module(&text);
    return text;
}

/* A module's first line names it. */
static uint64_t module_identity(Bytes module)
{
    return hash_bytes(bytes_split(&module, '\n'));
}

static const CommandUnit *unit_of(const CompileCommand *command, Bytes module)
{
    Bytes name = bytes_split(&module, '\n');
    bytes_consume(&name, BYTES("; ModuleID = '"));
    ARRAY_EACH (unit, &command->units)
        if (bytes_equal(bytes_first(name, name.size - 1), unit->source))
            return unit;
    return command->units.items;
}

Bytes capture_prefix(const CommandUnit *unit, Arena *arena)
{
    Bytes name = arena_bytes(arena, bytes_first(unit->name, 60));
    for (char *c = (char *)name.data; *c; c++)
        if (!isalnum((unsigned char)*c) && *c != '-' && (*c != '.' || c == name.data))
            *c = '_';
    return arena_printf(arena, "%s-%016" PRIx64 "-", name.data, unit->identity);
}

static double seconds_of(struct timespec time)
{
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* When the Cargo that runs this process started, by the clock of files; infinity without one. */
static double start_of_cargo(Arena *arena)
{
    enum { FIELDS_FROM_NAME_TO_START = 20 };
    Input status;
    Error unknown;
    if (!getenv("CARGO_CRATE_NAME") ||
        !input_open(&status, arena_printf(arena, "/proc/%d/stat", getppid()).data, &unknown))
        return INFINITY;
    Bytes fields = bytes_after(status.contents, bytes_find_last(status.contents, BYTES(")")));
    for (int i = 0; i < FIELDS_FROM_NAME_TO_START; i++)
        bytes_split(&fields, ' ');
    uint64_t ticks = 0;
    bool is_known = bytes_parse_u64(bytes_split(&fields, ' '), 10, &ticks);
    input_close(&status);
    struct timespec now, since_boot;
    clock_gettime(CLOCK_REALTIME, &now);
    clock_gettime(CLOCK_BOOTTIME, &since_boot);
    return is_known ? seconds_of(now) - seconds_of(since_boot) + (double)ticks / (double)sysconf(_SC_CLK_TCK)
                    : INFINITY;
}

/* Spares the files that start with `spared`, if that is not empty, and those written since `start`. */
static void remove_files(const char *folder, Bytes prefix, Bytes spared, double start)
{
    DIR *entries = opendir(folder);
    struct stat status;
    for (const struct dirent *entry; entries && (entry = readdir(entries));) {
        Bytes name = bytes_of(entry->d_name);
        if (bytes_starts_with(name, prefix) && !(spared.size && bytes_starts_with(name, spared)) &&
            fstatat(dirfd(entries), entry->d_name, &status, 0) == 0 && seconds_of(status.st_mtim) < start)
            unlinkat(dirfd(entries), entry->d_name, 0);
    }
    if (entries)
        closedir(entries);
}

void capture_remove_files(const char *folder, Bytes prefix)
{
    remove_files(folder, prefix, BYTES(""), INFINITY);
}

bool dumps_keep(const CompileCommand *command, const BytesArray *modules, const char *folder, KeptModules *kept,
                Arena *arena, Error *err)
{
    /* rustc divides a crate differently from build to build, so the names say which build a module is from. */
    uint64_t build_tag = command->crate_hash;
    ARRAY_EACH (module, modules)
        build_tag += module_identity(*module);
    Bytes crate = capture_prefix(command->units.items, arena);
    kept->crate = command->is_rustc ? arena_printf(arena, "%s%08x-", crate.data, (uint32_t)build_tag).data : NULL;
    IntMap seen = {0};
    ARRAY_EACH (module, modules) {
        uint64_t identity = module_identity(*module);
        if (!int_set_add(arena, &seen, identity))
            continue;
        const CommandUnit *unit = unit_of(command, *module);
        const char *prefix = kept->crate ? kept->crate : capture_prefix(unit, arena).data;
        const char *name = arena_printf(arena, "%s%08x", prefix, (uint32_t)identity).data;
        if (!output_write_file(arena_printf(arena, "%s/%s" CAPTURED_MODULE_ENDING, folder, name).data, *module, err))
            return false;
        ARRAY_PUSH(arena, kept, (KeptModule){unit, name});
    }
    if (!kept->crate)
        return true;
    /* One run of Cargo may build a crate twice, for the program and for its build scripts, with flags that look alike.
     */
    double start = start_of_cargo(arena);
    remove_files(folder, crate, bytes_of(kept->crate), start);
    remove_files(arena_printf(arena, "%s/" BUILD_FOLDER, folder).data, crate, bytes_of(kept->crate), start);
    return true;
}
