#include "pgo/memory/readers.h"

#include "pgo/memory/section.h"

MemoryProfile *memory_profile_start(InstrProfile *profile, Schema schema)
{
    profile->variant |= VARIANT_MEMORY_PROFILE;
    profile->memory = ARENA_NEW(&profile->arena, MemoryProfile);
    profile->memory->schema = schema;
    return profile->memory;
}

bool memory_indexed_read(InstrProfile *profile, uint64_t offset, Error *err)
{
    MemorySection section;
    if (!memory_section_open(&section, profile->input.contents, offset, err))
        return false;
    MemoryProfile *memory = memory_profile_start(profile, section.schema);
    if (section.version >= MEMORY_SINCE_CALLEES)
        memory->summary = ARENA_COPY(&profile->arena, MemorySummary, &section.summary, 1);
    return memory_section_records(&(MemoryLookup){&section, &profile->arena}, &memory->records, err) &&
           (!section.data_accesses.size || data_profile_read(section.data_accesses, profile, &memory->data, err));
}
