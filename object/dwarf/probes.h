/* The counters that -profile-correlate=debug-info describes: a variable in each function, with annotations. */
#pragma once

#include "object/dwarf/file.h"

typedef struct {
    Bytes name; /* the function's in the profile */
    uint64_t hash, address, counter_count;
    Dwarf_Die function;
} DwarfProbe;

typedef ARRAY(DwarfProbe) DwarfProbeArray;

/* Appends the complete ones, in the order of the file and in `arena`. */
bool dwarf_find_probes(DwarfFile *file, DwarfProbeArray *out, Arena *arena, Error *err);

/* Empty or 0 where the debug info does not say. */
typedef struct {
    Bytes symbol, file; /* the file is relative to the compiler's folder if it is in there */
    uint64_t line;
} ProbeSource;

ProbeSource dwarf_probe_source(const DwarfProbe *probe);
