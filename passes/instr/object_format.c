#include "passes/instr/object_format.h"

typedef enum { FORMAT_ELF, FORMAT_OTHER, FORMAT_WITHOUT_COMDATS } ObjectFormat;

static ObjectFormat format_of(Bytes triple)
{
    /* A format that the triple names overrules its system's. */
    static const struct {
        const char *part;
        ObjectFormat format;
    } signs[] = {
        {"xcoff", FORMAT_WITHOUT_COMDATS},
        {"macho", FORMAT_WITHOUT_COMDATS},
        {"-elf", FORMAT_ELF},
        {"coff", FORMAT_OTHER},
        {"-darwin", FORMAT_WITHOUT_COMDATS},
        {"-macos", FORMAT_WITHOUT_COMDATS},
        {"-ios", FORMAT_WITHOUT_COMDATS},
        {"-tvos", FORMAT_WITHOUT_COMDATS},
        {"-watchos", FORMAT_WITHOUT_COMDATS},
        {"-xros", FORMAT_WITHOUT_COMDATS},
        {"-visionos", FORMAT_WITHOUT_COMDATS},
        {"-driverkit", FORMAT_WITHOUT_COMDATS},
        {"-aix", FORMAT_WITHOUT_COMDATS},
        {"dxil", FORMAT_WITHOUT_COMDATS},
        {"-win", FORMAT_OTHER},
        {"-mingw", FORMAT_OTHER},
        {"-cygwin", FORMAT_OTHER},
        {"-uefi", FORMAT_OTHER},
        {"-zos", FORMAT_OTHER},
        {"wasm", FORMAT_OTHER},
        {"spirv", FORMAT_OTHER},
    };
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (bytes_find(triple, bytes_of(signs[i].part)) != BYTES_NOT_FOUND)
            return signs[i].format;
    return FORMAT_ELF;
}

bool module_supports_comdats(const IrModule *module)
{
    return format_of(module->triple) != FORMAT_WITHOUT_COMDATS;
}

bool module_is_elf(const IrModule *module)
{
    return format_of(module->triple) == FORMAT_ELF;
}

bool module_is_for_gpu(const IrModule *module)
{
    Bytes triple = module->triple;
    return bytes_starts_with(triple, BYTES("amdgcn")) || bytes_starts_with(triple, BYTES("r600")) ||
           bytes_starts_with(triple, BYTES("nvptx"));
}
