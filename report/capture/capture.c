#include "report/capture/capture.h"

#include "report/capture/dumps.h"
#include "report/capture/early_ir.h"

/* A wrapper or a configuration file may have asked for the command line to be kept, which the IR then shows. */
static bool shows_flags(const BytesArray *modules, const char *workspace)
{
    ARRAY_EACH (module, modules)
        if (bytes_contains(*module, bytes_of(workspace)) || bytes_contains(*module, BYTES("!\"CodeView\"")))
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

static bool keep_ir(Compilation *c, const char *folder, bool has_dumped, int *status, Error *err)
{
    BytesArray modules = {0};
    if (has_dumped && (!early_ir_collect(c, &modules, err) ||
                       (shows_flags(&modules, c->workspace) && !compile_again(c, status, err))))
        return false;
    return (modules.count || early_ir_dump(c, &modules, err)) && dumps_keep(&c->command, &modules, folder, err);
}

bool capture_run(const CaptureJob *job, int *status, Error *err)
{
    Compilation c;
    compilation_open(&c, job->words);
    process_defer_signals();
    Error why;
    bool kept = !c.command.units.count || compilation_prepare(&c, job->folder, &why);
    bool dumps = c.workspace && c.command.passes && !c.command.shows_flags && c.release.dumps_to_folder;
    StringArray flags = {0};
    if (dumps)
        compilation_add_dump_flags(&c, c.command.passes, &flags);
    bool ran = compilation_run(&c, &(Process){compilation_words_with(&c, &flags), .has_last_word = true}, status, err);
    if (ran && *status == 0 && !(c.workspace ? keep_ir(&c, job->folder, dumps, status, &why) : kept) &&
        !process_signal_waits())
        diagnostics_printf(job->diagnostics, SEVERITY_WARNING, "pgo-capture kept no IR of %.*s: %s",
                           BYTES_ARG(c.command.units.items->name), why.message);
    compilation_close(&c);
    return ran;
}
