#include "report/capture/words.h"

bool words_take_flag(Words *words, const char *flag, Bytes *value)
{
    *value = bytes_of(*words->at);
    if (!bytes_consume(value, bytes_of(flag)))
        return false;
    if (value->size == 0 && words->at + 1 < words->end)
        *value = bytes_of(*++words->at);
    else
        bytes_consume(value, BYTES("="));
    return true;
}

bool word_matches_any(Bytes word, const char *list, bool (*test)(Bytes, Bytes))
{
    for (Bytes rest = bytes_of(list); rest.size;)
        if (test(word, bytes_split(&rest, ' ')))
            return true;
    return false;
}

void words_add_list(StringArray *words, const char *list, Arena *arena)
{
    for (Bytes rest = bytes_of(list); rest.size;)
        ARRAY_PUSH(arena, words, arena_bytes(arena, bytes_split(&rest, ' ')).data);
}

Bytes word_base_name(Bytes path)
{
    return bytes_after(path, bytes_find_last(path, BYTES("/")) + 1);
}

const char *passes_after_flag(const char *passes, Bytes flag)
{
    if (word_matches_any(flag, "profile-sample-use auto-profile", bytes_starts_with))
        return SAMPLE_LOADER_PASS;
    if (word_matches_any(flag, "profile-use profile-instr-use", bytes_starts_with))
        return PROFILE_USE_PASS;
    if (bytes_starts_with(flag, BYTES("profile-generate")))
        return INSTRUMENTING_PASSES;
    return bytes_in_list(flag, "no-profile-generate no-profile-use no-profile-instr-use no-profile-sample-use")
               ? NULL
               : passes;
}

bool llvm_flag_prints(Bytes flag)
{
    return word_matches_any(flag, "-print- -ir-dump- -filter-", bytes_contains);
}
