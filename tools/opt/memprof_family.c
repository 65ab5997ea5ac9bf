#include "tools/flags/memprof_flags.h"
#include "tools/opt/family.h"

static void *create(Arena *arena, OptionGroups *groups)
{
    MemprofOptions *options = ARENA_NEW(arena, MemprofOptions);
    *options = memprof_default_options();
    ARRAY_PUSH(arena, groups, memprof_match_flags(options));
    ARRAY_PUSH(arena, groups, memprof_hint_flags(options));
    return options;
}

static bool start(void *options, PassContext *context, Error *err)
{
    (void)err;
    context->hints = &((const MemprofOptions *)options)->hints;
    return true;
}

static bool run(void *options, IrModule *module, PassContext *context, Error *err)
{
    return memprof_use(module, context->pass_file, options, context, err);
}

static const PassEntry passes[] = {
    {"memprof-use<profile-filename=" PASS_FILE, "mark allocations by a memory profile", run},
    {0},
};

const PassFamily memprof_family = {.passes = passes, .create = create, .start = start};
