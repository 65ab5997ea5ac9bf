#include "passes/inline/replay.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    ReplayOptions options = {"remarks", .format = SITE_LINE_COLUMN_DISCRIMINATOR};
    Error err;
    Replay *replay = replay_parse(&options, bytes_make(data, size), &err);
    IrFunction caller = {.global.name = BYTES_INIT("main")};
    replay_advise(replay, &caller, BYTES("f"), NULL);
    replay_close(replay);
    return 0;
}
