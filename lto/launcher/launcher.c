#include "lto/launcher/launcher.h"

#include "lto/distributed/files.h"
#include "lto/distributed/ninja.h"
#include "lto/distributed/work_folder.h"
#include "lto/launcher/driver.h"
#include "lto/launcher/listings.h"
#include "lto/launcher/llvm_flags.h"
#include "lto/link/failures.h"
#include "lto/link/memory_hints.h"
#include "lto/link/resolution.h"
#include "support/folders.h"
#include "support/process.h"
#include "support/response_file.h"

#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define UNKNOWN_FLAG "Unknown command line argument '"

/* How a step ends. */
typedef enum {
    STEP_DONE,
    STEP_FINISHED, /* nothing more is to be run, and `status` is the link's */
    STEP_FAILED,   /* `err` says why */
    STEP_DECLINED, /* the command must run as it is, and `err` says why */
    STEP_NOT_LTO,  /* it must run as it is, and there is nothing to say */
} Outcome;

typedef struct {
    LauncherOptions *options;
    const Diagnostics *diagnostics;
    int *status;
    Error *err;
    Arena arena;
    DriverPlan plan;
    bool has_compiled; /* so only the driver's last job remains */
    LinkerArguments arguments;
    const char *folder;
    LinkIndex *index;
    OutputSet outputs;
    BackEnds back_ends;
} Launch;

static const char *in_folder(Launch *l, const char *name)
{
    return arena_printf(&l->arena, "%s/%s", l->folder, name).data;
}

static void append(Launch *l, StringArray *words, const StringArray *more)
{
    ARRAY_EACH (word, more)
        ARRAY_PUSH(&l->arena, words, *word);
}

#define DECLINE(l, ...) (error_set((l)->err, __VA_ARGS__), STEP_DECLINED)

static bool mentions(const StringArray *words, const char *starts)
{
    ARRAY_EACH (word, words)
        if (*word && bytes_starts_with_any(bytes_of(*word), starts))
            return true;
    return false;
}

static bool parse_link(Launch *l)
{
    StringArray words = {0};
    for (size_t i = 1; i < l->plan.link.count; i++)
        if (!response_file_expand(l->plan.link.items[i], &l->arena, &words, l->err))
            return false;
    l->arguments = (LinkerArguments){.output = "a.out"};
    return linker_arguments_parse(&l->arguments, &words, &l->arena, l->err);
}

static bool is_device(const char *path)
{
    struct stat status;
    return strcmp(path, "-") == 0 || (stat(path, &status) == 0 && !S_ISREG(status.st_mode));
}

static Outcome read_command(Launch *l)
{
    /* Given -flto, the driver passes the linker its settings. */
    bool says_lto = mentions(&l->plan.link, "-plugin-opt=");
    if (!driver_links_with_lld(&l->plan))
        return says_lto ? DECLINE(l, "only lld's rules are known; add -fuse-ld=lld") : STEP_NOT_LTO;
    if (l->plan.compiles.count && !says_lto)
        return STEP_NOT_LTO;
    if (l->plan.is_captured)
        return DECLINE(l, "pgo-capture would not see it; write 'pgo-capture --dir DIR pgo-lto link COMPILER'");
    if (!parse_link(l))
        return STEP_DECLINED;
    const char *output = l->arguments.output, *folder = l->options->work_folder;
    const LtoFlags *flags = &l->arguments.lto;
    l->folder = folder ? path_as_operand(folder, &l->arena) : work_folder_of(output, &l->arena);
    if (flags->index_only && !l->plan.compiles.count)
        return STEP_DONE;
    if (flags->unsupported)
        return DECLINE(l, "the back ends cannot follow --%s", flags->unsupported);
    if (!flags->index_only && (flags->emit_imports || flags->empty_object))
        return DECLINE(l, "import lists and --lto-obj-path are supported only with --thinlto-index-only");
    return !folder && is_device(output) ? DECLINE(l, "there is no place for a work folder beside %s", output)
                                        : STEP_DONE;
}

/* For a command that compiles sources and links them. */
static Outcome compile_sources(Launch *l)
{
    if (!l->plan.compiles.count)
        return STEP_DONE;
    if (mentions(&l->plan.compiles.items[0], "-save-temps"))
        return DECLINE(l, "the driver's -save-temps is not supported");
    folders_make(l->folder);
    driver_move_temporaries(&l->plan, l->folder, &l->arena);
    l->has_compiled = true;
    diagnostics_emit(l->diagnostics, SEVERITY_DUMP, l->plan.warnings);
    ARRAY_EACH (job, &l->plan.compiles) {
        if (!process_run(&(Process){job->items}, l->status, l->err))
            return STEP_FAILED;
        if (*l->status != 0)
            return STEP_FINISHED;
    }
    return parse_link(l) ? STEP_DONE : STEP_DECLINED;
}

static Outcome link_summaries(Launch *l)
{
    if (!llvm_flags_apply(&l->arguments.lto, l->options, &l->arena, l->err))
        return STEP_DECLINED;
    l->options->link.import.keep_decisions = l->options->print_failures;
    const LinkIndex *index = l->index = thin_link_inputs(&l->arguments, &l->options->link, NULL, l->err);
    if (!index)
        return STEP_DECLINED;
    if (!index->module_count)
        return STEP_NOT_LTO;
    memory_hints_settle(l->index, l->options->link.supports_hot_cold_new, l->diagnostics);
    for (uint32_t i = 0; i < index->module_count; i++)
        if (index->modules[i].summary.devirtualizes)
            return DECLINE(l, "%s: whole-program devirtualization is not supported",
                           index->modules[i].summary.name.data);
    if (l->plan.release && l->plan.release != index->release.number && !l->options->compiler)
        return DECLINE(l, "the objects are from LLVM %u, but the compiler is clang %u", index->release.number,
                       l->plan.release);
    return STEP_DONE;
}

static void choose_compiler(Launch *l)
{
    const LtoFlags *flags = &l->arguments.lto;
    const char *const choices[] = {flags->distributor ? flags->remote_compiler : NULL, l->options->compiler,
                                   l->plan.compiler,
                                   arena_printf(&l->arena, "clang-%u", l->index->release.number).data};
    const char *const *choice = choices;
    while (!*choice)
        choice++;
    ARRAY_PUSH(&l->arena, &l->back_ends.command, *choice);
    if (flags->distributor)
        append(l, &l->back_ends.command, &flags->remote_first_arguments);
    back_ends_follow_linker(&l->back_ends, l->index, &l->arguments, &l->arena);
    if (flags->distributor)
        append(l, &l->back_ends.command, &flags->remote_arguments);
}

static bool save_buffer(Launch *l, const char *name, Buffer *contents)
{
    bool ok = output_set_write(&l->outputs, in_folder(l, name), buffer_view(contents), l->err);
    buffer_free(contents);
    return ok;
}

static bool save_back_ends(Launch *l)
{
    if (l->arguments.lto.distributor) {
        Buffer json = {0};
        back_ends_write_json(&l->back_ends, l->arguments.output, &json);
        return save_buffer(l, "jobs.json", &json);
    }
    /* An update of the compiler must not leave the old one's objects. */
    ARRAY_PUSH(&l->arena, &l->back_ends.inputs, in_folder(l, "compiler.txt"));
    return output_set_write(&l->outputs, ARRAY_LAST(&l->back_ends.inputs), l->plan.version, l->err) &&
           ninja_save(in_folder(l, "build.ninja"), &l->back_ends, NULL, &l->outputs, l->err);
}

static bool save_native_link(Launch *l)
{
    NativeInputs inputs = {0};
    if (!native_link_plan(&inputs, l->index, &l->back_ends, l->folder, false, &l->arena, &l->outputs, l->err))
        return false;
    Buffer text = {0};
    response_file_write(&l->arguments.native_flags, &text);
    response_file_write(&inputs.words, &text);
    /* Resolution has checked the versions, and the back ends will have removed local symbols. */
    buffer_text(&text, l->arguments.version_scripts.count ? "--undefined-version\n" : "\n");
    return save_buffer(l, "link.rsp", &text);
}

static bool save_indexes_only(Launch *l)
{
    const LtoFlags *flags = &l->arguments.lto;
    IndexLayout layout = {
        {true, flags->emit_imports}, flags->prefix_replace, flags->suffix_replace, flags->object_list, true};
    return distributed_files_write_beside(l->index, &layout, &l->outputs, l->err) &&
           (!flags->empty_object ||
            native_link_write_stub(l->index, &(LinkSymbols){0}, flags->empty_object, &l->outputs, l->err));
}

static bool save_build(Launch *l)
{
    l->outputs.keep_time_stamps = true;
    choose_compiler(l);
    return work_folder_stage_modules(l->index, l->folder, true, &l->outputs, l->err) &&
           back_ends_plan(&l->back_ends, l->index, l->folder, &l->arguments.lto, &l->arena, &l->outputs, l->err) &&
           save_back_ends(l) && save_native_link(l);
}

static Outcome save_files(Launch *l)
{
    const LtoFlags *flags = &l->arguments.lto;
    bool ok = (!flags->save_resolution || resolution_save(l->index, l->arguments.output, &l->outputs, l->err)) &&
              (flags->index_only ? save_indexes_only(l) : save_build(l)) && output_set_commit(&l->outputs, l->err);
    return ok ? STEP_DONE : STEP_DECLINED;
}

static Outcome report(Launch *l)
{
    if (!l->has_compiled)
        diagnostics_emit(l->diagnostics, SEVERITY_DUMP, l->plan.warnings);
    if (l->options->print_failures)
        import_failures_print(l->index, l->diagnostics);
    if (l->arguments.traces && !listing_trace(&l->index->files, l->err))
        return STEP_FAILED;
    *l->status = 0;
    return l->arguments.lto.index_only ? STEP_FINISHED : STEP_DONE;
}

/* `said` has LLVM's message about it. */
static Outcome decline_unknown_flag(Launch *l, Bytes said)
{
    said = bytes_after(said, bytes_find(said, BYTES(UNKNOWN_FLAG)) + strlen(UNKNOWN_FLAG));
    Bytes flag = bytes_split(&said, '\'');
    return DECLINE(l, "clang does not know lld's flag -mllvm %.*s", BYTES_ARG(flag));
}

static Outcome run_ninja(Launch *l)
{
    const char *jobs = arena_printf(&l->arena, "-j%u", l->index->workers).data;
    const char *const words[] = {"ninja", "--quiet", jobs, "-f", in_folder(l, "build.ninja"), NULL};
    Buffer output = {0};
    Outcome outcome = STEP_DONE;
    if (!process_run(&(Process){words, &output}, l->status, l->err))
        outcome = STEP_DECLINED;
    else if (*l->status != 0 && bytes_contains(buffer_view(&output), BYTES(UNKNOWN_FLAG)))
        outcome = decline_unknown_flag(l, buffer_view(&output));
    else if (*l->status != 0)
        outcome = STEP_FINISHED;
    /* What the compiler says is passed on, without Ninja's own lines and its echo of a failed command. */
    for (Bytes rest = buffer_view(&output); outcome != STEP_DECLINED && rest.size;) {
        Bytes line = bytes_split(&rest, '\n');
        if (!bytes_starts_with(line, BYTES("ninja: no work")) && !bytes_starts_with(line, BYTES("said=")))
            diagnostics_printf(l->diagnostics, SEVERITY_DUMP, "%.*s\n", BYTES_ARG(line));
    }
    buffer_free(&output);
    return outcome;
}

static Outcome run_distributor(Launch *l)
{
    const LtoFlags *flags = &l->arguments.lto;
    for (size_t i = 0; i < l->back_ends.count; i++)
        unlink(l->back_ends.jobs[i].outputs.items[0]);
    StringArray words = {0};
    ARRAY_PUSH(&l->arena, &words, flags->distributor);
    append(l, &words, &flags->distributor_arguments);
    ARRAY_PUSH(&l->arena, &words, in_folder(l, "jobs.json"));
    ARRAY_PUSH(&l->arena, &words, NULL);
    bool ok = process_run(&(Process){words.items}, l->status, l->err) &&
              (*l->status == 0 || error_set(l->err, "%s: the distributor failed", flags->distributor));
    for (size_t i = 0; i < l->back_ends.count; i++) {
        const BackEndJob *job = &l->back_ends.jobs[i];
        struct stat object;
        if (stat(job->outputs.items[0], &object) == 0 && object.st_size > 0)
            continue;
        unlink(job->outputs.items[0]);
        ok = ok && error_set(l->err, "%s: the distributor made no object of it", job->module->summary.name.data);
    }
    return ok ? STEP_DONE : STEP_FAILED;
}

static Outcome run_back_ends(Launch *l)
{
    return l->arguments.lto.distributor ? run_distributor(l) : run_ninja(l);
}

static Outcome hand_out_remarks(Launch *l)
{
    return back_ends_copy_remarks(&l->back_ends, &l->arguments.lto, &l->arena, l->err) ? STEP_DONE : STEP_FAILED;
}

static Outcome link_objects(Launch *l)
{
    const char *dependencies = l->arguments.dependency_file;
    const char *const words[] = {l->plan.link.items[0], arena_printf(&l->arena, "@%s", in_folder(l, "link.rsp")).data,
                                 NULL};
    bool ok =
        process_run(&(Process){words, .has_last_word = true}, l->status, l->err) &&
        (*l->status != 0 || !dependencies || listing_complete_dependencies(&l->index->files, dependencies, l->err));
    return ok ? STEP_FINISHED : STEP_FAILED;
}

bool launcher_run(const char *const *words, LauncherOptions *options, const Diagnostics *diagnostics, int *status,
                  Error *err)
{
    /* The last never ends in STEP_DONE. */
    static Outcome (*const steps[])(Launch *) = {read_command, compile_sources, link_summaries,   save_files,
                                                 report,       run_back_ends,   hand_out_remarks, link_objects};
    Launch l = {options, diagnostics, status, err, .outputs = output_set_empty()};
    driver_ask(words, &l.arena, &l.plan);
    Outcome outcome = STEP_DONE;
    for (size_t i = 0; outcome == STEP_DONE; i++)
        outcome = steps[i](&l);
    output_set_discard(&l.outputs);
    thin_link_destroy(l.index);
    if (outcome == STEP_DECLINED)
        diagnostics_printf(diagnostics, SEVERITY_NOTE, "pgo-lto leaves this link unchanged: %s", err->message);
    if (outcome == STEP_FAILED)
        *status = W_EXITCODE(1, 0);
    bool ok = outcome != STEP_FAILED;
    if (outcome == STEP_DECLINED || outcome == STEP_NOT_LTO) {
        ARRAY_PUSH(&l.arena, &l.plan.link, NULL);
        ok = process_run(&(Process){l.has_compiled ? l.plan.link.items : words, .has_last_word = true}, status, err);
    }
    arena_free(&l.arena);
    return ok;
}
