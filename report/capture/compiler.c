#include "report/capture/compiler.h"

#include "ir/load.h"
#include "support/input.h"
#include "support/output.h"
#include "support/process.h"
#include "support/release.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static uint64_t mix_file(uint64_t hash, const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? hash_mix(hash_mix(hash, status.st_ino), (uint64_t)status.st_mtime) : hash;
}

/* Changes when the name comes to mean another program. */
static uint64_t compiler_identity(const char *compiler, Arena *arena)
{
    const char *toolchain = getenv("RUSTUP_TOOLCHAIN"), *search = strchr(compiler, '/') ? NULL : getenv("PATH");
    uint64_t hash =
        mix_file(hash_mix(hash_bytes(bytes_of(compiler)), hash_bytes(bytes_of(toolchain ? toolchain : ""))), compiler);
    for (Bytes rest = bytes_of(search ? search : ""); rest.size;) {
        Bytes folder = bytes_split(&rest, ':');
        hash = mix_file(hash, arena_printf(arena, "%.*s/%s", BYTES_ARG(folder), compiler).data);
    }
    return hash;
}

static uint32_t release_in(Bytes version)
{
    uint32_t number;
    return version_after(version, BYTES("LLVM version: "), &number) ? number : ir_release_of_producer(version);
}

uint32_t compiler_release(const CompileCommand *command, const char *folder, bool *targets_linux)
{
    const char *compiler = compile_command_compiler(command);
    Arena arena = {0};
    const char *note =
        !folder ? NULL
                : arena_printf(&arena, "%s/.version-%016" PRIx64, folder, compiler_identity(compiler, &arena)).data;
    const char *const ask[] = {compiler, command->is_rustc ? "-vV" : "--version", NULL};
    Buffer version = {0}, messages = {0};
    Input known = {0};
    Error err;
    int status;
    if (note && input_open(&known, note, &err))
        buffer_bytes(&version, known.contents);
    else if (process_run(&(Process){ask, &version, &messages}, &status, &err) && status == 0 && note)
        output_write_file(note, buffer_view(&version), &err);
    uint32_t release = release_in(buffer_view(&version));
    *targets_linux = bytes_contains(buffer_view(&version), BYTES("-linux-"));
    input_close(&known);
    buffer_free(&version);
    buffer_free(&messages);
    arena_free(&arena);
    return release;
}
