/* Whatever a compiler writes as remarks becomes decisions that can be read back. */
#include "fuzz.h"

#include "report/capture/remarks.h"
#include "support/input.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Input input;
    Error err;
    if (!input_copy(&input, bytes_make(data, size), &err))
        return 0;
    Buffer decisions = {0}, others = {0};
    remarks_read_record(input.contents, &decisions);
    remarks_sift_rustc(input.contents, &(bool){false}, &decisions, &others);
    buffer_bytes(&decisions, input.contents);
    Decision decision;
    for (Bytes rest = buffer_view(&decisions); decisions_next(&rest, &decision);)
        continue;
    buffer_free(&decisions);
    buffer_free(&others);
    input_close(&input);
    return 0;
}
