#include "report/why/program.h"

static uint64_t symbol_key(const SurveyModule *module, Bytes symbol)
{
    return hash_mix_pointer(hash_bytes(symbol), module);
}

static int strength_of(const SurveyFunction *function)
{
    return function->linkage == LINKAGE_EXTERNAL ? 2 : function->linkage != LINKAGE_AVAILABLE_EXTERNALLY;
}

static uint64_t target_key(const Program *program, const SurveyModule *module, Bytes symbol)
{
    return hash_mix_pointer(hash_bytes(symbol), program_place(program, module)->target);
}

/* Where the definition of a global symbol that counts for `module` is kept. */
static MapValue *slot_of_global(Program *program, const SurveyModule *module, Bytes symbol)
{
    MapValue *slot = bytes_map_put(&program->arena, &program->exported, symbol, NULL);
    const SurveyFunction *rival = slot->pointer;
    if (!rival || program_place(program, rival->module)->target == program_place(program, module)->target)
        return slot;
    return int_map_put(&program->arena, &program->by_target, target_key(program, module, symbol), NULL);
}

static void index_function(Program *program, SurveyFunction *function)
{
    Arena *arena = &program->arena;
    int_map_put(arena, &program->by_symbol, symbol_key(function->module, function->symbol), NULL)->pointer = function;
    MapValue *slot = int_map_put(arena, &program->by_name_hash, hash_md5(function->name), NULL);
    if (!slot->pointer)
        slot->pointer = function;
    if (ir_linkage_is_local(function->linkage))
        return;
    slot = slot_of_global(program, function->module, function->symbol);
    if (!slot->pointer || strength_of(function) > strength_of(slot->pointer))
        slot->pointer = function;
}

static void index_module(Program *program, const SurveyModule *module)
{
    for (size_t i = 0; i < module->function_count; i++)
        index_function(program, &module->functions[i]);
    ARRAY_EACH (alias, &module->aliases) {
        const SurveyFunction *target = program_resolve(program, module, alias->target);
        MapValue *slot = slot_of_global(program, module, alias->symbol);
        if (!slot->pointer)
            slot->pointer = (void *)target;
    }
}

static LtoMode lto_of(const Program *program, const Target *target, const SurveyModule *module)
{
    const PipelineOptions *options = program->build.options;
    const BuildRecord *unit = build_unit(&program->build, module);
    if (options->has_thinlto && program->build.is_what_if)
        return options->thinlto ? LTO_THIN : LTO_NONE;
    if (!unit)
        return options->thinlto && target->members.count > 1 ? LTO_THIN : LTO_NONE;
    /* Whatever a library was compiled with, rustc keeps its bitcode for the program's LTO. */
    return unit->crate && target->record && target->record->lto >= LTO_THIN ? target->record->lto : unit->lto;
}

static LinkInputs inputs_of(const Program *program, const SurveyModule *module)
{
    const BuildRecord *unit = build_unit(&program->build, module);
    if (!unit || module->carries_profile)
        return LINK_OF_IR;
    bool has_object = unit->bitcode && build_relevance(&program->build, module) == BUILD_APPLIES;
    return has_object ? LINK_OF_OBJECTS : LINK_OF_COMPILED;
}

/* `groups` are the target's, by crate. */
static LinkGroup *join_group(Program *program, const Target *target, const SurveyModule *module, BytesMap *groups)
{
    LtoMode lto = lto_of(program, target, module);
    if (lto == LTO_NONE)
        return NULL;
    const BuildRecord *unit = build_unit(&program->build, module);
    bool is_crate = unit && unit->crate;
    MapValue *slot =
        bytes_map_put(&program->arena, groups, bytes_of(lto == LTO_CRATE && is_crate ? unit->crate : ""), NULL);
    if (!slot->pointer) {
        LinkGroup group = {lto, LINK_OF_OBJECTS, lto == LTO_CRATE || !target->record ? unit : target->record,
                           is_crate || (target->record && target->record->exports_all)};
        slot->pointer = ARENA_COPY(&program->arena, LinkGroup, &group, 1);
        ARRAY_PUSH(&program->arena, &program->groups, (LinkGroup *)slot->pointer);
    }
    LinkGroup *group = slot->pointer;
    group->lto = MIN(group->lto, lto);
    group->inputs = MIN(group->inputs, inputs_of(program, module));
    ARRAY_PUSH(&program->arena, &group->modules, module);
    return group;
}

static void locate_decisions(const Program *program, const TargetMember *member, ModulePlace *place)
{
    if (build_relevance(&program->build, member->module) != BUILD_APPLIES)
        return;
    const BuildRecord *unit = build_unit(&program->build, member->module),
                      *link = place->target ? place->target->record : NULL;
    place->compile_decisions = unit->decisions || unit->lto != LTO_NONE ? unit->decisions : unit->remaining;
    if (place->group && place->group->lto == LTO_CRATE)
        place->link_decisions = unit->remaining;
    else if (place->group && link && link->crate)
        place->link_decisions = link->remaining;
    else if (place->group && link)
        place->link_decisions = member->decisions || unit->lto == LTO_THIN ? member->decisions : link->decisions;
}

static void place_members(Program *program, const Target *target)
{
    BytesMap groups = {0};
    bool has_native_code = false;
    ARRAY_EACH (member, &target->members) {
        LinkGroup *group = join_group(program, target, member->module, &groups);
        has_native_code |= !group;
        ModulePlace *place = &program->places[build_module_number(&program->build, member->module)];
        if (place->target)
            continue;
        *place = (ModulePlace){target, group, group ? (uint32_t)group->modules.count - 1 : 0};
        locate_decisions(program, member, place);
        index_module(program, member->module);
    }
    LinkGroup *whole = bytes_map_get(&groups, BYTES(""));
    if (whole)
        whole->exports_all |= has_native_code;
}

bool program_open(Program *program, const Survey *survey, const PipelineOptions *options, const SurveyFunction *subject,
                  Error *err)
{
    *program = (Program){survey};
    Arena *arena = &program->arena;
    if (!build_read(&program->build, survey, options, arena, err) ||
        !targets_choose(&program->build, subject, &program->targets, arena, err))
        return false;
    program->places = ARENA_ZEROED(arena, ModulePlace, survey->module_count);
    int_map_reserve(arena, &program->by_symbol, survey->functions.count);
    int_map_reserve(arena, &program->by_name_hash, survey->functions.count);
    ARRAY_EACH (target, &program->targets)
        place_members(program, target);
    for (size_t i = 0; i < survey->module_count; i++) {
        if (program->places[i].target)
            continue;
        locate_decisions(program, &(TargetMember){&survey->modules[i]}, &program->places[i]);
        index_module(program, &survey->modules[i]);
    }
    ARRAY_EACH (record, &survey->profile.records)
        if (record->fate != FATE_APPLIED)
            int_map_put(arena, &program->record_names, hash_md5(record->name), NULL)->pointer = record;
    return true;
}

void program_link_free(ProgramLink *link)
{
    if (link->sources)
        import_sources_destroy(link->sources);
    thin_link_destroy(link->index);
    arena_free(&link->arena);
    *link = (ProgramLink){0};
}

void program_close(Program *program)
{
    ARRAY_EACH (group, &program->groups)
        program_link_free(&(*group)->link);
    ARRAY_EACH (index, &program->opened_facts)
        fact_index_close(*index);
    arena_free(&program->arena);
}

const SurveyFunction *program_resolve(const Program *program, const SurveyModule *module, Bytes symbol)
{
    const MapValue *own = int_map_find(&program->by_symbol, symbol_key(module, symbol));
    own = own ? own : int_map_find(&program->by_target, target_key(program, module, symbol));
    return own ? own->pointer : bytes_map_get(&program->exported, symbol);
}

const SurveyFunction *program_kept_copy(const Program *program, const SurveyFunction *function)
{
    return ir_linkage_is_local(function->linkage) ? function : bytes_map_get(&program->exported, function->symbol);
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
           (a == b || (bytes_equal(a->symbol, b->symbol) && !ir_linkage_is_local(a->linkage) &&
                       !ir_linkage_is_local(b->linkage)));
}

bool program_annotate(const Program *program, const SurveyModule *module, IrModule *ir, PassContext *context,
                      Error *err)
{
    return module->carries_profile || survey_apply(program->survey, ir, context, err);
}

#define NOTING_FIT(unit, text) \
    ((unit)->is_fitted ? text " --fit carried counts to this module, so the compile's may differ from these." : text)

const char *program_basis(const Program *program, const SurveyModule *module)
{
    static const char *const without_facts[] = {
        [BUILD_UNRECORDED] = "All decisions are predicted: pgo-capture has no record of this module's build.",
        [BUILD_WITHOUT_PROFILE] =
            "All decisions are predicted: capture the build that uses the profile to record them.",
        [BUILD_WITH_OTHER_PROFILE] = "All decisions are predicted: the recorded build used another profile.",
        [BUILD_WITH_OTHER_FLAGS] = "All decisions are predicted: the recorded build did not have these flags.",
    };
    BuildRelevance relevance = build_relevance(&program->build, module);
    if (relevance != BUILD_APPLIES)
        return without_facts[relevance];
    const ModulePlace *place = program_place(program, module);
    const BuildRecord *unit = build_unit(&program->build, module);
    if (place->group && !place->link_decisions && !unit->crate)
        return NOTING_FIT(unit,
                          "The link's decisions are predicted. To record them, link with lld through pgo-capture, "
                          "without a cache.");
    if (!place->group && !place->compile_decisions)
        return NOTING_FIT(
            unit, "All decisions are predicted: pgo-capture could not record them without changing this compile.");
    return NOTING_FIT(unit, "Decisions are those that the build recorded, unless they are marked as predicted.");
}
