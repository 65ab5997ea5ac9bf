#include "report/capture/words.h"
#include "support/input.h"
#include "support/response_file.h"

#include <limits.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Negative unless `path` names a descriptor. */
static int descriptor_named(Bytes path)
{
    uint64_t number;
    if (bytes_in_list(path, "- /dev/stdin"))
        return STDIN_FILENO;
    bool is_numbered = bytes_consume(&path, BYTES("/dev/fd/")) || bytes_consume(&path, BYTES("/proc/self/fd/"));
    return is_numbered && bytes_parse_u64(path, 10, &number) && number <= INT_MAX ? (int)number : -1;
}

static void make_rereadable(Bytes path, Arena *arena)
{
    int fd = descriptor_named(path);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0 || S_ISREG(status.st_mode))
        return;
    Input input;
    Error unread;
    int copy = memfd_create("input", MFD_CLOEXEC);
    if (copy >= 0 && input_open(&input, fd ? arena_bytes(arena, path).data : "-", &unread)) {
        if (pwrite(copy, input.contents.data, input.contents.size, 0) >= 0)
            dup2(copy, fd);
        input_close(&input);
    }
    close(copy);
}

/* rustc's response files have one word to a line, and do not nest. */
static void add_lines(StringArray *words, const char *word, Arena *arena)
{
    Input file;
    if (!input_peek(&file, word + 1)) {
        ARRAY_PUSH(arena, words, word);
        return;
    }
    for (Bytes rest = file.contents; rest.size;) {
        Bytes line = bytes_split(&rest, '\n');
        line.size -= bytes_ends_with(line, BYTES("\r"));
        ARRAY_PUSH(arena, words, arena_bytes(arena, line).data);
    }
    input_close(&file);
}

/* The compiler will say what is wrong with a file that cannot be read. */
static void add_expanded(StringArray *words, const char *word, Arena *arena)
{
    Error unreadable;
    if (!response_file_expand(word, arena, words, &unreadable))
        ARRAY_PUSH(arena, words, word);
}

/* Of the flags of `pgo-lto link` that take a value, the others take a number. */
static bool belongs_to_link_launcher(char *const *word)
{
    Bytes previous = bytes_of(word[-1] + strspn(word[-1], "-"));
    return **word == '-' || strspn(*word, "0123456789.") == strlen(*word) ||
           bytes_in_list(previous, "work-dir compiler");
}

/* Passes over the launchers that stand before the compiler. */
static void find_compiler(CompileCommand *command, char *const *words)
{
    size_t at = 0;
    for (;;) {
        Bytes name = word_base_name(bytes_of(words[at]));
        size_t next = at + 1;
        bool passes_on = bytes_in_list(name, "ccache sccache distcc icecc");
        if (bytes_equal(name, BYTES("pgo-lto")) && words[next] && strcmp(words[next], "link") == 0) {
            for (next++; words[next] && belongs_to_link_launcher(words + next);)
                next++;
        } else if (bytes_equal(name, BYTES("env"))) {
            while (words[next] && strchr(words[next], '='))
                next++;
        } else if (!passes_on) {
            break;
        }
        if (!words[next] || words[next][0] == '-')
            break;
        command->shows_flags |= passes_on;
        at = next;
    }
    command->compiler_words = at + 1;
}

CompileCommand compile_command_read(char *const *words, Arena *arena)
{
    CompileCommand command = {.settings.level = '0'};
    find_compiler(&command, words);
    Bytes compiler = word_base_name(bytes_of(words[command.compiler_words - 1]));
    command.is_rustc = bytes_contains(compiler, BYTES("rustc"));
    command.is_clang_cl = bytes_contains(compiler, BYTES("clang-cl"));
    for (size_t i = 0; words[i]; i++) {
        if (i < command.compiler_words || words[i][0] != '@') {
            ARRAY_PUSH(arena, &command.words, words[i]);
            continue;
        }
        if (strcmp(words[i], "@-") != 0)
            make_rereadable(bytes_of(words[i] + 1), arena);
        (command.is_rustc ? add_lines : add_expanded)(&command.words, words[i], arena);
    }
    char folder[PATH_MAX];
    (command.is_rustc ? rustc_command_read
                      : clang_command_read)(&command, bytes_of(getcwd(folder, sizeof folder) ? folder : ""), arena);
    ARRAY_EACH (unit, &command.units)
        make_rereadable(unit->source, arena);
    return command;
}
