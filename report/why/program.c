#include "report/why/program.h"

#include "lto/link/linkage.h"

static unsigned linkage_of(const SurveyFunction *function)
{
    return survey_ir_function(function)->global.linkage;
}

static void index_function(Program *program, SurveyFunction *function)
{
    Arena *arena = &program->arena;
    pointer_map_set(arena, &program->by_ir, survey_ir_function(function), function);
    MapValue *slot = int_map_put(arena, &program->by_name_hash, hash_md5(function->name), NULL);
    if (!slot->pointer)
        slot->pointer = function;
    if (ir_linkage_is_local(linkage_of(function)))
        return;
    slot = bytes_map_put(arena, &program->exported, function->symbol, NULL);
    if (!slot->pointer || linkage_of(function) == LINKAGE_EXTERNAL)
        slot->pointer = function;
}

void program_open(Program *program, const Survey *survey)
{
    *program = (Program){survey};
    ARRAY_EACH (function, &survey->functions)
        index_function(program, *function);
    ARRAY_EACH (record, &survey->profile.records)
        if (record->fate != FATE_APPLIED)
            int_map_put(&program->arena, &program->record_names, hash_md5(record->name), NULL)->pointer = record;
}

void program_close(Program *program)
{
    arena_free(&program->arena);
}

const SurveyFunction *program_resolve(const Program *program, const SurveyModule *module, Bytes symbol)
{
    const IrFunction *own = ir_module_find_function(module->ir, symbol);
    return own && ir_has_body(own) ? pointer_map_get(&program->by_ir, own) : bytes_map_get(&program->exported, symbol);
}

const SurveyFunction *program_target(const Program *program, uint64_t name_hash)
{
    const MapValue *found = int_map_find(&program->by_name_hash, name_hash);
    return found ? found->pointer : NULL;
}

Bytes program_target_name(const Program *program, uint64_t name_hash)
{
    const SurveyFunction *function = program_target(program, name_hash);
    const MapValue *record = int_map_find(&program->record_names, name_hash);
    return function ? function->name : record ? ((const ProfileRecord *)record->pointer)->name : BYTES("");
}

bool function_is_same(const SurveyFunction *a, const SurveyFunction *b)
{
    return a && b &&
           (a == b || (bytes_equal(a->symbol, b->symbol) && !ir_linkage_is_local(linkage_of(a)) &&
                       !ir_linkage_is_local(linkage_of(b))));
}

bool module_carries_profile(const IrModule *ir)
{
    return md_as_node(ir_module_flag(ir, BYTES("ProfileSummary"))) != NULL;
}

bool program_annotate(const Program *program, IrModule *ir, PassContext *context, Error *err)
{
    return module_carries_profile(ir) || survey_apply(program->survey, ir, context, err);
}

static bool annotate_quietly(const void *program, IrModule *ir, Error *err)
{
    return program_annotate(program, ir, &(PassContext){0}, err);
}

static void index_promoted_names(const Survey *survey, ProgramLink *link)
{
    ARRAY_EACH (each, &survey->functions) {
        SurveyFunction *function = *each;
        if (!ir_linkage_is_local(linkage_of(function)))
            continue;
        const ModuleSummary *home = &link->index->modules[function->module - survey->modules].summary;
        Bytes name = linkage_promoted_name(home, function->symbol, &link->arena);
        bytes_map_put(&link->arena, &link->promoted, name, NULL)->pointer = function;
    }
}

bool program_link(const Program *program, const PipelineOptions *options, ProgramLink *link, Error *err)
{
    const Survey *survey = program->survey;
    *link = (ProgramLink){0};
    if (!options->thinlto || survey->module_count < 2)
        return true;
    ThinLinkOptions thin = options->link;
    thin.load = (SummaryLoadOptions){survey->options.release, options->summary};
    thin.import.keep_decisions = true;
    thin.threads = survey->options.threads;
    const char **paths = ARENA_ARRAY(&link->arena, const char *, survey->module_count);
    for (size_t i = 0; i < survey->module_count; i++) {
        paths[i] = survey->modules[i].path;
        if (!module_carries_profile(survey->modules[i].ir))
            thin.load.preparation = (ModulePreparation){annotate_quietly, program};
    }
    link->index = thin_link(paths, survey->module_count, &thin, NULL, err);
    if (!link->index) {
        program_link_free(link);
        return false;
    }
    link->sources = import_sources_create(link->index);
    index_promoted_names(survey, link);
    return true;
}

void program_try_link(const Program *program, const PipelineOptions *options, ProgramLink *link,
                      const Diagnostics *diagnostics)
{
    Error err;
    if (!program_link(program, options, link, &err))
        diagnostics_printf(diagnostics, SEVERITY_WARNING, "nothing is imported, as the modules do not link: %s",
                           err.message);
}

uint64_t program_link_guid(const ProgramLink *link, const SurveyFunction *function)
{
    Arena scratch = {0};
    uint64_t guid = summary_value(function->symbol, ir_linkage_is_local(linkage_of(function)), function->module->source,
                                  &link->index->release, &scratch)
                        .guid;
    arena_free(&scratch);
    return guid;
}

void program_link_free(ProgramLink *link)
{
    if (link->sources)
        import_sources_destroy(link->sources);
    thin_link_destroy(link->index);
    arena_free(&link->arena);
    *link = (ProgramLink){0};
}
