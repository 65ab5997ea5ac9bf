#include "ir/assembly.h"

const Bytes ir_assembly_property_names[] = {BYTES_INIT("target_features"), BYTES_INIT("target_cpu")};

Bytes *ir_assembly_property(IrAssemblyTarget *target, Bytes name)
{
    for (size_t i = 0; i < ASSEMBLY_PROPERTY_COUNT; i++)
        if (bytes_equal(name, ir_assembly_property_names[i]))
            return &target->properties[i];
    return NULL;
}

void ir_assembly_append(IrAssembly *assembly, Arena *arena, IrAssemblyTarget target, Bytes lines)
{
    if (!lines.size)
        return;
    bool continues = assembly->parts.count > 0;
    for (size_t i = 0; continues && i < ASSEMBLY_PROPERTY_COUNT; i++)
        continues = bytes_equal(target.properties[i], ARRAY_LAST(&assembly->parts).target.properties[i]);
    if (!continues)
        ARRAY_PUSH(arena, &assembly->parts, (IrAssemblyPart){target, assembly->text.size});
    for (size_t i = 0; i < lines.size; i++)
        ARRAY_PUSH(arena, &assembly->storage, lines.data[i]);
    if (ARRAY_LAST(&assembly->storage) != '\n')
        ARRAY_PUSH(arena, &assembly->storage, '\n');
    assembly->text = bytes_make(assembly->storage.items, assembly->storage.count);
    IrAssemblyPart *last = &ARRAY_LAST(&assembly->parts);
    last->size = assembly->text.size - last->start;
}
