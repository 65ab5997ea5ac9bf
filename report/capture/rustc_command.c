/* The command lines of rustc, as people and Cargo write them. */
#include "report/capture/words.h"
#include "support/hash.h"

#include <stdlib.h>

typedef struct {
    CompileCommand *command;
    CommandUnit crate;
    bool is_query, has_crate_type, is_optimised, drops_assertions;
} Reader;

static void identify_by(Reader *reader, Bytes text)
{
    reader->crate.identity = hash_mix(reader->crate.identity, hash_bytes(text));
}

static void read_codegen_option(Reader *reader, Bytes option)
{
    CompileCommand *command = reader->command;
    command->passes = passes_after_flag(command->passes, option);
    if (bytes_starts_with(option, BYTES("metadata")))
        command->crate_hash = hash_mix(command->crate_hash, hash_bytes(option));
    if (bytes_starts_with(option, BYTES("opt-level")))
        reader->is_optimised = !bytes_ends_with(option, BYTES("=0"));
    reader->drops_assertions |= bytes_equal(option, BYTES("debug-assertions=off"));
    /* Other flags for LLVM would empty the incremental cache. */
    command->shows_flags |= bytes_starts_with(option, BYTES("incremental")) ||
                            (bytes_starts_with(option, BYTES("llvm-args")) && llvm_flag_prints(option));
}

/* Metadata holds a hash of the flags for LLVM. */
static bool has_metadata(Bytes crate_types)
{
    while (crate_types.size)
        if (!bytes_in_list(bytes_split(&crate_types, ','), "bin cdylib staticlib"))
            return true;
    return false;
}

static void read_word(Reader *reader, Words *words)
{
    CompileCommand *command = reader->command;
    Bytes word = bytes_of(*words->at), value;
    if (words_take_flag(words, "-C", &value) || words_take_flag(words, "-Z", &value) ||
        words_take_flag(words, "--codegen", &value)) {
        read_codegen_option(reader, value);
    } else if (words_take_flag(words, "--crate-name", &value)) {
        reader->crate.name = value;
        reader->is_query |= bytes_starts_with(value, BYTES("build_script_"));
    } else if (words_take_flag(words, "--crate-type", &value)) {
        reader->is_query |= bytes_equal(value, BYTES("proc-macro"));
        reader->has_crate_type = true;
        command->shows_flags |= has_metadata(value);
        identify_by(reader, value);
    } else if (words_take_flag(words, "--target", &value)) {
        command->shows_flags |= word_matches_any(value, "windows uefi", bytes_contains);
        identify_by(reader, value);
    } else if (words_take_flag(words, "--emit", &value)) {
        reader->is_query |= !word_matches_any(value, "link obj asm llvm-", bytes_contains);
        command->shows_flags |= bytes_contains(value, BYTES("metadata"));
    } else if (words_take_flag(words, "--out-dir", &value) || words_take_flag(words, "-o", &value)) {
        /* Only a build script's probes write into its own folder. */
        const char *own = getenv("OUT_DIR");
        reader->is_query |= own && *own && bytes_starts_with(value, bytes_of(own));
    } else if (words_take_flag(words, "--print", &value)) {
        reader->is_query |= !word_matches_any(value, "link-args native-static-libs", bytes_starts_with);
    } else if (bytes_equal(word, BYTES("--test"))) {
        reader->has_crate_type = true;
        identify_by(reader, word);
    } else if (bytes_ends_with(word, BYTES(".rs")) || bytes_equal(word, BYTES("-"))) {
        reader->crate.source = word;
        identify_by(reader, word);
    }
    reader->is_optimised |= bytes_equal(word, BYTES("-O"));
}

void rustc_command_read(CompileCommand *command, Bytes folder, Arena *arena)
{
    Reader reader = {command};
    identify_by(&reader, folder);
    for (Words words = words_from(&command->words, command->compiler_words); words.at < words.end; words.at++)
        read_word(&reader, &words);
    command->shows_flags |= !reader.has_crate_type; /* the source may make it a library */
    if (!reader.crate.name.size)
        reader.crate.name =
            bytes_in_list(reader.crate.source, "-") ? BYTES("stdin") : word_base_name(reader.crate.source);
    /* A release build has such crates only for its build scripts and macros. */
    bool is_for_host = getenv("CARGO_CRATE_NAME") && reader.drops_assertions && !reader.is_optimised;
    if (reader.crate.source.size && !reader.is_query && !is_for_host &&
        !bytes_contains(folder, BYTES("/meson-private")))
        ARRAY_PUSH(arena, &command->units, reader.crate);
}
