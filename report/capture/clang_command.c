/* The command lines of clang and clang-cl. */
#include "report/capture/words.h"
#include "support/driver_jobs.h"
#include "support/hash.h"

static const char source_endings[] = ".c .cc .cp .cpp .cxx .c++ .C .CC .CPP .i .ii .m .mm .cppm .ll .bc";
static const char flags_with_values[] =
    "-MF -MT -MQ -MJ -I -D -U -include -imacros -isystem -iquote -idirafter -isysroot -Xassembler -z "
    "--serialize-diagnostics -gen-cdb-fragment-path /FI /I /D";

/* With these the command line, the driver's or the front end's, gets into a file or a message; or several front ends
 * run, one after another. */
static const char flags_that_show[] =
    "-grecord-gcc-switches -grecord-command-line -frecord-gcc-switches -frecord-command-line -gcodeview "
    "-fembed-bitcode -MJ -gen-cdb-fragment-path -save-temps --save-temps -no-integrated-cpp -gen-reproducer --verbose";

typedef struct {
    CompileCommand *command;
    Bytes folder, linker_path;
    uint64_t identity; /* of a source that comes next, but for its own name */
    bool language_given, is_query, only_sources_follow, stops_early, filters_record;
    StringArray linker_words;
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
    reader->command->output = output;
    reader->identity = hash_mix(reader->identity, hash_bytes(output));
    ARRAY_EACH (unit, &reader->command->units)
        unit->identity = hash_mix(unit->identity, hash_bytes(output));
}

static void read_file_name(Reader *reader, Bytes word)
{
    if (reader->language_given || word_matches_any(word, source_endings, bytes_ends_with))
        add_source(reader, word);
    else
        ARRAY_PUSH(reader->arena, &reader->command->inputs, word);
}

static void read_level(CompileCommand *command, Bytes level)
{
    if (bytes_in_list(level, "0 1 2 3 s z"))
        command->settings.level = level.data[0];
    else
        command->settings.level = !level.size || bytes_in_list(level, "g") ? '1' : '3';
    command->link_level = char_is_digit(command->settings.level) ? command->settings.level : '2';
}

/* `flag` lacks its "-f". */
static void read_feature(Reader *reader, Bytes flag)
{
    CompileCommand *command = reader->command;
    command_read_profile_flag(command, flag);
    Bytes value = flag, name = bytes_split(&value, '=');
    if (bytes_in_list(name, "lto"))
        command->settings.lto = bytes_in_list(value, "thin") ? LTO_THIN : LTO_FULL;
    else if (bytes_in_list(name, "no-lto"))
        command->settings.lto = LTO_NONE;
    else if (bytes_in_list(name, "use-ld"))
        command->uses_lld = bytes_starts_with(value, BYTES("lld")) || bytes_contains(value, BYTES("/ld.lld"));
    if (!word_matches_any(name, "save-optimization-record optimization-record-", bytes_starts_with))
        return;
    command->has_own_remarks = true;
    reader->filters_record |= bytes_ends_with(name, BYTES("-passes"));
    if (bytes_ends_with(name, BYTES("-file")))
        command->record_file = value;
    if (bytes_ends_with(name, BYTES("-record")) && value.size)
        command->record_format = value;
    else if (!command->record_format.size)
        command->record_format = BYTES("yaml");
}

static void read_linker_word(CompileCommand *command, Words *words, Arena *arena)
{
    Bytes word = bytes_of(*words->at), value;
    command->has_own_remarks |= bytes_contains(word, BYTES("opt-remarks"));
    command->shows_flags |= bytes_contains(word, BYTES("-reproduce"));
    command->may_cache |= bytes_contains(word, BYTES("cache-dir")) || bytes_starts_with(word, BYTES("@"));
    command->settings.exports_all |= bytes_in_list(word, "-E --export-dynamic -export-dynamic");
    command->linker_prints |=
        bytes_in_list(word, "-t -M -v -V --version -") ||
        word_matches_any(word, "-trace -print- -verbose -cref -help /dev/stdout", bytes_contains) ||
        bytes_ends_with(word, BYTES("=-")) || bytes_starts_with(word, BYTES("-y"));
    if (words_take_flag(words, "--opt-remarks-filename", &value)) {
        command->linker_record_file = value;
    } else if (words_take_flag(words, "--opt-remarks-format", &value)) {
        command->linker_record_format = value;
    } else if (words_take_flag(words, "-mllvm", &value) || words_take_flag(words, "--mllvm", &value) ||
               words_take_flag(words, "-plugin-opt", &value) || words_take_flag(words, "--plugin-opt", &value)) {
        if (bytes_starts_with(value, BYTES("-")))
            ARRAY_PUSH(arena, &command->linker_flags, arena_bytes(arena, value).data);
    } else if (bytes_consume(&word, BYTES("--lto-O")) && bytes_in_list(word, "0 1 2 3")) {
        command->link_level = word.data[0];
    }
}

static void read_linker_words(const Reader *reader)
{
    for (Words words = words_from(&reader->linker_words, 0); words.at < words.end; words.at++)
        read_linker_word(reader->command, &words, reader->arena);
}

/* Returns whether the word was for the linker. */
static bool read_link_flag(Reader *reader, Words *words)
{
    CompileCommand *command = reader->command;
    Bytes word = bytes_of(*words->at), value;
    if (bytes_consume(&word, BYTES("-Wl,")))
        while (word.size)
            ARRAY_PUSH(reader->arena, &reader->linker_words, arena_bytes(reader->arena, bytes_split(&word, ',')).data);
    else if (words_take_flag(words, "-Xlinker", &value))
        ARRAY_PUSH(reader->arena, &reader->linker_words, value.data);
    else if (words_take_flag(words, "-l", &value))
        ARRAY_PUSH(reader->arena, &command->libraries, value);
    else if (words_take_flag(words, "-L", &value))
        ARRAY_PUSH(reader->arena, &command->library_folders, value);
    else if (words_take_flag(words, "--ld-path", &value))
        reader->linker_path = value;
    else if (bytes_in_list(word, "-shared -rdynamic -r"))
        command->settings.exports_all = true;
    else if (bytes_in_list(word, "-t"))
        command->linker_prints = true;
    else
        return false;
    return true;
}

static void read_switch(Reader *reader, Bytes flag)
{
    CompileCommand *command = reader->command;
    command->shows_flags |= word_matches_any(flag, flags_that_show, bytes_starts_with) || bytes_in_list(flag, "-v");
    command->is_clang_cl |= bytes_equal(flag, BYTES("--driver-mode=cl"));
    reader->is_query |= bytes_in_list(flag, "-E -M -MM -### -fsyntax-only --analyze --precompile -emit-pch -emit-ast "
                                            "--help --version") ||
                        bytes_starts_with(flag, BYTES("-fthinlto-index"));
    reader->stops_early |= bytes_in_list(flag, "-c -S --compile --assemble");
    command->has_own_remarks |= bytes_starts_with(flag, BYTES("-opt-record-"));
    if (bytes_consume(&flag, BYTES("-f")))
        read_feature(reader, flag);
    else if (!bytes_starts_with(flag, BYTES("-ObjC")) && bytes_consume(&flag, BYTES("-O")))
        read_level(command, flag);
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
        set_output(reader, bytes_after(flag, 2));
    else if (bytes_in_list(flag, "O2 Ox O1"))
        read_level(reader->command, bytes_in_list(flag, "O1") ? BYTES("s") : BYTES("3"));
    else if (bytes_in_list(flag, "E EP P Zs"))
        reader->is_query = true;
    else
        return word_matches_any(flag, "FI Yc Yu Fa Fp Fi D", bytes_starts_with) && flag.size > 2;
    return true;
}

static void read_llvm_flag(const Reader *reader, Bytes flag)
{
    reader->command->shows_flags |= llvm_flag_prints(flag);
    ARRAY_PUSH(reader->arena, &reader->command->settings.flags, arena_bytes(reader->arena, flag).data);
}

static void read_word(Reader *reader, Words *words)
{
    CompileCommand *command = reader->command;
    Bytes word = bytes_of(*words->at), value;
    if (reader->only_sources_follow || bytes_equal(word, BYTES("-"))) {
        read_file_name(reader, word);
    } else if (bytes_equal(word, BYTES("--"))) {
        reader->only_sources_follow = true;
    } else if (command->is_clang_cl ? read_cl_flag(reader, words) : read_link_flag(reader, words)) {
        return;
    } else if (words_take_flag(words, "-o", &value) || words_take_flag(words, "--output", &value)) {
        set_output(reader, value);
    } else if (words_take_flag(words, "-x", &value) || words_take_flag(words, "--language", &value)) {
        reader->language_given =
            !word_matches_any(value, "none assembler", bytes_starts_with) && !bytes_contains(value, BYTES("header"));
        reader->is_query |= bytes_contains(value, BYTES("header"));
    } else if (words_take_flag(words, "-target", &value) || words_take_flag(words, "--target", &value)) {
        command->target = value;
        /* Their debug info is CodeView, which holds the command line. */
        command->shows_flags |= word_matches_any(value, "windows win32 uefi", bytes_contains);
    } else if (words_take_flag(words, "-mllvm", &value)) {
        read_llvm_flag(reader, value);
    } else if (words_take_flag(words, "-Xclang", &value)) {
        if (bytes_in_list(value, "-mllvm") && words->at + 2 < words->end)
            read_llvm_flag(reader, bytes_of(*(words->at += 2)));
        else
            read_switch(reader, value);
    } else if (word.size && (word.data[0] == '-' || bytes_in_list(word, flags_with_values))) {
        read_switch(reader, word);
        words->at += bytes_in_list(word, flags_with_values) && words->at + 1 < words->end;
    } else {
        read_file_name(reader, word);
    }
}

/* Those of CMake, Autoconf and Meson, and the usual test of a flag. */
static bool is_configuration_test(const Reader *reader, const CommandUnit *unit)
{
    Bytes path = arena_printf(reader->arena, "%.*s/%.*s", BYTES_ARG(reader->folder), BYTES_ARG(unit->source));
    return driver_file_is_probe(path) || bytes_equal(unit->source, BYTES("/dev/null")) ||
           (bytes_starts_with(unit->name, BYTES("testfile.")) &&
            bytes_in_list(word_base_name(reader->command->output), "output.obj output.exe"));
}

void clang_command_read(CompileCommand *command, Bytes folder, Arena *arena)
{
    Reader reader = {command, folder, .identity = hash_mix(0, hash_bytes(folder)), .arena = arena};
    command->link_level = '2';
    for (Words words = words_from(&command->words, command->compiler_words); words.at < words.end; words.at++)
        read_word(&reader, &words);
    read_linker_words(&reader);
    if (reader.linker_path.size)
        command->uses_lld = bytes_starts_with(word_base_name(reader.linker_path), BYTES("ld.lld"));
    command->shows_flags |= command->is_clang_cl;
    if (reader.filters_record)
        command->record_format.size = 0;
    Bytes output = command->output.size ? command->output : BYTES("a.out");
    command->link = (CommandUnit){output, word_base_name(output), reader.identity};
    if (reader.is_query || is_configuration_test(&reader, command->units.count ? command->units.items : &command->link))
        command->units.count = command->inputs.count = 0;
    command->links = !reader.stops_early && !command->is_clang_cl && (command->units.count || command->inputs.count);
}
