#include "correlate/show.h"

#include "correlate/functions.h"
#include "support/sort.h"
#include "support/yaml_write.h"

#include <inttypes.h>

static void write_hex(const char *key, uint64_t value, Buffer *out)
{
    yaml_write_key("    ", key, out);
    buffer_printf(out, "0x%" PRIX64 "\n", value);
}

static void write_yaml(const DwarfProbeArray *probes, Buffer *out)
{
    BUFFER_LITERAL(out, "---\nProbes:\n");
    ARRAY_EACH (probe, probes) {
        ProbeSource source = dwarf_probe_source(probe);
        yaml_write_entry("  - ", "Function Name", probe->name, out);
        if (source.symbol.size)
            yaml_write_entry("    ", "Linkage Name", source.symbol, out);
        write_hex("CFG Hash", probe->hash, out);
        write_hex("Counter Offset", probe->address, out);
        yaml_write_number("    ", "Num Counters", probe->counter_count, out);
        if (source.file.size)
            yaml_write_entry("    ", "File", source.file, out);
        if (source.line)
            yaml_write_number("    ", "Line", source.line, out);
    }
    BUFFER_LITERAL(out, "...\n");
}

static void write_names(const DwarfProbeArray *probes, Arena *arena, Buffer *out)
{
    Bytes *names = ARENA_ARRAY(arena, Bytes, probes->count);
    for (size_t i = 0; i < probes->count; i++)
        names[i] = probes->items[i].name;
    sort_bytes(names, probes->count);
    for (size_t i = 0; i < probes->count; i++)
        if (i == 0 || !bytes_equal(names[i - 1], names[i]))
            buffer_printf(out, "%.*s\n", BYTES_ARG(names[i]));
}

static void write_summary(Program *program, DwarfProbeArray *probes, const ProbeListing *listing, Buffer *out)
{
    probes_drop_repeats(probes);
    if (listing->names)
        write_names(probes, &program->arena, out);
    if (listing->section_size)
        buffer_printf(out, "Counters section size: 0x%" PRIx64 " bytes\n", program_counters(program)->header.sh_size);
    buffer_printf(out, "Found %zu functions\n", probes->count);
}

bool probes_show(const char *path, const StringArray *debug_directories, const ProbeListing *listing, Buffer *out,
                 Error *err)
{
    Program *program = profiled_program_open(path, debug_directories, err);
    if (!program)
        return false;
    DwarfProbeArray probes;
    bool ok = program_probes(program, &probes, err);
    if (ok && listing->as_yaml)
        write_yaml(&probes, out);
    else if (ok)
        write_summary(program, &probes, listing, out);
    profiled_program_close(program);
    return ok;
}
