#include "tools/common/tool.h"

#include "support/memory.h"
#include "support/output.h"
#include "support/parallel.h"
#include "support/release.h"
#include "support/response_file.h"
#include "support/run_files.h"
#include "tools/common/progress.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void write_error(const char *text)
{
    if (write(STDERR_FILENO, text, strlen(text)) < 0)
        _exit(2);
}

static void end_by_signal(int number)
{
    // NOLINTBEGIN(bugprone-signal-handler): these are written to be called here
    output_remove_unfinished();
    /* A mapped file that is rewritten can break any invariant that was checked on its old contents. */
    const char *changed = number == SIGBUS || number == SIGSEGV || number == SIGABRT ? run_files_changed_input() : NULL;
    // NOLINTEND(bugprone-signal-handler)
    if (changed || number == SIGBUS) {
        write_error("error: ");
        write_error(changed ? changed : "an input");
        write_error(": " FILE_CHANGED "\n");
        _exit(1);
    }
    sigset_t own;
    sigemptyset(&own);
    sigaddset(&own, number);
    signal(number, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &own, NULL);
    raise(number);
}

static void catch_fatal_signals(void)
{
    static const int fatal[] = {SIGINT,  SIGTERM, SIGHUP,  SIGQUIT, SIGPIPE, SIGXCPU,
                                SIGALRM, SIGUSR1, SIGUSR2, SIGBUS,  SIGSEGV, SIGABRT};
    /* A signal that is ignored, or that a sanitizer handles, stays so. */
    for (size_t i = 0; i < COUNT_OF(fatal); i++) {
        struct sigaction before;
        sigaction(fatal[i], &(struct sigaction){.sa_handler = end_by_signal}, &before);
        if (before.sa_handler != SIG_DFL && fatal[i] != SIGBUS)
            sigaction(fatal[i], &before, NULL);
    }
    signal(SIGXFSZ, SIG_IGN);
}

void tool_start(int *argc, char ***argv)
{
    memory_claim_heap();
    catch_fatal_signals();
    setvbuf(stderr, NULL, isatty(STDERR_FILENO) ? _IOLBF : _IOFBF, 64 * 1024);

    static Arena arena;
    StringArray words = {0};
    Error err;
    ARRAY_PUSH(&arena, &words, (*argv)[0]);
    for (int i = 1; i < *argc; i++)
        if (!response_file_expand((*argv)[i], &arena, &words, &err))
            tool_exit(tool_fail(&err));
    *argc = (int)words.count;
    ARRAY_PUSH(&arena, &words, NULL);
    *argv = (char **)words.items;
}

typedef struct {
    int argc;
    char **argv;
    ToolBody *body;
} Launch;

static void *run_body(void *context)
{
    const Launch *launch = context;
    CommandLine line = {
        launch->argc, launch->argv, {(const char **)launch->argv, (size_t)launch->argc, (size_t)launch->argc}};
    run_files_watch();
    tool_start(&line.argc, &line.argv);
    tool_exit(launch->body(&line));
}

void tool_main(int argc, char **argv, ToolBody *body)
{
    call_with_full_stack(run_body, &(Launch){argc, argv, body});
    abort();
}

void tool_exit(int status)
{
    Error err;
    if (status == 0 && !run_files_check(&err))
        status = tool_fail(&err);
    fflush(NULL);
    _exit(status);
}

/* Names come from users' files: control characters in them must not steer the terminal. */
static void print_as_text(Bytes message)
{
    size_t start = 0;
    for (size_t i = 0; i < message.size; i++) {
        unsigned char c = (unsigned char)message.data[i];
        if ((c >= ' ' && c != 0x7f) || c == '\n' || c == '\t')
            continue;
        fprintf(stderr, "%.*s\\%02X", (int)(i - start), message.data + start, c);
        start = i + 1;
    }
    if (start < message.size)
        fwrite(message.data + start, 1, message.size - start, stderr);
}

static void print_line(const char *label, Bytes message)
{
    progress_clear();
    fputs(label, stderr);
    print_as_text(message);
    fputc('\n', stderr);
}

static void emit(void *context, Severity severity, Bytes message)
{
    (void)context;
    static const char *const labels[] = {"warning: ", "note: ", "remark: "};
    progress_clear();
    if (severity == SEVERITY_DUMP)
        print_as_text(message);
    else
        print_line(labels[severity], message);
}

const Diagnostics tool_diagnostics = {emit, NULL, progress_update};

int tool_fail(const Error *err)
{
    /* What looks like damage may only be the mixture of two versions of a file. */
    Error change;
    run_files_note_result();
    print_line("error: ", bytes_of((run_files_check(&change) ? err : &change)->message));
    fflush(stderr);
    return 1;
}

int tool_failf(const char *format, ...)
{
    Error err;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(err.message, sizeof err.message, format, arguments);
    va_end(arguments);
    return tool_fail(&err);
}

void tool_print_and_exit(Bytes text)
{
    Error err;
    tool_exit(output_write_file("-", text, &err) ? 0 : tool_fail(&err));
}

static bool is_flag(const char *word, const char *name)
{
    return word[0] == '-' && strcmp(word + (word[1] == '-' ? 2 : 1), name) == 0;
}

/* Answers `word` if it asks for help or the version. */
static void answer_common_flag(const char *word, const Command *command, const OptionGroup *groups, size_t group_count,
                               const Subcommand *subcommands, size_t subcommand_count)
{
    Buffer text = {0};
    if (is_flag(word, "version")) {
        buffer_printf(&text,
                      "%.*s (pgokit) " PGOKIT_VERSION "\n"
                      "LLVM releases: %d to %d\n"
                      "IR: text and bitcode\n"
                      "Instrumentation profiles: raw 5 to 11, indexed 1 to 14, text\n"
                      "Sample profiles: text, binary, extensible binary, GCC (read only)\n",
                      (int)strcspn(command->name, " "), command->name, OLDEST_RELEASE, NEWEST_RELEASE);
        tool_print_and_exit(buffer_view(&text));
    }
    if (!is_flag(word, "help") && !is_flag(word, "h") && !is_flag(word, "help-hidden") && !is_flag(word, "help-list"))
        return;
    buffer_printf(&text, "Usage: %s %s\n\n%s\n", command->name, command->usage, command->summary);
    if (subcommand_count)
        BUFFER_LITERAL(&text, "\nCommands:\n");
    for (size_t i = 0; i < subcommand_count; i++)
        buffer_printf(&text, "  %-10s  %s\n", subcommands[i].name, subcommands[i].summary);
    options_describe(groups, group_count, &text);
    buffer_printf(&text, "\nExamples:\n%s", command->examples);
    tool_print_and_exit(buffer_view(&text));
}

void tool_parse(const Command *command, const OptionGroup *groups, size_t group_count, int argc, char **argv,
                Arena *arena, StringArray *positional)
{
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++)
        answer_common_flag(argv[i], command, groups, group_count, NULL, 0);
    Error err;
    if (!options_parse(groups, group_count, argc - 1, argv + 1, arena, positional, &err))
        tool_exit(tool_fail(&err));
}

int tool_dispatch(const Command *command, const Subcommand *subcommands, size_t count, int argc, char **argv)
{
    if (argc < 2)
        return tool_failf("no command given; '%s --help' lists the commands", command->name);
    for (size_t i = 0; i < count; i++)
        if (strcmp(argv[1], subcommands[i].name) == 0)
            return subcommands[i].run(argc - 1, argv + 1);
    answer_common_flag(argv[1], command, NULL, 0, subcommands, count);
    return tool_failf("unknown command '%s'; '%s --help' lists the commands", argv[1], command->name);
}
