#include "pgo/instr/read.h"
#include "tools/common/tool.h"
#include "tools/profdata/commands.h"

bool load_for_listing(InstrProfile *profile, const char *path, Binaries *binaries, Error *err)
{
    return instr_profile_load(profile, path,
                              &(ReadOptions){.trust_name_hashes = true,
                                             .skip_shapes = true,
                                             .counters_rarely_change = true,
                                             .diagnostics = &tool_diagnostics,
                                             .binaries = binaries},
                              err) &&
           (profile->format != INSTR_FORMAT_EMPTY ||
            error_set(err, "%s: empty raw profile file", input_display_name(path)));
}
