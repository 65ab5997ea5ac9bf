#include "ir/triple.h"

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
        if (bytes_contains(triple, bytes_of(signs[i].part)))
            return signs[i].format;
    return FORMAT_ELF;
}

bool triple_supports_comdats(Bytes triple)
{
    return format_of(triple) != FORMAT_WITHOUT_COMDATS;
}

bool triple_is_elf(Bytes triple)
{
    return format_of(triple) == FORMAT_ELF;
}

bool triple_is_gpu(Bytes triple)
{
    return bytes_starts_with(triple, BYTES("amdgcn")) || bytes_starts_with(triple, BYTES("r600")) ||
           bytes_starts_with(triple, BYTES("nvptx"));
}
