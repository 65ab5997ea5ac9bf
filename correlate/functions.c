#include "correlate/functions.h"

#include "pgo/instr/sections.h"
#include "support/memory.h"

/* Helpers that the compiler makes, such as __clang_call_terminate, have counters and no debug info. */
enum { FEW_COUNTERS = 16 };

const ElfSection *program_counters(const Program *program)
{
    return elf_file_section_named(&program->elf, BYTES("__llvm_prf_cnts"));
}

bool program_probes(Program *program, DwarfProbeArray *out, Error *err)
{
    const ElfSection *counters = program_counters(program);
    if (!counters)
        return error_set(err, "%s has no counters (section __llvm_prf_cnts): it is not instrumented", program->path);
    *out = (DwarfProbeArray){0};
    if (!program_open_dwarf(program, "--debug-info", err))
        return false;
    if (!dwarf_find_probes(&program->dwarf, out, &program->arena, err))
        return error_prefix(err, "%s", program->dwarf_path);
    size_t kept = 0;
    ARRAY_EACH (probe, out)
        if ((probe->address -= counters->header.sh_addr) < counters->header.sh_size)
            out->items[kept++] = *probe;
    out->count = kept;
    return kept || error_set(err,
                             "%s: could not find any profile metadata in debug info; build it with -g -mllvm "
                             "-profile-correlate=debug-info",
                             program->dwarf_path);
}

void probes_drop_repeats(DwarfProbeArray *probes)
{
    IntMap seen = {0};
    size_t kept = 0;
    ARRAY_EACH (probe, probes)
        if (int_set_add(NULL, &seen, probe->address))
            probes->items[kept++] = *probe;
    probes->count = kept;
    free(seen.entries);
}

static bool read_debug_info(Program *program, Error *err)
{
    DwarfProbeArray probes;
    if (!program_probes(program, &probes, err))
        return false;
    probes_drop_repeats(&probes);
    BytesArray names = {0};
    ARRAY_EACH (probe, &probes) {
        ARRAY_PUSH(&program->arena, &program->functions,
                   (RawFunction){hash_md5(probe->name), probe->hash, .counters_offset = probe->address,
                                 .counter_count = (uint32_t)MIN(probe->counter_count, UINT32_MAX)});
        ARRAY_PUSH(&program->arena, &names, probe->name);
    }
    Buffer section = {0};
    name_section_write_plain(names.items, names.count, &section);
    program->names = arena_bytes(&program->arena, buffer_view(&section));
    buffer_free(&section);
    return true;
}

static bool read_section(Program *program, const char *name, Bytes *contents, Error *err)
{
    const ElfSection *section = elf_file_section_named(&program->elf, bytes_of(name));
    *contents = (Bytes){0};
    if (section && !elf_file_contents(&program->elf, section, contents, err))
        return error_prefix(err, "%s", program->path);
    return contents->size || error_set(err,
                                       "%s has no section %s: it is stripped, or was built without -mllvm "
                                       "-profile-correlate=binary; give the unstripped program with --binary-file",
                                       program->path, name);
}

/* The sections hold what a raw file otherwise would, but with absolute addresses. No values are recorded for them. */
static bool read_sections(Program *program, RawLayout layout, Error *err)
{
    const ElfSection *counters = program_counters(program);
    const ElfSection *bitmaps = elf_file_section_named(&program->elf, BYTES("__llvm_prf_bits"));
    if (!read_section(program, "__llvm_covdata", &layout.functions, err) ||
        !read_section(program, "__llvm_covnames", &program->names, err))
        return false;
    layout.is_correlated = false;
    IntMap seen = {0};
    for (size_t i = 0; i < layout.functions.size / layout.function_size; i++) {
        layout.counters_address = counters->header.sh_addr + i * layout.function_size;
        layout.bitmaps_address = (bitmaps ? bitmaps->header.sh_addr : 0) + i * layout.function_size;
        RawFunction function = raw_function(&layout, i);
        function.has_value_sites = false;
        function.address = 0;
        function.bitmap_size = layout.bitmaps.size ? function.bitmap_size : 0;
        if (function.counters_offset < counters->header.sh_size && int_set_add(NULL, &seen, function.counters_offset))
            ARRAY_PUSH(&program->arena, &program->functions, function);
    }
    free(seen.entries);
    return program->functions.count ||
           error_set(err, "%s: no function in section __llvm_covdata has counters", program->path);
}

/* Bytes of coverage have padding between them, so only counters can be accounted for. */
static uint64_t count_unclaimed(const Program *program, const RawLayout *layout)
{
    uint64_t left = layout->counter_size == sizeof(uint64_t) ? layout->counters.size / sizeof(uint64_t) : 0;
    ARRAY_EACH (function, &program->functions)
        left -= MIN(left, function->counter_count);
    return left > FEW_COUNTERS ? left : 0;
}

bool program_find_functions(Program *program, RawLayout *layout, Error *err)
{
    if (program->functions.count == 0) {
        if (!(layout->variant & VARIANT_DEBUG_INFO_CORRELATED ? read_debug_info(program, err)
                                                              : read_sections(program, *layout, err)))
            return false;
        program->unclaimed_counters = count_unclaimed(program, layout);
    }
    layout->functions = bytes_make(program->functions.items, program->functions.count * sizeof(RawFunction));
    layout->function_size = sizeof(RawFunction);
    layout->names = program->names;
    return true;
}
