/* Turns addresses into source positions, with a frame for each function that was inlined there. */
#pragma once

#include "object/dwarf/file.h"
#include "object/dwarf/lines.h"

typedef struct {
    Bytes symbol;
    uint32_t first_line; /* of the function */
    SourcePosition position;
} DwarfFrame;

typedef struct {
    ARRAY(DwarfFrame) frames; /* innermost first; none if no function covers the address */
    Bytes source_file;        /* that was compiled */
} DwarfCalls;

/* `addresses` ascend. Fills out[i], which starts zeroed, in `arena`. Only for little-endian files. */
bool dwarf_find_calls(DwarfFile *file, const U64Array *addresses, DwarfCalls *out, Arena *arena, Error *err);
