#include "report/capture/early_ir.h"

#include "report/capture/dumps.h"
#include "report/capture/front_end.h"
#include "report/capture/words.h"

#include <sys/inotify.h>
#include <unistd.h>

bool early_ir_collect(Compilation *c, BytesArray *modules, Error *err)
{
    BytesArray files = {0};
    bool ok = compilation_take_files(c, DUMP_ENDING, &files, err);
    ARRAY_EACH (file, &files)
        ARRAY_PUSH(&c->arena, modules, dump_in_file(*file));
    return ok;
}

typedef struct {
    Buffer messages;
    size_t searched;
    int closed_files; /* an inotify descriptor on the workspace, or -1 */
    bool has_dump;
} Watch;

static bool awaits_dump(void *context)
{
    Watch *watch = context;
    char events[4096];
    ssize_t size = watch->closed_files < 0 ? 0 : read(watch->closed_files, events, sizeof events);
    Bytes news = size > 0 ? bytes_make(events, (size_t)size) : BYTES("");
    watch->has_dump |= bytes_contains(news, BYTES(DUMP_ENDING)) ||
                       bytes_contains(bytes_after(buffer_view(&watch->messages), watch->searched), BYTES(DUMP_AFTER));
    watch->searched = watch->messages.size - MIN(watch->messages.size, sizeof DUMP_AFTER);
    return !watch->has_dump;
}

static bool run_quietly(Compilation *c, StringArray *words, Watch *watch, bool stops_at_dump, Error *err)
{
    ARRAY_PUSH(&c->arena, words, NULL);
    Buffer output = {0};
    Process process = {words->items,
                       &output,
                       &watch->messages,
                       .keep_going = stops_at_dump ? awaits_dump : NULL,
                       watch,
                       MAX(watch->closed_files, 0)};
    int status;
    bool ok = compilation_run(c, &process, &status, err);
    buffer_free(&output);
    return ok && (status == 0 || watch->has_dump ||
                  error_set(err, "a second run of the compiler failed:\n%s", buffer_c_string(&watch->messages)));
}

static bool dump_front_end(Compilation *c, FrontEnd *job, BytesArray *modules, Error *err)
{
    Watch watch = {.closed_files = -1};
    compilation_add_dump_flags(c, job->passes, &job->words);
    if (c->release.dumps_to_folder) {
        watch.closed_files = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
        inotify_add_watch(watch.closed_files, c->workspace, IN_CLOSE_WRITE);
    } else {
        /* Nothing else marks the end of a dump among the messages. */
        words_add_list(&job->words, arena_printf(&c->arena, "-mllvm -print-after=%s", job->passes).data, &c->arena);
    }
    bool ok = run_quietly(c, &job->words, &watch, true, err) && early_ir_collect(c, modules, err);
    Bytes printed = dump_among_messages(buffer_view(&watch.messages));
    if (printed.size)
        ARRAY_PUSH(&c->arena, modules, arena_bytes(&c->arena, printed));
    if (watch.closed_files >= 0)
        close(watch.closed_files);
    buffer_free(&watch.messages);
    return ok;
}

static bool dump_clang(Compilation *c, BytesArray *modules, Error *err)
{
    FrontEnds jobs = {0};
    if (!front_ends_list(c, &jobs, err))
        return false;
    size_t before = modules->count;
    ARRAY_EACH (job, &jobs)
        if (!dump_front_end(c, job, modules, err))
            return false;
    return modules->count > before || error_set(err, "the compiler never reached its profile pass");
}

/* The kinds of output decide how many codegen units there are, so they stay. */
static const char *emit_without_paths(Bytes kinds, Arena *arena)
{
    const char *flag = "--emit=";
    while (kinds.size) {
        Bytes kind = bytes_split(&kinds, ',');
        kind = bytes_split(&kind, '=');
        flag = arena_printf(arena, "%s%.*s%s", flag, BYTES_ARG(kind), kinds.size ? "," : "").data;
    }
    return flag;
}

/* The word here with any path that it writes to moved into the workspace, or NULL to leave it out. */
static const char *rustc_word_for_workspace(Compilation *c, Words *words, bool *has_output)
{
    Bytes value;
    if (words_take_flag(words, "--emit", &value))
        return emit_without_paths(value, &c->arena);
    if (words_take_flag(words, "--out-dir", &value) || words_take_flag(words, "--print", &value))
        return NULL;
    if (words_take_flag(words, "-o", &value)) {
        *has_output = true;
        return arena_printf(&c->arena, "-o%s/%.*s", c->workspace, BYTES_ARG(word_base_name(value))).data;
    }
    if (!words_take_flag(words, "-C", &value) && !words_take_flag(words, "--codegen", &value))
        return *words->at;
    if (bytes_starts_with(value, BYTES("incremental")))
        return arena_printf(&c->arena, "-Cincremental=%s/incremental", c->workspace).data;
    if (bytes_starts_with(value, BYTES("llvm-args")) && llvm_flag_prints(value))
        return NULL;
    return arena_printf(&c->arena, "-C%.*s", BYTES_ARG(value)).data;
}

static bool dump_rustc(Compilation *c, BytesArray *modules, Error *err)
{
    const CompileCommand *command = &c->command;
    StringArray words = {0};
    bool has_output = false;
    for (Words given = words_from(&command->words, command->compiler_words - 1); given.at < given.end; given.at++) {
        const char *word = rustc_word_for_workspace(c, &given, &has_output);
        if (word)
            ARRAY_PUSH(&c->arena, &words, word);
    }
    if (!has_output)
        ARRAY_PUSH(&c->arena, &words, arena_printf(&c->arena, "--out-dir=%s", c->workspace).data);
    if (!command->passes)
        ARRAY_PUSH(&c->arena, &words, "-Cprofile-generate");
    /* rustc then leaves ThinLTO and code generation to a linker, which does nothing. */
    words_add_list(&words, "-Clinker-plugin-lto -Clinker=true -Csplit-debuginfo=off", &c->arena);
    compilation_add_dump_flags(c, command->passes ? command->passes : INSTRUMENTING_PASSES, &words);
    Watch watch = {.closed_files = -1};
    bool ok = run_quietly(c, &words, &watch, false, err) && early_ir_collect(c, modules, err);
    buffer_free(&watch.messages);
    return ok;
}

bool early_ir_dump(Compilation *c, BytesArray *modules, Error *err)
{
    return (c->command.is_rustc ? dump_rustc : dump_clang)(c, modules, err);
}
