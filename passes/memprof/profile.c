#include "passes/memprof/profile.h"

#include "pgo/instr/indexed.h"

bool applied_memory_open(AppliedMemory *memory, const char *path, Error *err)
{
    *memory = (AppliedMemory){input_display_name(path)};
    if (!input_open(&memory->input, path, err))
        return false;
    Arena arena = {0};
    IndexedProfile indexed;
    bool ok = indexed_open(&indexed, memory->input.contents, &arena, err) &&
              ((indexed.variant & VARIANT_MEMORY_PROFILE) ||
               error_set(err, "Not a memory profile: collect one with -fmemory-profile, and merge it with "
                              "--profiled-binary")) &&
              memory_section_open(&memory->section, indexed.file, indexed.memory_offset, err);
    arena_free(&arena);
    return ok || error_prefix(err, "%s", memory->path);
}

void applied_memory_close(AppliedMemory *memory)
{
    input_close(&memory->input);
}
