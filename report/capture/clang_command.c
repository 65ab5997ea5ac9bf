/* The command lines of clang and clang-cl. */
#include "report/capture/words.h"
#include "support/hash.h"

static const char source_endings[] = ".c .cc .cp .cpp .cxx .c++ .C .CC .CPP .i .ii .m .mm .cppm .ll .bc";
static const char flags_with_values[] =
    "-MF -MT -MQ -MJ -I -D -U -L -include -imacros -isystem -iquote -idirafter -isysroot -Xlinker -Xassembler -z "
    "--serialize-diagnostics -gen-cdb-fragment-path /FI /I /D";

/* With these the command line, the driver's or the front end's, gets into a file or a message; or several front ends
 * run, one after another. */
static const char flags_that_show[] =
    "-grecord-gcc-switches -grecord-command-line -frecord-gcc-switches -frecord-command-line -gcodeview "
    "-fembed-bitcode -MJ -gen-cdb-fragment-path -save-temps --save-temps -no-integrated-cpp -gen-reproducer --verbose";

typedef struct {
    CompileCommand *command;
    Bytes folder, output;
    uint64_t identity; /* of a source that comes next, but for its own name */
    bool language_given, is_query, only_sources_follow;
    Arena *arena;
} Reader;

static void add_source(Reader *reader, Bytes source)
{
    Bytes name = bytes_equal(source, BYTES("-")) ? BYTES("stdin") : word_base_name(source);
    ARRAY_PUSH(reader->arena, &reader->command->units,
               (CommandUnit){source, name, hash_mix(reader->identity, hash_bytes(source))});
}

static void set_output(Reader *reader, Bytes output)
{
    reader->output = output;
    reader->identity = hash_mix(reader->identity, hash_bytes(output));
    ARRAY_EACH (unit, &reader->command->units)
        unit->identity = hash_mix(unit->identity, hash_bytes(output));
}

static void read_file_name(Reader *reader, Bytes word)
{
    if (reader->language_given || word_matches_any(word, source_endings, bytes_ends_with))
        add_source(reader, word);
}

static void read_switch(Reader *reader, Bytes flag)
{
    CompileCommand *command = reader->command;
    command->shows_flags |= word_matches_any(flag, flags_that_show, bytes_starts_with) || bytes_in_list(flag, "-v");
    command->is_clang_cl |= bytes_equal(flag, BYTES("--driver-mode=cl"));
    reader->is_query |= bytes_in_list(flag, "-E -M -MM -### -fsyntax-only --analyze --precompile -emit-pch -emit-ast "
                                            "--help --version") ||
                        bytes_starts_with(flag, BYTES("-fthinlto-index"));
    if (bytes_consume(&flag, BYTES("-f")))
        command->passes = passes_after_flag(command->passes, flag);
}

/* clang-cl's own flags start with a dash or a slash. Returns whether the word was one that bears on us. */
static bool read_cl_flag(Reader *reader, Words *words)
{
    Bytes flag = bytes_of(*words->at);
    if (!bytes_consume(&flag, BYTES("/")) && !bytes_consume(&flag, BYTES("-")))
        return false;
    if (bytes_in_list(flag, "Tc Tp") && words->at + 1 < words->end)
        add_source(reader, bytes_of(*++words->at));
    else if (word_matches_any(flag, "Tc Tp", bytes_starts_with))
        add_source(reader, bytes_after(flag, 2));
    else if (word_matches_any(flag, "Fo Fe", bytes_starts_with))
        set_output(reader, flag);
    else if (bytes_in_list(flag, "E EP P Zs"))
        reader->is_query = true;
    else
        return word_matches_any(flag, "FI Yc Yu Fa Fp Fi D", bytes_starts_with) && flag.size > 2;
    return true;
}

static void read_word(Reader *reader, Words *words)
{
    CompileCommand *command = reader->command;
    Bytes word = bytes_of(*words->at), value;
    if (reader->only_sources_follow || bytes_equal(word, BYTES("-"))) {
        read_file_name(reader, word);
    } else if (bytes_equal(word, BYTES("--"))) {
        reader->only_sources_follow = true;
    } else if (command->is_clang_cl && read_cl_flag(reader, words)) {
        return;
    } else if (words_take_flag(words, "-o", &value) || words_take_flag(words, "--output", &value)) {
        set_output(reader, value);
    } else if (words_take_flag(words, "-x", &value) || words_take_flag(words, "--language", &value)) {
        reader->language_given =
            !word_matches_any(value, "none assembler", bytes_starts_with) && !bytes_contains(value, BYTES("header"));
        reader->is_query |= bytes_contains(value, BYTES("header"));
    } else if (words_take_flag(words, "-target", &value) || words_take_flag(words, "--target", &value)) {
        /* Their debug info is CodeView, which holds the command line. */
        command->shows_flags |= word_matches_any(value, "windows win32 uefi", bytes_contains);
    } else if (words_take_flag(words, "-mllvm", &value)) {
        command->shows_flags |= llvm_flag_prints(value);
    } else if (words_take_flag(words, "-Xclang", &value)) {
        command->shows_flags |= llvm_flag_prints(value);
        read_switch(reader, value);
    } else if (word.size && (word.data[0] == '-' || bytes_in_list(word, flags_with_values))) {
        read_switch(reader, word);
        words->at += bytes_in_list(word, flags_with_values) && words->at + 1 < words->end;
    } else {
        read_file_name(reader, word);
    }
}

/* Those of CMake, Autoconf and Meson. */
static bool is_configuration_test(const Reader *reader, const CommandUnit *unit)
{
    Bytes path = arena_printf(reader->arena, "%.*s/%.*s", BYTES_ARG(reader->folder), BYTES_ARG(unit->source));
    return word_matches_any(path, "/CMakeTmp/ /CMakeScratch/ CompilerId. CompilerABI. /meson-private/",
                            bytes_contains) ||
           bytes_starts_with(unit->name, BYTES("conftest.")) ||
           (bytes_starts_with(unit->name, BYTES("testfile.")) &&
            bytes_in_list(word_base_name(reader->output), "output.obj output.exe"));
}

void clang_command_read(CompileCommand *command, Bytes folder, Arena *arena)
{
    Reader reader = {command, folder, .identity = hash_mix(0, hash_bytes(folder)), .arena = arena};
    for (Words words = words_from(&command->words, command->compiler_words); words.at < words.end; words.at++)
        read_word(&reader, &words);
    command->shows_flags |= command->is_clang_cl;
    if (reader.is_query || (command->units.count && is_configuration_test(&reader, command->units.items)))
        command->units.count = 0;
}
