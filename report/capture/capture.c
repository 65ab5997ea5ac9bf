#include "report/capture/capture.h"

#include "report/capture/dumps.h"
#include "report/capture/early_ir.h"
#include "report/capture/fit.h"
#include "report/capture/recording.h"

#include <sys/wait.h>

/* A wrapper or a configuration file may have asked for the command line to be kept, which the IR then shows. */
static bool shows_flags(const BytesArray *modules, const char *workspace)
{
    ARRAY_EACH (module, modules)
        if (bytes_contains(*module, bytes_of(workspace)) || bytes_contains(*module, BYTES("!\"CodeView\"")))
            return true;
    return false;
}

/* The same, from the IR of a run that had none of our flags in its command line. */
static bool keeps_command_line(const BytesArray *modules)
{
    static const char *const signs[] = {", flags: \"", "!llvm.commandline", "@llvm.cmdline", "!\"CodeView\""};
    ARRAY_EACH (module, modules)
        for (size_t i = 0; i < COUNT_OF(signs); i++)
            if (bytes_contains(*module, bytes_of(signs[i])))
                return true;
    return false;
}

/* The messages have been shown already. */
static bool compile_again(const Compilation *c, int *status, Error *err)
{
    Buffer output = {0}, messages = {0};
    bool ok = compilation_run(c, &(Process){(const char *const *)c->words, &output, &messages}, status, err);
    buffer_free(&output);
    buffer_free(&messages);
    return ok;
}

static bool keep(Recording *recording, const char *folder, BytesArray modules, bool has_dumped, int *status, Error *err)
{
    Compilation *c = recording->compilation;
    KeptModules kept = {0};
    if (has_dumped && (!early_ir_collect(c, &modules, err) ||
                       (shows_flags(&modules, c->workspace) && !compile_again(c, status, err))))
        return false;
    if (c->command.units.count && !((modules.count || early_ir_dump(c, &modules, err)) &&
                                    dumps_keep(&c->command, &modules, folder, &kept, &c->arena, err)))
        return false;
    return recording_keep(recording, &kept, folder, err);
}

bool capture_run(const CaptureJob *job, int *status, Error *err)
{
    Compilation c;
    compilation_open(&c, job->words);
    const CompileCommand *command = &c.command;
    process_defer_signals();
    Error why;
    bool fits = job->fit && fit_applies(command), keeps = job->folder && (command->units.count || command->links);
    bool is_prepared = (fits || keeps) && compilation_prepare(&c, job->folder, &why);
    bool may_dump = is_prepared && command->units.count && command->passes && !command->shows_flags &&
                    !command->hashes_llvm_flags && c.release.dumps_to_folder;
    bool dumps = may_dump && !fits;
    StringArray flags = {0};
    BytesArray modules = {0};
    bool has_fitted = fits && is_prepared && early_ir_dump(&c, &modules, &why);
    if (has_fitted && !fit_profile(&c, &modules, &flags, err)) {
        *status = W_EXITCODE(1, 0);
        compilation_close(&c);
        return false;
    }
    Process process = {.has_last_word = true};
    Recording recording = {&c};
    if (dumps)
        compilation_add_dump_flags(&c, command->passes, &flags);
    if (dumps || (may_dump && has_fitted && keeps && !keeps_command_line(&modules)))
        recording_ask_for_result(&c, dumps, &flags);
    if (is_prepared && keeps)
        recording_start(&recording, &c, &flags, &process);
    process.words = compilation_words_with(&c, &flags);
    bool ran = compilation_run(&c, &process, status, err);
    recording_stop(&recording);
    if (fits && !has_fitted && ran && *status == 0 && !process_signal_waits())
        diagnostics_printf(job->diagnostics, SEVERITY_WARNING, "pgo-capture did not fit the profile to %.*s: %s",
                           BYTES_ARG(command->units.items->name), why.message);
    bool has_lost =
        keeps && ran && *status == 0 &&
        (is_prepared ? !keep(&recording, job->folder, modules, dumps, status, &why) : command->units.count > 0);
    if (has_lost && !process_signal_waits())
        diagnostics_printf(job->diagnostics, SEVERITY_WARNING, "pgo-capture kept no %s of %.*s: %s",
                           command->units.count ? "IR" : "record",
                           BYTES_ARG(command->units.count ? command->units.items->name : command->link.name),
                           why.message);
    recording_free(&recording);
    compilation_close(&c);
    return ran;
}
