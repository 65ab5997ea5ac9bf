/* Hearing what the real run of a command decides, and keeping that beside its IR. Nothing is asked for that would
 * change an output. That rules out clang's remarks: they add source lines to a build that has none, and with a profile
 * they put counts into its warnings and can take half as long again. The calls that remain stand in for them. */
#pragma once

#include "report/capture/compilation.h"
#include "report/capture/dumps.h"

typedef struct {
    Compilation *compilation;
    Buffer decisions;
    bool has_decisions;

    Buffer received; /* from rustc's standard error */
    bool follows_remark;
    BytesArray finished; /* the modules that the compiler printed at the end of its passes */
    Buffer trace;        /* the linker's standard output */
    bool is_traced;
} Recording;

/* Appends the flags for a prepared compilation, and sets `process` up to listen. The recording must not move. */
void recording_start(Recording *recording, Compilation *compilation, StringArray *flags, Process *process);

/* For a command that may get flags of ours: makes it print its finished code too, where that is wanted. */
void recording_ask_for_result(Compilation *compilation, bool has_dump_flags, StringArray *flags);

/* After the run, whatever its status: shows what was not meant for us. */
void recording_stop(Recording *recording);

/* Writes the records of the modules that were kept, and of the link. */
bool recording_keep(Recording *recording, const KeptModules *modules, const char *folder, Error *err);

void recording_free(Recording *recording);
