/* The input is a remapping file, a NUL, and mangled names on lines. */
#include "fuzz.h"

#include "pgo/remap/remapper.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Bytes names = bytes_make(data, size), found;
    Error err;
    NameRemapper *remapper = remapper_parse(bytes_split(&names, '\0'), "rules", &err);
    while (remapper && names.size) {
        Bytes name = bytes_split(&names, '\n');
        remapper_find(remapper, name, &found);
        remapper_add(remapper, name);
    }
    remapper_free(remapper);
    return 0;
}
