#include "report/why/pipeline.h"

#include "ir/read.h"
#include "lto/backend/backend.h"
#include "report/why/linking.h"
#include "report/why/recorder.h"

typedef struct {
    Recorder recorder;
    const ModulePlace *place;
    const ProgramLink *link; /* NULL if the module is compiled alone */
    PipelineOptions options; /* of the phase */
    FactIndex own_facts;
} Run;

static const ModuleSummary *summary_of(const Run *run)
{
    return &run->link->index->modules[run->place->position].summary;
}

/* Without the profile, so that the sample loader can be heard. */
static IrModule *read_module(const Run *run, Error *err)
{
    const Pipeline *pipeline = run->recorder.pipeline;
    if (!run->link || run->place->group->inputs == LINK_OF_OBJECTS) {
        IrReadOptions options = {pipeline->program->survey->options.release, pipeline->threads};
        return ir_read_file(run->recorder.module->path, options, err);
    }
    ModuleSummary summary = *summary_of(run);
    summary.preparation = (ModulePreparation){0};
    return summary_open_module(&summary, err);
}

static bool begin_phase(Run *run, Phase phase, Error *err)
{
    Recorder *recorder = &run->recorder;
    const Program *program = recorder->pipeline->program;
    const WhatIf *what_if = recorder->pipeline->what_if;
    recorder_begin_phase(recorder, phase, phase == PHASE_LINK ? run->link : NULL, &run->options);
    run->options = phase == PHASE_LINK ? link_group_options(program, run->place->group)
                                       : build_options(&program->build, build_unit(&program->build, recorder->module));
    fact_index_close(&run->own_facts);
    if (what_if)
        return run->options.read_flags(&run->options, &what_if->flags, err);
    const char *path = phase == PHASE_LINK ? run->place->link_decisions : run->place->compile_decisions;
    if (!path)
        return true;
    const FactIndex *shared = bytes_map_get(&program->shared_facts, bytes_of(path));
    recorder->facts.index = shared ? shared : &run->own_facts;
    return shared || fact_index_open(&run->own_facts, path, err);
}

static bool annotate(Recorder *recorder, IrModule *ir, Error *err)
{
    const Pipeline *pipeline = recorder->pipeline;
    PassContext context = {0};
    RemarkListener listener = recorder_of_loader(recorder);
    if (pipeline->program->survey->profile.is_sampled &&
        !remarks_open(&(RemarkOptions){0}, NULL, &listener, &context.remarks, err))
        return false;
    bool ok = program_annotate(pipeline->program, recorder->module, ir, &context, err);
    Error unused;
    remarks_close(context.remarks, false, &unused);
    return ok && (!pipeline->inspect || pipeline->inspect(pipeline->context, recorder->module, ir, err));
}

static bool run_phase(Run *run, IrModule *ir, Error *err)
{
    Recorder *recorder = &run->recorder;
    const Pipeline *pipeline = recorder->pipeline;
    const PipelineOptions *given = &run->options;
    Hotness hotness = {0};
    if (!hotness_read(ir, &given->summary, &hotness, err))
        return false;
    recorder->thresholds = hotness.thresholds;
    BackendOptions options = {
        .optimize = true, .hotness = given->summary, .icall = given->icall, .inliner = given->inliner};
    options.icall.sampled |= pipeline->program->survey->profile.is_sampled;
    options.icall.listener = recorder_of_promotion(recorder);
    options.inliner.listener = recorder_of_inlining(recorder);
    options.inliner.listener.allowance = pipeline->what_if ? pipeline->what_if->allowance : NULL;
    BackendInput input = {ir};
    if (recorder->link)
        input = (BackendInput){ir, run->link->index, run->place->position, run->link->sources};
    bool ok = backend_transform(&input, &options, STAGE_OPT, &(PassContext){0}, &recorder->scratch, err) &&
              ir_module_check_metadata(ir, err);
    recorder_end_phase(recorder);
    return ok;
}

/* From the module's IR, and with a link of the model's own. */
static bool run_on_ir(Run *run, IrModule *ir, Error *err)
{
    bool compiles = !run->link || run->place->group->inputs == LINK_OF_COMPILED;
    return begin_phase(run,
                       !compiles   ? PHASE_LINK
                       : run->link ? PHASE_BEFORE_LINK
                                   : PHASE_COMPILE,
                       err) &&
           annotate(&run->recorder, ir, err) && run_phase(run, ir, err) &&
           (!compiles || !run->link || (begin_phase(run, PHASE_LINK, err) && run_phase(run, ir, err)));
}

static bool learn_from_object(Run *run, IrModule *object, Error *err)
{
    run->recorder.facts.index = &run->own_facts;
    return fact_index_of_result(&run->own_facts, object, err);
}

/* The compile is modelled only to list the calls that it inlined. */
static bool run_on_object(Run *run, IrModule *object, Error *err)
{
    Recorder *recorder = &run->recorder;
    if (!recorder->pipeline->what_if && recorder->calls) {
        IrModule *ir = read_module(run, err);
        bool ok = ir && begin_phase(run, PHASE_BEFORE_OBJECT, err) &&
                  (recorder->facts.index || learn_from_object(run, object, err)) && annotate(recorder, ir, err) &&
                  run_phase(run, ir, err);
        if (ir)
            ir_module_destroy(ir);
        if (!ok)
            return false;
    }
    return begin_phase(run, PHASE_LINK, err) && run_phase(run, object, err);
}

static void run_free(Run *run)
{
    recorder_free(&run->recorder);
    fact_index_close(&run->own_facts);
}

bool pipeline_run(const Pipeline *pipeline, const SurveyModule *module, Calls *calls, Arena *arena, Error *err)
{
    Run run = {{pipeline, module, calls, arena}, program_place(pipeline->program, module)};
    const LinkGroup *group = run.place->group;
    if (group && group->link.index)
        run.link = pipeline->what_if && pipeline->what_if->link ? pipeline->what_if->link : &group->link;
    bool has_object = run.link && group->inputs == LINK_OF_OBJECTS;
    IrModule *ir = has_object ? summary_open_module(summary_of(&run), err) : read_module(&run, err);
    if (!ir)
        return false;
    bool ok = (has_object ? run_on_object : run_on_ir)(&run, ir, err);
    if (ok && pipeline->tally)
        tally_finish(pipeline->tally, ir);
    ir_module_destroy(ir);
    run_free(&run);
    return ok;
}

bool pipeline_compile(const Program *program, const SurveyModule *module, IrModule *ir, Error *err)
{
    Run run = {{&(Pipeline){program}, module}, program_place(program, module)};
    bool ok = begin_phase(&run, PHASE_BEFORE_LINK, err) && run_phase(&run, ir, err);
    run_free(&run);
    return ok;
}
