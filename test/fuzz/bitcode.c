/* Whatever the bitcode loader accepts can be loaded and written whole. */
#include "fuzz.h"

#include "ir/bitcode/load.h"
#include "ir/read.h"
#include "ir/text/write.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Bytes contents = bytes_make(data, size);
    Error err;
    IrModule *module =
        bitcode_has_magic(contents) ? ir_read_bytes("fuzz.bc", contents, (IrReadOptions){.threads = 1}, &err) : NULL;
    if (!module)
        return 0;
    Buffer text = {0};
    Output *output = output_to_buffer(&text);
    ir_write_text(module, output, &err);
    output_discard(output);
    buffer_free(&text);
    ir_module_destroy(module);
    return 0;
}
