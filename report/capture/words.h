/* For the files that read and rewrite command lines. */
#pragma once

#include "report/capture/command.h"

/* A position in a list of words. */
typedef struct {
    const char *const *at, *const *end;
} Words;

static inline Words words_from(const StringArray *words, size_t first)
{
    return (Words){words->items + MIN(first, words->count), words->items + words->count};
}

/* Whether the word here is `flag`, with a value that is attached, after "=" or the next word. Moves to the value. */
bool words_take_flag(Words *words, const char *flag, Bytes *value);

/* Whether `test(word, item)` holds for an item of `list`, which is separated by spaces. */
bool word_matches_any(Bytes word, const char *list, bool (*test)(Bytes, Bytes));

/* Appends the words of `list`, which is separated by spaces. */
void words_add_list(StringArray *words, const char *list, Arena *arena);

Bytes word_base_name(Bytes path);
Bytes word_without_extension(Bytes path);

/* `flag` lacks its "-f" or "-C", and need not be about profiles. */
void command_read_profile_flag(CompileCommand *command, Bytes flag);

/* Whether LLVM's flag `flag` prints IR or passes, as those that we add would change. */
bool llvm_flag_prints(Bytes flag);

/* These fill in a command that has its words. */
void clang_command_read(CompileCommand *command, Bytes folder, Arena *arena);
void rustc_command_read(CompileCommand *command, Bytes folder, Arena *arena);
