#include "report/capture/front_end.h"

#include "pgo/instr/record.h"
#include "report/capture/words.h"
#include "support/driver_jobs.h"
#include "support/input.h"

/* The front end's flags that write a file, or need one that does. */
static const char outputs_with_values[] =
    "-o -dependency-file -dependency-dot -MT -header-include-file -diagnostic-log-file -serialize-diagnostic-file "
    "-opt-record-file -split-dwarf-output -stack-usage-file -coverage-notes-file -module-dependency-dir";
static const char attached_outputs[] =
    "-coverage-notes-file= -ftest-coverage -ftime-trace -stats-file= -fmodule-output -fthin-link-bitcode= "
    "-fmodules-reduced-bmi -fexperimental-modules-reduced-bmi -header-include- -emit-symbol-graph";
static const char actions[] = "-emit-obj -S -emit-llvm -emit-llvm-bc -emit-module-interface -disable-llvm-passes "
                              "-disable-llvm-optzns";
static const char other_instrumentation[] = "-fprofile-instrument -fcoverage-mapping -fcoverage-mcdc -fmcdc-";

/* Even a dry run empties the files that the driver itself writes. -save-temps splits a job into several. */
static StringArray question_for_driver(Compilation *c)
{
    const CompileCommand *command = &c->command;
    StringArray question = {0};
    ARRAY_PUSH(&c->arena, &question, compile_command_compiler(command));
    ARRAY_PUSH(&c->arena, &question, "-###");
    for (Words words = words_from(&command->words, command->compiler_words); words.at < words.end; words.at++) {
        Bytes value;
        if (!words_take_flag(&words, "-MJ", &value) && !words_take_flag(&words, "-gen-cdb-fragment-path", &value) &&
            !words_take_flag(&words, "--serialize-diagnostics", &value) &&
            !words_take_flag(&words, "-serialize-diagnostics", &value) &&
            !word_matches_any(bytes_of(*words.at), "-save-temps --save-temps -no-integrated-cpp", bytes_starts_with))
            ARRAY_PUSH(&c->arena, &question, *words.at);
    }
    ARRAY_PUSH(&c->arena, &question, NULL);
    return question;
}

static bool compiles_a_unit(const CompileCommand *command, const StringArray *job)
{
    if (job->count < 3 || strcmp(job->items[1], "-cc1") != 0)
        return false;
    ARRAY_EACH (unit, &command->units)
        if (bytes_equal(unit->source, bytes_of(ARRAY_LAST(job))))
            return true;
    return false;
}

static bool is_ir_profile(Bytes path, Arena *arena)
{
    Input file;
    if (!input_peek(&file, arena_bytes(arena, path).data))
        return false;
    bool is_ir =
        file.contents.size >= 2 * sizeof(uint64_t) && (load_le64(file.contents.data + sizeof(uint64_t)) & VARIANT_IR);
    input_close(&file);
    return is_ir;
}

/* NULL unless the job has a profile that applies to IR. */
static const char *passes_of(const StringArray *job, Arena *arena)
{
    ARRAY_EACH (each, job) {
        Bytes word = bytes_of(*each);
        if (bytes_starts_with(word, BYTES("-fprofile-sample-use=")))
            return SAMPLE_LOADER_PASS;
        if (bytes_consume(&word, BYTES("-fprofile-instrument-use-path=")) && is_ir_profile(word, arena))
            return PROFILE_USE_PASS;
    }
    return NULL;
}

static FrontEnd without_outputs(const StringArray *job, Arena *arena)
{
    FrontEnd result = {.passes = passes_of(job, arena)};
    for (Words words = words_from(job, 0); words.at < words.end; words.at++) {
        Bytes word = bytes_of(*words.at);
        if (bytes_in_list(word, outputs_with_values) ||
            (bytes_equal(word, BYTES("-mllvm")) && words.at + 1 < words.end && llvm_flag_prints(bytes_of(words.at[1]))))
            words.at++;
        else if (!bytes_in_list(word, actions) && !word_matches_any(word, attached_outputs, bytes_starts_with) &&
                 (result.passes || !word_matches_any(word, other_instrumentation, bytes_starts_with)))
            ARRAY_PUSH(arena, &result.words, *words.at);
    }
    words_add_list(&result.words, "-emit-llvm-only -w", arena);
    if (!result.passes) {
        ARRAY_PUSH(arena, &result.words, "-fprofile-instrument=llvm");
        result.passes = INSTRUMENTING_PASSES;
    }
    return result;
}

bool front_ends_list(Compilation *c, FrontEnds *jobs, Error *err)
{
    Buffer output = {0}, answer = {0};
    int status;
    bool ok = compilation_run(c, &(Process){question_for_driver(c).items, &output, &answer}, &status, err);
    for (Bytes rest = buffer_view(&answer); rest.size;) {
        StringArray job = driver_take_job(&rest, &c->arena);
        if (compiles_a_unit(&c->command, &job))
            ARRAY_PUSH(&c->arena, jobs, without_outputs(&job, &c->arena));
    }
    ok = ok && (jobs->count || error_set(err, "the driver shows no front end:\n%s", buffer_c_string(&answer)));
    buffer_free(&output);
    buffer_free(&answer);
    return ok;
}
