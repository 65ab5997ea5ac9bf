#include "object/dwarf/probes.h"

#include "object/dwarf/scan.h"

#include <dwarf.h>

enum { HAS_ADDRESS = 1, HAS_NAME = 2, HAS_HASH = 4, HAS_COUNT = 8, COMPLETE = 15 };

typedef struct {
    DwarfProbeArray *out;
    Arena *arena, scratch;
} Search;

static bool read_address(Dwarf_Die *variable, uint64_t *address)
{
    Dwarf_Attribute location, indexed;
    Dwarf_Op *operation;
    size_t count;
    if (!dwarf_attr(variable, DW_AT_location, &location) || dwarf_getlocation(&location, &operation, &count) != 0 ||
        count == 0)
        return false;
    *address = operation->number;
    return operation->atom == DW_OP_addr ||
           ((operation->atom == DW_OP_addrx || operation->atom == DW_OP_GNU_addr_index) &&
            dwarf_getlocation_attr(&location, operation, &indexed) == 0 && dwarf_formaddr(&indexed, address) == 0);
}

/* Returns the bit of the part that it filled. */
static unsigned read_annotation(Dwarf_Die *annotation, DwarfProbe *probe)
{
    Bytes key = dwarf_entry_text(annotation, DW_AT_name);
    if (bytes_equal(key, BYTES("Function Name")))
        return (probe->name = dwarf_entry_text(annotation, DW_AT_const_value)).size ? HAS_NAME : 0;
    bool is_hash = bytes_equal(key, BYTES("CFG Hash"));
    if (!is_hash && !bytes_equal(key, BYTES("Num Counters")))
        return 0;
    *(is_hash ? &probe->hash : &probe->counter_count) = dwarf_entry_number(annotation, DW_AT_const_value);
    return is_hash ? HAS_HASH : HAS_COUNT;
}

static bool search_unit(void *context, DwarfUnit *unit, Error *err)
{
    Search *s = context;
    arena_reset(&s->scratch);
    EntryScan scan = entry_scan_start(&unit->entries, &s->scratch);
    U64Array functions = {0}; /* the offset of the open entry at each depth, or 0 if it is no function */
    DwarfProbe probe = {0};
    unsigned parts = 0;
    while (entry_scan_next(&scan)) {
        if (scan.tag == TAG_ANNOTATION && parts) {
            Dwarf_Die annotation = entry_scan_at(&scan, scan.offset);
            if ((parts |= read_annotation(&annotation, &probe)) != COMPLETE)
                continue;
            ARRAY_PUSH(s->arena, s->out, probe);
        }
        parts = 0;
        if (!scan.has_children)
            continue;
        functions.count = MIN(functions.count, scan.depth);
        if (scan.tag == DW_TAG_variable && functions.count && ARRAY_LAST(&functions)) {
            Dwarf_Die variable = entry_scan_at(&scan, scan.offset);
            probe.function = entry_scan_at(&scan, ARRAY_LAST(&functions));
            if (bytes_starts_with(dwarf_entry_text(&variable, DW_AT_name), BYTES("__profc_")) &&
                read_address(&variable, &probe.address))
                parts = HAS_ADDRESS;
        }
        ARRAY_PUSH(&s->scratch, &functions, scan.tag == DW_TAG_subprogram ? scan.offset : 0);
    }
    return entry_scan_finish(&scan, err);
}

bool dwarf_find_probes(DwarfFile *file, DwarfProbeArray *out, Arena *arena, Error *err)
{
    Search search = {out, arena};
    bool ok = dwarf_file_each_unit(file, search_unit, &search, err);
    arena_free(&search.scratch);
    return ok;
}

/* Not dwarf_decl_file, which in Debian 12 misses DWARF 5's file 0. */
static Bytes declaring_file(Dwarf_Die *function)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    Dwarf_Die unit;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr_integrate(function, DW_AT_decl_file, &attribute), &number) != 0 ||
        !dwarf_cu_die(attribute.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL) ||
        dwarf_getsrcfiles(&unit, &files, NULL) != 0 || !dwarf_filesrc(files, number, NULL, NULL))
        return BYTES("");
    Bytes path = bytes_of(dwarf_filesrc(files, number, NULL, NULL)), inside = path;
    return bytes_consume(&inside, dwarf_entry_text(&unit, DW_AT_comp_dir)) && bytes_consume(&inside, BYTES("/"))
               ? inside
               : path;
}

ProbeSource dwarf_probe_source(const DwarfProbe *probe)
{
    Dwarf_Die function = probe->function;
    return (ProbeSource){dwarf_entry_symbol(&function), declaring_file(&function),
                         dwarf_entry_number(&function, DW_AT_decl_line)};
}
