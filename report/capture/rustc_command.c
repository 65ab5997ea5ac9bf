/* The command lines of rustc, as people and Cargo write them. */
#include "report/capture/words.h"
#include "support/hash.h"

#include <stdlib.h>

typedef struct {
    CompileCommand *command;
    Arena *arena;
    CommandUnit crate;
    Bytes output_folder, name_suffix;
    bool is_query, has_crate_type, is_library, has_lto, drops_assertions;
} Reader;

static void identify_by(Reader *reader, Bytes text)
{
    reader->crate.identity = hash_mix(reader->crate.identity, hash_bytes(text));
}

static void read_codegen_option(Reader *reader, Bytes option)
{
    CompileCommand *command = reader->command;
    command_read_profile_flag(command, option);
    if (bytes_starts_with(option, BYTES("metadata")))
        command->crate_hash = hash_mix(command->crate_hash, hash_bytes(option));
    reader->drops_assertions |= bytes_equal(option, BYTES("debug-assertions=off"));
    Bytes value = option, name = bytes_split(&value, '=');
    command->hashes_llvm_flags |= bytes_in_list(name, "incremental");
    command->has_own_remarks |= bytes_in_list(name, "remark remark-dir");
    if (bytes_in_list(name, "opt-level") && value.size) {
        command->settings.level = value.data[0];
    } else if (bytes_in_list(name, "extra-filename")) {
        reader->name_suffix = value;
    } else if (bytes_in_list(name, "lto")) {
        reader->has_lto = true;
        command->settings.lto = bytes_in_list(value, "thin")             ? LTO_THIN
                                : bytes_in_list(value, "n no off false") ? LTO_NONE
                                                                         : LTO_FULL;
    } else if (bytes_in_list(name, "linker-plugin-lto") && !reader->has_lto) {
        reader->has_lto = true;
        command->settings.lto = LTO_THIN;
    } else if (bytes_in_list(name, "llvm-args")) {
        command->shows_flags |= llvm_flag_prints(value);
        words_add_list(&command->settings.flags, arena_bytes(reader->arena, value).data, reader->arena);
    }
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
        reader->is_library |= has_metadata(value);
        identify_by(reader, value);
    } else if (words_take_flag(words, "--target", &value)) {
        command->shows_flags |= word_matches_any(value, "windows uefi", bytes_contains);
        identify_by(reader, value);
    } else if (words_take_flag(words, "--emit", &value)) {
        reader->is_query |= !word_matches_any(value, "link obj asm llvm-", bytes_contains);
        command->hashes_llvm_flags |= bytes_contains(value, BYTES("metadata"));
    } else if (words_take_flag(words, "--error-format", &value)) {
        command->has_json_messages = bytes_in_list(value, "json");
        command->has_own_remarks |= !bytes_in_list(value, "json human short");
    } else if (words_take_flag(words, "--color", &value)) {
        command->has_own_remarks |= bytes_in_list(value, "always"); /* we would not recognise ours */
    } else if (words_take_flag(words, "--out-dir", &value) || words_take_flag(words, "-o", &value)) {
        *(bytes_starts_with(word, BYTES("--")) ? &reader->output_folder : &command->library) = value;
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
    if (bytes_equal(word, BYTES("-O")))
        command->settings.level = '3';
}

void rustc_command_read(CompileCommand *command, Bytes folder, Arena *arena)
{
    Reader reader = {command, arena, .output_folder = BYTES(".")};
    identify_by(&reader, folder);
    for (Words words = words_from(&command->words, command->compiler_words); words.at < words.end; words.at++)
        read_word(&reader, &words);
    /* Without a type, the source may make it a library. */
    command->hashes_llvm_flags |= reader.is_library || !reader.has_crate_type;
    bool is_optimised = command->settings.level != '0';
    if (!reader.has_lto && is_optimised)
        command->settings.lto = LTO_CRATE;
    if (!reader.crate.name.size)
        reader.crate.name =
            bytes_in_list(reader.crate.source, "-") ? BYTES("stdin") : word_base_name(reader.crate.source);
    if (!command->library.size)
        command->library =
            arena_printf(arena, "%.*s/lib%.*s%.*s.rlib", BYTES_ARG(reader.output_folder),
                         BYTES_ARG(word_without_extension(reader.crate.name)), BYTES_ARG(reader.name_suffix));
    /* A release build has such crates only for its build scripts and macros. */
    bool is_for_host = getenv("CARGO_CRATE_NAME") && reader.drops_assertions && !is_optimised;
    if (reader.crate.source.size && !reader.is_query && !is_for_host &&
        !bytes_contains(folder, BYTES("/meson-private")))
        ARRAY_PUSH(arena, &command->units, reader.crate);
    command->links = command->units.count && !reader.is_library;
}
