#include "lto/backend/backend.h"

#include "ir/write.h"
#include "lto/summary/load.h"
#include "support/diagnostic_queue.h"
#include "support/memory.h"
#include "support/tasks.h"

const char *backend_stage_name(BackendStage stage)
{
    static const char *const names[STAGE_COUNT] = {"preopt", "promote", "internalize", "import", "opt"};
    return names[stage];
}

typedef struct {
    const LinkIndex *index;
    const BackendOptions *options;
    OutputSet *outputs;
    ImportSources *sources;
    DiagnosticQueue *messages; /* by module */
} Backends;

static bool optimize(const BackendOptions *options, bool is_linked, IrModule *ir, PassContext context, Error *err)
{
    IcallOptions icall = options->icall;
    icall.in_lto |= is_linked;
    context.summary_required = true;
    PassContext not_last = context;
    not_last.may_retire = false;
    return icall_run(ir, &icall, &options->hotness, &not_last, err) &&
           inliner_run(ir, &options->inliner, &options->hotness, &context, err);
}

bool backend_transform(const BackendInput *input, const BackendOptions *options, BackendStage last,
                       const PassContext *context, Arena *scratch, Error *err)
{
    if (input->index) {
        BackendModule module = backend_module_begin(input->index, input->number, input->ir, scratch);
        if (last >= STAGE_PROMOTE && !finalize_promote(&module, err))
            return false;
        if (last >= STAGE_INTERNALIZE)
            finalize_internalize(&module);
        if (last >= STAGE_IMPORT &&
            !backend_import(&module, input->sources, options->import, context->diagnostics, err))
            return false;
    }
    return last < STAGE_OPT || !options->optimize || optimize(options, input->index != NULL, input->ir, *context, err);
}

static const char *extension(const Backends *job)
{
    return job->options->emit_bitcode ? "bc" : "ll";
}

static bool write_module(const Backends *job, IrModule *ir, const char *path, Error *err)
{
    Output *output = output_open(path, err);
    if (output && ir_write(ir, output, err))
        return output_set_add(job->outputs, output, err);
    output_discard(output);
    return false;
}

/* Writing a module uses it up, so each stage that is kept starts again from the file. */
static bool produce(const Backends *job, uint32_t number, BackendStage last, PassContext context, const char *path,
                    Arena *scratch, Error *err)
{
    IrModule *ir = summary_open_module(&job->index->modules[number].summary, err);
    if (!ir)
        return false;
    ir_choose_writer(ir, job->options->emit_bitcode ? IR_FORMAT_BITCODE : IR_FORMAT_TEXT);
    BackendInput input = {ir, job->index, number, job->sources};
    context.may_retire = true;
    bool ok = backend_transform(&input, job->options, last, &context, scratch, err) && write_module(job, ir, path, err);
    ir_module_destroy(ir);
    return ok;
}

static bool save_stages(const Backends *job, uint32_t number, Arena *scratch, Error *err)
{
    for (BackendStage stage = 0; stage < STAGE_COUNT; stage++) {
        if (!(job->options->saved_stages >> stage & 1))
            continue;
        Bytes path = arena_printf(scratch, "%s.%u.%d.%s.%s", job->options->output, number + 1, stage,
                                  backend_stage_name(stage), extension(job));
        if (!produce(job, number, stage, (PassContext){0}, path.data, scratch, err))
            return false;
    }
    return true;
}

static bool run_backend(void *context, size_t number, uint32_t worker, Arena *scratch, Error *err)
{
    (void)worker;
    const Backends *job = context;
    Diagnostics diagnostics = diagnostic_queue_sink(&job->messages[number]);
    PassContext passes = {.diagnostics = &diagnostics};
    RemarkOptions remarks = job->options->remarks;
    if (remarks.output)
        remarks.output = arena_printf(scratch, "%s.thin.%zu.yaml", remarks.output, number + 1).data;
    Bytes path = arena_printf(scratch, "%s.%zu.%s", job->options->output, number + 1, extension(job));
    bool ok = save_stages(job, (uint32_t)number, scratch, err) &&
              remarks_open(&remarks, &diagnostics, NULL, &passes.remarks, err) &&
              produce(job, (uint32_t)number, STAGE_OPT, passes, path.data, scratch, err);
    import_sources_dismiss(job->sources, &job->index->modules[number]);
    Output *yaml = ok ? remarks_take_file(passes.remarks) : NULL;
    remarks_close(passes.remarks, false, err);
    return yaml ? output_set_add(job->outputs, yaml, err) : ok;
}

bool backends_run(const LinkIndex *index, const BackendOptions *options, OutputSet *outputs,
                  const Diagnostics *diagnostics, Error *err)
{
    Backends job = {index, options, outputs, import_sources_create(index),
                    checked_calloc(index->module_count, sizeof(DiagnosticQueue))};
    bool ok = tasks_run_watched(index->module_count, index->workers, run_backend, &job, diagnostics,
                                "importing and inlining", err);
    /* After a failure, which modules ran depends on the threads. */
    for (uint32_t i = 0; i < index->module_count; i++)
        diagnostic_queue_flush(&job.messages[i], ok ? diagnostics : NULL);
    import_sources_destroy(job.sources);
    free(job.messages);
    return ok;
}
