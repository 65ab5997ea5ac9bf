/* Whatever reads and verifies must print as text that reads and verifies again. */
#include "fuzz.h"

#include "ir/read.h"
#include "ir/write.h"
#include "passes/verify.h"

#include <stdio.h>
#include <stdlib.h>

static bool round_trip(Bytes text, bool reprint, Buffer *printed, Error *err)
{
    IrModule *module = ir_read_bytes("input", text, (IrReadOptions){.threads = 1}, err);
    bool ok = module && verify_module(module, err);
    if (ok) {
        module->spans_stale |= reprint;
        Output *output = output_to_buffer(printed);
        ir_choose_writer(module, IR_FORMAT_TEXT);
        ok = ir_write(module, output, err);
        output_discard(output);
    }
    ir_module_destroy(module);
    return ok;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Buffer first = {0}, second = {0};
    Error err;
    if (round_trip(bytes_make(data, size), size % 2, &first, &err) &&
        !round_trip(buffer_view(&first), false, &second, &err)) {
        fprintf(stderr, "%s\n%s\n", buffer_c_string(&first), err.message);
        abort();
    }
    buffer_free(&first);
    buffer_free(&second);
    return 0;
}
