#include "pgo/instr/readers.h"

#include "pgo/memory/readers.h"
#include "pgo/sample/read.h"
#include "support/cursor.h"

bool known_programs_meet(KnownPrograms *known, uint64_t program)
{
    if (known->contains(known->context, program))
        return true;
    ARRAY_PUSH(NULL, &known->met, program);
    return false;
}

/* A file shorter than a magic number that starts like one. */
static bool is_cut_magic(Bytes file)
{
    const uint64_t magics[] = {RAW_MAGIC_64, RAW_MAGIC_32, __builtin_bswap64(RAW_MAGIC_64),
                               __builtin_bswap64(RAW_MAGIC_32), INDEXED_MAGIC};
    for (size_t i = 0; i < COUNT_OF(magics); i++) {
        char magic[sizeof(uint64_t)];
        store_le64(magic, magics[i]);
        if (file.size < sizeof magic && bytes_starts_with(bytes_make(magic, sizeof magic), file))
            return true;
    }
    return false;
}

static bool read_format(InstrProfile *profile, const char *name, const ReadOptions *options, Error *err)
{
    Bytes file = profile->input.contents;
    if (file.size && is_cut_magic(file))
        return error_set(err, "%s: header: truncated: found %zu bytes, expected at least 8", name, file.size);
    switch (profile->format) {
    case INSTR_FORMAT_EMPTY:
        return true;
    case INSTR_FORMAT_RAW:
        return raw_read(profile, name, options, err);
    case INSTR_FORMAT_INDEXED:
        return indexed_read(profile, name, options, err);
    case INSTR_FORMAT_TEXT:
        return memory_is_yaml(file) ? memory_yaml_read(profile, name, err) : text_read(profile, name, options, err);
    case INSTR_FORMAT_RAW_MEMORY:
        return memory_raw_read(profile, options->binaries, err) || error_prefix(err, "%s", name);
    case INSTR_FORMAT_UNKNOWN:
        break;
    }
    return error_set(err,
                     "%s: unrecognized instrumentation profile encoding format: it has no known magic number, and "
                     "control characters where text would start",
                     name);
}

bool instr_profile_read(InstrProfile *profile, Input input, const char *name, const ReadOptions *options, Error *err)
{
    *profile = (InstrProfile){.format = instr_format_of(input.contents), .input = input};
    if (read_format(profile, name, options, err))
        return true;
    bool is_binary = profile->format == INSTR_FORMAT_RAW || profile->format == INSTR_FORMAT_INDEXED;
    if (!is_binary && !profile->memory && profile->records.count == 0 && sample_is_profile(input.contents))
        error_set(err, "%s: this is a sample profile; use --sample", name);
    instr_profile_free(profile);
    return false;
}

bool instr_profile_load(InstrProfile *profile, const char *path, const ReadOptions *options, Error *err)
{
    Input input;
    *profile = (InstrProfile){0};
    bool is_open = options->known ? input_open_in_turn(&input, path, err) : input_open(&input, path, err);
    return is_open && instr_profile_read(profile, input, input_display_name(path), options, err);
}
