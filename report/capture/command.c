#include "report/capture/command.h"

#include "support/hash.h"

#include <limits.h>
#include <unistd.h>

/* `list` is separated by spaces. */
static bool matches_any(Bytes word, const char *list, bool (*test)(Bytes, Bytes))
{
    for (Bytes rest = bytes_of(list); rest.size;)
        if (test(word, bytes_split(&rest, ' ')))
            return true;
    return false;
}

static Bytes base_name(Bytes path)
{
    return bytes_after(path, bytes_find_last(path, BYTES("/")) + 1);
}

static void identify_by(CompileCommand *command, Bytes text)
{
    command->identity = hash_mix(command->identity, hash_bytes(text));
}

/* The value of `flag` if the word at `*at` is that flag, whether attached, after "=" or the next word. Moves past it.
 */
static bool take_flag(char *const **at, const char *flag, Bytes *value)
{
    *value = bytes_of(**at);
    if (!bytes_consume(value, bytes_of(flag)))
        return false;
    if (value->size == 0 && (*at)[1])
        *value = bytes_of(*++*at);
    else
        bytes_consume(value, BYTES("="));
    return true;
}

static void note_profile_flag(CompileCommand *command, Bytes flag)
{
    if (matches_any(flag, "profile-sample-use auto-profile", bytes_starts_with))
        command->passes = "sample-profile";
    else if (bytes_starts_with(flag, BYTES("profile-use")))
        command->passes = "pgo-instr-use";
    else if (bytes_starts_with(flag, BYTES("profile-generate")))
        command->passes = INSTRUMENTING_PASSES;
    else if (bytes_in_list(flag, "no-profile-generate no-profile-use no-profile-sample-use"))
        command->passes = NULL;
}

static void read_clang(CompileCommand *command, char *const *at)
{
    bool language_given = false, is_query = false;
    for (Bytes value; *at; at++) {
        Bytes word = bytes_of(*at);
        if (take_flag(&at, "-o", &value)) {
            identify_by(command, value);
        } else if (take_flag(&at, "-x", &value)) {
            language_given =
                !matches_any(value, "none assembler", bytes_starts_with) && !bytes_contains(value, BYTES("header"));
        } else if (bytes_in_list(word, "-MF -MT -MQ -MJ -I -include -isystem -Xclang -mllvm -target -D")) {
            at += at[1] != NULL;
        } else if (bytes_consume(&word, BYTES("-"))) {
            is_query |= bytes_in_list(word, "E M MM ### fsyntax-only");
            if (bytes_consume(&word, BYTES("f")))
                note_profile_flag(command, word);
        } else if (!command->name.size &&
                   (language_given ||
                    matches_any(word, ".c .cc .cp .cpp .cxx .c++ .C .CC .CPP .i .ii .m .mm .cppm .ll .bc",
                                bytes_ends_with))) {
            command->name = base_name(word);
            is_query |= matches_any(word, "CMakeTmp/ CMakeScratch/ CompilerId CompilerABI conftest. meson-private/",
                                    bytes_contains);
            identify_by(command, word);
        }
    }
    command->compiles = command->name.size && !is_query;
}

static void read_rustc(CompileCommand *command, char *const *at)
{
    bool has_source = false, is_query = false;
    for (Bytes value; *at; at++) {
        Bytes word = bytes_of(*at);
        if (take_flag(&at, "-C", &value) || take_flag(&at, "-Z", &value) || take_flag(&at, "--codegen", &value)) {
            note_profile_flag(command, value);
            command->is_incremental |= bytes_starts_with(value, BYTES("incremental"));
            if (bytes_starts_with(value, BYTES("metadata")))
                command->crate_hash = hash_mix(command->crate_hash, hash_bytes(value));
        } else if (take_flag(&at, "--crate-name", &value)) {
            command->name = value;
            is_query |= bytes_starts_with(value, BYTES("build_script_"));
        } else if (take_flag(&at, "--crate-type", &value) || take_flag(&at, "--target", &value)) {
            is_query |= bytes_equal(value, BYTES("proc-macro"));
            identify_by(command, value);
        } else if (take_flag(&at, "--emit", &value)) {
            is_query |= !matches_any(value, "link obj asm llvm-", bytes_contains);
        } else if (bytes_ends_with(word, BYTES(".rs")) || bytes_equal(word, BYTES("--test"))) {
            has_source |= word.data[0] != '-';
            if (!command->name.size && has_source)
                command->name = base_name(word);
            identify_by(command, word);
        }
    }
    command->compiles = has_source && !is_query;
}

CompileCommand compile_command_read(char *const *words)
{
    CompileCommand command = {0};
    command.compiler_words = words[1] && bytes_ends_with(bytes_of(words[0]), BYTES("ccache")) ? 2 : 1;
    command.is_rustc = bytes_contains(base_name(bytes_of(words[command.compiler_words - 1])), BYTES("rustc"));
    char folder[PATH_MAX];
    identify_by(&command, bytes_of(getcwd(folder, sizeof folder) ? folder : ""));
    (command.is_rustc ? read_rustc : read_clang)(&command, words + command.compiler_words);
    return command;
}

static bool skip_rustc_output(char *const **at)
{
    Bytes value;
    char *const *after = *at;
    if (take_flag(&after, "-C", &value) && bytes_starts_with(value, BYTES("incremental"))) {
        *at = after;
        return true;
    }
    return take_flag(at, "-o", &value) || take_flag(at, "--out-dir", &value) || take_flag(at, "--emit", &value);
}

static bool skip_clang_output(char *const **at)
{
    Bytes value;
    return take_flag(at, "-o", &value) || take_flag(at, "-MF", &value) || take_flag(at, "-MT", &value) ||
           take_flag(at, "-MQ", &value) || take_flag(at, "-MJ", &value) ||
           take_flag(at, "--serialize-diagnostics", &value) ||
           matches_any(bytes_of(**at),
                       "-MD -MMD -MP -Wp,-M -save-temps --save-temps -ftime-trace -fsave-optimization-record "
                       "-fprofile-instr- -fcoverage-mapping -ftest-coverage --coverage -gsplit-dwarf",
                       bytes_starts_with);
}

StringArray compile_command_dry_run(const CompileCommand *command, char *const *words, const char *folder, Arena *arena)
{
    StringArray result = {0};
    for (char *const *at = words + command->compiler_words - 1; *at; at++)
        if (!(command->is_rustc ? skip_rustc_output(&at) : skip_clang_output(&at)))
            ARRAY_PUSH(arena, &result, *at);
    const char *const for_rustc[] = {"-Cprofile-generate", "--emit=link", "-Clinker=true", "--out-dir", folder};
    const char *const for_clang[] = {"-fprofile-generate", "-fsyntax-only", "-Xclang", "-emit-llvm-only", "-w"};
    for (size_t i = 0; i < COUNT_OF(for_clang); i++)
        ARRAY_PUSH(arena, &result, command->is_rustc ? for_rustc[i] : for_clang[i]);
    return result;
}
