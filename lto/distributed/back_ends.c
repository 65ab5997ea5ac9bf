#include "lto/distributed/back_ends.h"

#include "lto/distributed/files.h"
#include "lto/distributed/index_file.h"
#include "lto/distributed/work_folder.h"
#include "support/folders.h"
#include "support/input.h"
#include "support/json_writer.h"

static void add_words(StringArray *words, const char *list, Arena *arena)
{
    for (Bytes rest = bytes_of(list); rest.size;)
        ARRAY_PUSH(arena, words, arena_bytes(arena, bytes_split(&rest, ' ')).data);
}

/* For clang's front end, past its driver, which would add flags that lld does not have. `flag` ends in "=" if the
 * value is attached. Nothing is added without a value. */
static void add_setting(StringArray *words, const char *flag, const char *value, Arena *arena)
{
    if (!value)
        return;
    ARRAY_PUSH(arena, words, "-Xclang");
    if (bytes_ends_with(bytes_of(flag), BYTES("="))) {
        value = arena_printf(arena, "%s%s", flag, value).data;
    } else {
        ARRAY_PUSH(arena, words, flag);
        ARRAY_PUSH(arena, words, "-Xclang");
    }
    ARRAY_PUSH(arena, words, value);
}

/* lld takes some settings of the code generator as LLVM's flags, where clang has flags of its own. */
static void add_llvm_flag(StringArray *words, const char *flag, Arena *arena)
{
    static const char *const spellings[][2] = {
        {"function-sections=0 function-sections=1 function-sections data-sections=0 data-sections=1 data-sections", ""},
        {"emulated-tls=1 emulated-tls", "-femulated-tls"},
        {"emulated-tls=0", "-fno-emulated-tls"},
        {"debugger-tune=gdb", "-Xclang -debugger-tuning=gdb"},
        {"debugger-tune=lldb", "-Xclang -debugger-tuning=lldb"},
        {"debugger-tune=sce", "-Xclang -debugger-tuning=sce"},
        {"debugger-tune=dbx", "-Xclang -debugger-tuning=dbx"},
        {"enable-tlsdesc", "-Xclang -enable-tlsdesc"},
        {"vector-library=LIBMVEC vector-library=LIBMVEC-X86", "-fveclib=libmvec"},
        {"vector-library=SVML", "-fveclib=SVML"},
        {"split-machine-functions", "-fsplit-machine-functions"},
        {"stack-size-section", "-fstack-size-section"},
    };
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        if (bytes_in_list(bytes_of(flag + strspn(flag, "-")), spellings[i][0])) {
            add_words(words, spellings[i][1], arena);
            return;
        }
    }
    /* clang shows only the remarks that its own flags ask for. */
    Bytes remarks = bytes_of(flag + strspn(flag, "-"));
    if (bytes_consume(&remarks, BYTES("pass-remarks")) && bytes_starts_with_any(remarks, "= -missed= -analysis=")) {
        ARRAY_PUSH(arena, words, arena_printf(arena, "-Rpass%s", remarks.data).data);
        return;
    }
    ARRAY_PUSH(arena, words, "-mllvm");
    ARRAY_PUSH(arena, words, flag);
}

static void add_profiles(BackEnds *back_ends, const LtoFlags *flags, const Release *release, Arena *arena)
{
    StringArray *words = &back_ends->command;
    add_setting(words, "-fprofile-sample-use=", flags->sample_profile, arena);
    if (flags->sample_profile)
        ARRAY_PUSH(arena, &back_ends->inputs, flags->sample_profile);
    if (flags->cs_generate) {
        add_setting(words, "-fprofile-instrument=", "csllvm", arena);
        add_setting(words, "-fprofile-instrument-path=", flags->cs_profile, arena);
    } else if (flags->cs_profile) {
        add_setting(words, "-fprofile-instrument-use=", release->clang_is_told_profile_kind ? "csllvm" : NULL, arena);
        add_setting(words, "-fprofile-instrument-use-path=", flags->cs_profile, arena);
        ARRAY_PUSH(arena, &back_ends->inputs, flags->cs_profile);
    }
}

void back_ends_follow_linker(BackEnds *back_ends, const LinkIndex *index, const LinkerArguments *arguments,
                             Arena *arena)
{
    const LtoFlags *flags = &arguments->lto;
    StringArray *words = &back_ends->command;
    ARRAY_PUSH(arena, words, arena_printf(arena, "--target=%.*s", BYTES_ARG(index->modules[0].summary.triple)).data);
    ARRAY_PUSH(arena, words, arena_printf(arena, "-O%s", flags->level ? flags->level : "2").data);
    add_words(words, "-faddrsig -ffunction-sections -fdata-sections -Wno-unused-command-line-argument", arena);
    ARRAY_PUSH(arena, words, arguments->is_shared || arguments->is_pie ? "-fPIC" : "-fno-pic");
    add_setting(words, "-target-cpu", flags->cpu, arena);
    add_profiles(back_ends, flags, &index->release, arena);
    add_setting(words, "-save-temps=", flags->save_temps ? "obj" : NULL, arena);
    if (flags->remarks_file) {
        add_setting(words, "-opt-record-passes", flags->remarks_passes, arena);
        add_setting(words, "-opt-record-format", flags->remarks_format, arena);
        add_setting(words, "-fdiagnostics-hotness-threshold=", flags->remarks_threshold, arena);
        add_words(words, flags->remarks_with_hotness ? "-fdiagnostics-show-hotness" : "", arena);
    }
    ARRAY_EACH (flag, &flags->llvm_flags)
        add_llvm_flag(words, *flag, arena);
}

/* Remarks go to the work folder, so that a new name for them, as pgo-capture gives each link, repeats no back end.
 * Split debug info is named as lld names it, by the module's number from 1. */
static void add_side_outputs(BackEndJob *job, size_t task, const LtoFlags *flags, Arena *arena)
{
    if (flags->remarks_file) {
        job->remarks = arena_printf(arena, "%s.remarks", job->outputs.items[0]).data;
        ARRAY_PUSH(arena, &job->outputs, job->remarks);
        add_setting(&job->arguments, "-opt-record-file", job->remarks, arena);
    }
    if (flags->dwo_folder) {
        StringArray *last_run = job->finish.count ? &job->finish : &job->arguments;
        ARRAY_PUSH(arena, &job->outputs, arena_printf(arena, "%s/%zu.dwo", flags->dwo_folder, task).data);
        add_setting(last_run, "-split-dwarf-file", ARRAY_LAST(&job->outputs), arena);
        add_setting(last_run, "-split-dwarf-output", ARRAY_LAST(&job->outputs), arena);
    }
}

/* lld generates code at level 2 or 3 however little it optimises, but clang has one level for both. A distributor gets
 * that one level from lld too. The last of the job's arguments is still its output. */
static void separate_code_generation(BackEndJob *job, const LtoFlags *flags, Arena *arena)
{
    const char *level = flags->level ? flags->level : "2";
    const char *code_level = flags->code_level ? flags->code_level : strcmp(level, "3") == 0 ? "3" : "2";
    if (flags->distributor || strcmp(level, code_level) == 0)
        return;
    ARRAY_LAST(&job->arguments) = job->result = arena_printf(arena, "%s.optimized", job->outputs.items[0]).data;
    ARRAY_PUSH(arena, &job->arguments, "-emit-llvm");
    add_words(&job->finish, arena_printf(arena, "-O%s -Xclang -disable-llvm-passes -o", code_level).data, arena);
    ARRAY_PUSH(arena, &job->finish, job->outputs.items[0]);
    ARRAY_PUSH(arena, &job->finish, job->result);
}

/* clang finds the module in the index by the very path that it is given. */
static BackEndJob plan_job(const LinkIndex *index, const LinkModule *module, const char *stem, bool is_remote,
                           Arena *arena)
{
    BackEndJob job = {module};
    const char *index_path = arena_printf(arena, "%s" INDEX_SUFFIX, stem).data;
    /* Ninja must not take a distributor's object for one of its own. */
    const char *object = arena_printf(arena, "%s%s.o", stem, is_remote ? ".remote" : "").data;
    ARRAY_PUSH(arena, &job.arguments, module->summary.path.data);
    ARRAY_PUSH(arena, &job.arguments, arena_printf(arena, "-fthinlto-index=%s", index_path).data);
    ARRAY_PUSH(arena, &job.arguments, "-o");
    ARRAY_PUSH(arena, &job.arguments, object);
    job.result = object;
    ARRAY_PUSH(arena, &job.outputs, object);
    ARRAY_PUSH(arena, &job.inputs, module->summary.path.data);
    ARRAY_PUSH(arena, &job.inputs, index_path);
    U32Array sources = index_import_sources(module, arena);
    ARRAY_EACH (source, &sources)
        ARRAY_PUSH(arena, &job.inputs, index->modules[*source].summary.path.data);
    return job;
}

bool back_ends_plan(BackEnds *back_ends, const LinkIndex *index, const char *folder, const LtoFlags *flags,
                    Arena *arena, OutputSet *outputs, Error *err)
{
    for (const LinkModule *module = index->modules; module < index->modules + index->module_count; module++) {
        if (module->summary.computed)
            return error_set(err,
                             "%s: clang runs a back end only on bitcode with a summary; compile it with -flto=thin",
                             module->summary.name.data);
        if (!summary_check_code(&module->summary, err))
            return false;
    }
    folders_make(folder);
    if (flags && flags->dwo_folder)
        folders_make(flags->dwo_folder);
    add_words(&back_ends->command, "-c -x ir", arena);
    back_ends->count = index->module_count;
    back_ends->jobs = ARENA_ARRAY(arena, BackEndJob, back_ends->count);
    const char **stems = ARENA_ARRAY(arena, const char *, back_ends->count);
    for (size_t i = 0; i < back_ends->count; i++) {
        stems[i] = work_folder_stem(folder, index->modules[i].file, arena);
        back_ends->jobs[i] = plan_job(index, &index->modules[i], stems[i], flags && flags->distributor, arena);
        if (!flags)
            continue;
        separate_code_generation(&back_ends->jobs[i], flags, arena);
        add_side_outputs(&back_ends->jobs[i], i + 1, flags, arena);
    }
    return distributed_files_write(index, stems, (DistributedFiles){.indexes = true}, outputs, err);
}

bool back_ends_copy_remarks(const BackEnds *back_ends, const LtoFlags *flags, Arena *arena, Error *err)
{
    if (!flags->remarks_file)
        return true;
    /* The file of that very name is for full LTO. */
    bool ok = output_write_file(flags->remarks_file, BYTES(""), err);
    const char *format = flags->remarks_format ? flags->remarks_format : "";
    for (size_t i = 0; ok && i < back_ends->count; i++) {
        Input remarks;
        if (!input_peek(&remarks, back_ends->jobs[i].remarks))
            continue;
        ok = output_write_file(arena_printf(arena, "%s.thin.%zu.%s", flags->remarks_file, i + 1, format).data,
                               remarks.contents, err);
        input_close(&remarks);
    }
    return ok;
}

static void put_strings(JsonWriter *json, const char *key, const StringArray *strings)
{
    JSON_ARRAY (json, key)
        ARRAY_EACH (string, strings)
            json_put_bytes(json, NULL, bytes_of(*string));
}

void back_ends_write_json(const BackEnds *back_ends, const char *linker_output, Buffer *out)
{
    JsonWriter writer = {.out = out}, *json = &writer;
    JSON_OBJECT (json, NULL) {
        JSON_OBJECT (json, "common") {
            json_put_string(json, "linker_output", linker_output);
            put_strings(json, "args", &back_ends->command);
            put_strings(json, "inputs", &back_ends->inputs);
        }
        JSON_ARRAY (json, "jobs") {
            for (const BackEndJob *job = back_ends->jobs; job < back_ends->jobs + back_ends->count; job++) {
                JSON_OBJECT (json, NULL) {
                    put_strings(json, "args", &job->arguments);
                    put_strings(json, "inputs", &job->inputs);
                    put_strings(json, "outputs", &job->outputs);
                }
            }
        }
    }
}
