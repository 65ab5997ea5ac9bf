#include "report/why/linking.h"

#include "lto/link/linkage.h"
#include "report/why/pipeline.h"

/* Full LTO is modelled as ThinLTO that imports what is worth inlining. */
enum { FULL_LTO_IMPORT_LIMIT = 500 };

typedef struct {
    const Program *program;
    LinkInputs inputs;
    BytesMap modules; /* by path */
} Preparation;

static bool prepare(const void *context, IrModule *ir, Error *err)
{
    const Preparation *preparation = context;
    const SurveyModule *module = bytes_map_get(&preparation->modules, bytes_of(ir->path));
    return program_annotate(preparation->program, module, ir, &(PassContext){0}, err) &&
           (preparation->inputs == LINK_OF_IR || pipeline_compile(preparation->program, module, ir, err));
}

static void index_promoted_names(const LinkGroup *group, ProgramLink *link)
{
    for (size_t position = 0; position < group->modules.count; position++) {
        const SurveyModule *module = group->modules.items[position];
        const ModuleSummary *home = &link->index->modules[position].summary;
        for (SurveyFunction *function = module->functions; function < module->functions + module->function_count;
             function++)
            if (ir_linkage_is_local(function->linkage))
                bytes_map_put(&link->arena, &link->promoted,
                              linkage_promoted_name(home, function->symbol, &link->arena), NULL)
                    ->pointer = function;
    }
}

PipelineOptions link_group_options(const Program *program, const LinkGroup *group)
{
    PipelineOptions options = build_options(&program->build, group->record);
    if (group->lto == LTO_FULL) {
        options.link.import.instruction_limit = FULL_LTO_IMPORT_LIMIT;
        options.link.import.cold_multiplier = 1;
    }
    return options;
}

bool link_group_run(const Program *program, const LinkGroup *group, const PipelineOptions *options, ProgramLink *link,
                    Error *err)
{
    const Survey *survey = program->survey;
    *link = (ProgramLink){0};
    ThinLinkOptions thin = options->link;
    thin.load = (SummaryLoadOptions){survey->options.release, options->summary};
    thin.import.keep_decisions = true;
    thin.export_all |= group->exports_all;
    thin.threads = survey->options.threads;
    Preparation *preparation = ARENA_NEW(&link->arena, Preparation);
    *preparation = (Preparation){program, group->inputs};
    StringArray paths = {0};
    ARRAY_EACH (module, &group->modules) {
        bool has_object = group->inputs == LINK_OF_OBJECTS;
        ARRAY_PUSH(&link->arena, &paths, has_object ? build_unit(&program->build, *module)->bitcode : (*module)->path);
        bytes_map_put(&link->arena, &preparation->modules, bytes_of((*module)->path), NULL)->pointer = (void *)*module;
        if (!has_object && !(*module)->carries_profile)
            thin.load.preparation = (ModulePreparation){prepare, preparation};
    }
    link->index = thin_link(paths.items, paths.count, &thin, NULL, err);
    if (!link->index) {
        program_link_free(link);
        return false;
    }
    link->sources = import_sources_create(link->index);
    index_promoted_names(group, link);
    return true;
}

uint64_t program_link_guid_as(const ProgramLink *link, const SurveyFunction *function, Bytes symbol)
{
    bool is_alias = !bytes_starts_with(symbol, function->symbol);
    Arena scratch = {0};
    uint64_t guid =
        summary_value(is_alias ? symbol : function->symbol, !is_alias && ir_linkage_is_local(function->linkage),
                      function->module->source, &link->index->release, &scratch)
            .guid;
    arena_free(&scratch);
    return guid;
}

uint64_t program_link_guid(const ProgramLink *link, const SurveyFunction *function)
{
    return program_link_guid_as(link, function, function->symbol);
}

/* A compile drops the inline functions that it has inlined everywhere, so the first copy may be another one now. */
static void settle_kept_copies(Program *program, const LinkGroup *group)
{
    ARRAY_EACH (module, &group->modules) {
        for (size_t i = 0; i < (*module)->function_count; i++) {
            const SurveyFunction *function = &(*module)->functions[i];
            if (function->linkage == LINKAGE_EXTERNAL || ir_linkage_is_local(function->linkage) ||
                program_kept_copy(program, function) != function)
                continue;
            const Entity *entity = index_find(group->link.index, program_link_guid(&group->link, function));
            if (!entity || !entity->copies)
                continue;
            const SurveyModule *keeper = group->modules.items[entity->copies->module];
            if (program_place(program, keeper)->group == group)
                bytes_map_find(&program->exported, function->symbol)->pointer =
                    (void *)program_resolve(program, keeper, function->symbol);
        }
    }
}

static bool share_facts(Program *program, const char *path, Error *err)
{
    if (!path || bytes_map_find(&program->shared_facts, bytes_of(path)))
        return true;
    FactIndex *index = ARENA_NEW(&program->arena, FactIndex);
    ARRAY_PUSH(&program->arena, &program->opened_facts, index);
    bytes_map_put(&program->arena, &program->shared_facts, bytes_of(path), NULL)->pointer = index;
    return fact_index_open(index, path, err);
}

/* rustc and full LTO have one file for many modules. */
static bool share_facts_of(Program *program, const SurveyModule *module, Error *err)
{
    const ModulePlace *place = program_place(program, module);
    const BuildRecord *unit = build_unit(&program->build, module);
    bool is_crate = unit && unit->crate;
    return (!is_crate || share_facts(program, place->compile_decisions, err)) &&
           (!(is_crate || (place->group && place->group->lto == LTO_FULL)) ||
            share_facts(program, place->link_decisions, err));
}

static bool link_in_place(Program *program, LinkGroup *group, const Diagnostics *diagnostics, Error *err)
{
    ARRAY_EACH (module, &group->modules)
        if (!share_facts_of(program, *module, err))
            return false;
    PipelineOptions options = link_group_options(program, group);
    Error why;
    if (!link_group_run(program, group, &options, &group->link, &why))
        diagnostics_printf(diagnostics, SEVERITY_WARNING, "nothing is imported, as the modules do not link: %s",
                           why.message);
    else if (group->inputs != LINK_OF_IR)
        settle_kept_copies(program, group);
    return true;
}

bool program_link(Program *program, const bool *wanted, const Diagnostics *diagnostics, Error *err)
{
    IntMap tried = {0};
    for (size_t i = 0; i < program->survey->module_count; i++) {
        LinkGroup *group = program->places[i].group;
        if (wanted && !wanted[i])
            continue;
        if (!share_facts_of(program, &program->survey->modules[i], err) ||
            (group && int_set_add(&program->arena, &tried, (uintptr_t)group) &&
             !link_in_place(program, group, diagnostics, err)))
            return false;
    }
    return true;
}

bool program_is_linked(const Program *program)
{
    ARRAY_EACH (group, &program->groups)
        if ((*group)->link.index)
            return true;
    return false;
}
