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

Bytes word_without_extension(Bytes path)
{
    Bytes name = word_base_name(path);
    return bytes_first(path, path.size - name.size + bytes_first(name, bytes_find_last(name, BYTES("."))).size);
}

void command_read_profile_flag(CompileCommand *command, Bytes flag)
{
    Bytes name = bytes_split(&flag, '='), path = flag.size ? flag : BYTES(".");
    if (bytes_in_list(name, "profile-sample-use auto-profile")) {
        command->passes = SAMPLE_LOADER_PASS;
    } else if (bytes_in_list(name, "profile-use profile-instr-use")) {
        command->passes = PROFILE_USE_PASS;
    } else if (bytes_in_list(name, "profile-generate")) {
        command->passes = INSTRUMENTING_PASSES;
        path.size = 0;
    } else if (bytes_in_list(name, "no-profile-generate no-profile-use no-profile-instr-use no-profile-sample-use")) {
        command->passes = NULL;
        path.size = 0;
    } else {
        return;
    }
    command->profile = path;
}

bool llvm_flag_prints(Bytes flag)
{
    return word_matches_any(flag, "-print- -ir-dump- -filter-", bytes_contains);
}
