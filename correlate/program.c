#include "correlate/program.h"

#include "support/buffer.h"
#include "support/memory.h"

#include <unistd.h>
#include <zlib.h>

const char *build_id_text(Bytes build_id, Arena *arena)
{
    Buffer digits = {0};
    buffer_hex(&digits, build_id);
    const char *text = arena_bytes(arena, buffer_view(&digits)).data;
    buffer_free(&digits);
    return text;
}

Program *profiled_program_open(const char *path, const StringArray *debug_directories, Error *err)
{
    Program *program = checked_calloc(1, sizeof *program);
    program->path = arena_bytes(&program->arena, bytes_of(path)).data;
    program->debug_directories = debug_directories;
    if (elf_file_open_path(&program->elf, path, err) &&
        (program->elf.header.e_type != ET_REL || error_set(err, "this is an object file, not a linked program"))) {
        program->build_id = elf_file_build_id(&program->elf);
        return program;
    }
    error_prefix(err, "%s", path);
    profiled_program_close(program);
    return NULL;
}

void profiled_program_close(Program *program)
{
    dwarf_file_close(&program->dwarf);
    elf_file_close(&program->separate);
    elf_file_close(&program->elf);
    arena_free(&program->arena);
    free(program);
}

const char *debug_file_by_id(const StringArray *directories, Bytes build_id, Arena *arena)
{
    const char *id = build_id_text(build_id, arena);
    for (size_t i = 0; build_id.size && i < directories->count; i++) {
        const char *path = arena_printf(arena, "%s/.build-id/%.2s/%s.debug", directories->items[i], id, id + 2).data;
        if (access(path, F_OK) == 0)
            return path;
    }
    return NULL;
}

/* Without build ids, the debug link's checksum decides. */
static bool adopt_debug_file(Program *program, const char *path, uint32_t checksum)
{
    Error ignored;
    if (!path || !elf_file_open_path(&program->separate, path, &ignored))
        return false;
    size_t size = 0;
    const char *contents = elf_rawfile(program->separate.handle, &size);
    if (dwarf_file_is_in(&program->separate) &&
        (program->build_id.size ? bytes_equal(program->build_id, elf_file_build_id(&program->separate))
                                : crc32_z(0, (const Bytef *)contents, size) == checksum)) {
        program->dwarf_path = path;
        return true;
    }
    elf_file_close(&program->separate);
    return false;
}

static bool follow_debug_link(Program *program)
{
    const ElfSection *section = elf_file_section_named(&program->elf, BYTES(".gnu_debuglink"));
    Bytes link;
    Error ignored;
    if (!section || !elf_file_contents(&program->elf, section, &link, &ignored) || link.size < sizeof(uint32_t))
        return false;
    uint32_t checksum = load_le32(link.data + link.size - sizeof checksum);
    checksum = program->elf.header.e_ident[EI_DATA] == ELFDATA2MSB ? __builtin_bswap32(checksum) : checksum;
    Bytes path = bytes_of(program->path), name = bytes_split(&link, '\0');
    Bytes folder = bytes_first(path, bytes_find_last(path, BYTES("/")) + 1);
    for (int is_hidden = 0; is_hidden < 2; is_hidden++) {
        Bytes candidate =
            arena_printf(&program->arena, "%.*s%s%.*s", BYTES_ARG(folder), is_hidden ? ".debug/" : "", BYTES_ARG(name));
        if (adopt_debug_file(program, candidate.data, checksum))
            return true;
    }
    return false;
}

bool program_open_dwarf(Program *program, const char *flag, Error *err)
{
    if (program->dwarf.handle)
        return true;
    program->dwarf_path = program->path;
    bool is_inside = dwarf_file_is_in(&program->elf);
    if (!is_inside &&
        !adopt_debug_file(program, debug_file_by_id(program->debug_directories, program->build_id, &program->arena),
                          0) &&
        !follow_debug_link(program))
        return error_set(err,
                         "%s has no debug info: it is stripped, or was built without -g; give the unstripped program "
                         "or its debug file with %s, or add --debug-file-directory",
                         program->path, flag);
    return dwarf_file_open(&program->dwarf, is_inside ? &program->elf : &program->separate, err) ||
           error_prefix(err, "%s", program->dwarf_path);
}
