/* Module-level assembly: one text, in parts that are each for a processor. */
#pragma once

#include "support/array.h"
#include "support/bytes.h"

enum { ASSEMBLY_PROPERTY_COUNT = 2 };
extern const Bytes ir_assembly_property_names[ASSEMBLY_PROPERTY_COUNT];

typedef struct {
    Bytes properties[ASSEMBLY_PROPERTY_COUNT]; /* empty if unstated */
} IrAssemblyTarget;

typedef struct {
    IrAssemblyTarget target;
    size_t start, size;
} IrAssemblyPart;

typedef struct {
    Bytes text;                  /* each line ends in a newline */
    ARRAY(IrAssemblyPart) parts; /* none is empty, and neighbours have different targets */
    ARRAY(char) storage;
} IrAssembly;

/* NULL if no property has this name. */
Bytes *ir_assembly_property(IrAssemblyTarget *target, Bytes name);

/* Copies `lines`, and borrows the target's properties. */
void ir_assembly_append(IrAssembly *assembly, Arena *arena, IrAssemblyTarget target, Bytes lines);

static inline Bytes ir_assembly_part_text(const IrAssembly *assembly, const IrAssemblyPart *part)
{
    return bytes_make(assembly->text.data + part->start, part->size);
}
