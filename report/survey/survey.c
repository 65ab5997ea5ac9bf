#include "report/survey/steps.h"

#include "ir/read.h"
#include "lto/summary/globals.h"
#include "report/build/folder.h"
#include "support/memory.h"
#include "support/module_files.h"
#include "support/parallel.h"
#include "support/tasks.h"

const char *function_heat_name(FunctionHeat heat)
{
    static const char *const names[] = {"unprofiled", "cold", "warm", "hot", "hot"};
    return names[heat];
}

SurveyOptions survey_default_options(void)
{
    return (SurveyOptions){.profile = {.instr = instr_default_options(), .sample = sample_default_options()}};
}

static void locate(SurveyFunction *function, const IrFunction *ir, BytesMap *kept)
{
    const MdNode *subprogram = md_attached(ir->global.attachments, ATTACH_DBG);
    const MdNode *file = md_as_node(md_get(subprogram, KEY_FILE));
    Bytes name = md_as_text(md_get(file, KEY_FILENAME));
    function->file = function->module->source;
    if (!name.size)
        return;
    function->file = bytes_set_keep(NULL, kept, name, &function->module->arena);
    function->line = (uint32_t)md_as_number(md_get(subprogram, KEY_LINE));
}

static void list_functions(SurveyModule *module)
{
    const IrFunctionArray *functions = &module->ir->functions;
    size_t defined = 0;
    ARRAY_EACH (ir, functions)
        defined += ir_has_body(*ir);
    module->functions = ARENA_ARRAY(&module->arena, SurveyFunction, defined);
    module->declared.items = ARENA_ARRAY(&module->arena, uint64_t, functions->count - defined);
    BytesMap kept = {0};
    for (size_t index = 0; index < functions->count; index++) {
        const IrFunction *ir = functions->items[index];
        if (!ir_has_body(ir)) {
            module->declared.items[module->declared.count++] = hash_bytes(ir->global.name);
            continue;
        }
        SurveyFunction *function = &module->functions[module->function_count++];
        *function = (SurveyFunction){module,
                                     (uint32_t)index,
                                     ir->global.linkage,
                                     arena_bytes(&module->arena, ir->global.name),
                                     .size = ir->stored.size,
                                     .fate = FATE_NO_PROFILE};
        locate(function, ir, &kept);
    }
    free(kept.entries);
}

static void list_aliases(SurveyModule *module)
{
    ARRAY_EACH (alias, &module->ir->aliases) {
        const IrGlobal *target = global_base_object(*alias);
        if (target && target->value.kind == VALUE_FUNCTION && !ir_linkage_is_local((*alias)->linkage))
            ARRAY_PUSH(
                &module->arena, &module->aliases,
                (SurveyAlias){arena_bytes(&module->arena, (*alias)->name), arena_bytes(&module->arena, target->name)});
    }
}

static bool survey_module(const Survey *survey, SurveyModule *module, uint32_t threads, Error *err)
{
    IrModule *ir = module->ir = ir_read_file(module->path, (IrReadOptions){survey->options.release, threads}, err);
    if (!ir)
        return false;
    module->source = arena_bytes(&module->arena, ir->source_filename);
    module->size = ir->input.contents.size;
    module->carries_profile = md_as_node(ir_module_flag(ir, BYTES("ProfileSummary"))) != NULL;
    module->release = ir->release;
    module->release_origin = ir->release_origin;
    module->placements = (Placements){{ir->release}, 1};
    list_functions(module);
    list_aliases(module);
    bool ok = (survey->profile.is_sampled ? match_samples : match_counters)(&survey->profile, module, err) &&
              ir_module_check_metadata(ir, err);
    ir_module_destroy(ir);
    module->ir = NULL;
    return ok;
}

typedef struct {
    Survey *survey;
    uint32_t threads_per_module;
} Reading;

static bool read_module(void *context, size_t index, uint32_t worker, Arena *scratch, Error *err)
{
    (void)worker;
    (void)scratch;
    const Reading *reading = context;
    return survey_module(reading->survey, &reading->survey->modules[index], reading->threads_per_module, err);
}

static bool read_modules(Survey *survey, const StringArray *files, const Diagnostics *diagnostics, Error *err)
{
    survey->module_count = files->count;
    survey->modules = ARENA_ZEROED(&survey->arena, SurveyModule, files->count);
    for (size_t i = 0; i < files->count; i++)
        survey->modules[i].path = files->items[i];
    uint32_t threads = parallel_workers(survey->options.threads, SIZE_MAX);
    uint32_t workers = parallel_workers(threads, files->count);
    Reading reading = {survey, threads / workers};
    return tasks_run_watched(files->count, workers, read_module, &reading, diagnostics, "reading modules", err);
}

static uint64_t release_key(const SurveyModule *module)
{
    return (uint64_t)module->release.number << 8 | module->release_origin;
}

/* One small module may hold too few functions to tell. */
static void settle_placements(Survey *survey)
{
    IntMap sums = {0};
    for (size_t i = 0; i < survey->module_count; i++) {
        MapValue *slot = int_map_put(&survey->arena, &sums, release_key(&survey->modules[i]), NULL);
        if (!slot->pointer)
            slot->pointer = ARENA_NEW(&survey->arena, PlacementVotes);
        placement_votes_add(slot->pointer, &survey->modules[i].votes);
    }
    for (size_t i = 0; i < survey->module_count; i++) {
        SurveyModule *module = &survey->modules[i];
        module->votes = *(const PlacementVotes *)int_map_find(&sums, release_key(module))->pointer;
        module->placement = placement_choose(module->release_origin, &module->votes);
    }
}

FunctionHeat function_heat_of(const ProfileRecords *profile, FunctionCounts counts)
{
    if (!counts.largest)
        return profile->summary.max_function_count ? FUNCTION_COLD : FUNCTION_WARM;
    if (count_is_hot(&profile->thresholds, counts.entry))
        return FUNCTION_HOT;
    if (count_is_cold(&profile->thresholds, counts.largest))
        return FUNCTION_COLD;
    return count_is_hot(&profile->thresholds, counts.largest) ? FUNCTION_HOT_INSIDE : FUNCTION_WARM;
}

static FunctionHeat heat_of(const ProfileRecords *profile, const SurveyFunction *function)
{
    const InstrRecord *instr = function->record->instr;
    if (instr && record_has_pseudo_count(instr))
        return instr->counters[0] == PSEUDO_COUNT_HOT ? FUNCTION_HOT : FUNCTION_WARM;
    if (instr && profile->plan_options.block_coverage)
        return FUNCTION_WARM;
    return function_heat_of(profile, function->counts);
}

/* A record counts as applied if any function gets it. */
static void gather_function(Survey *survey, SurveyFunction *function, IntMap *seen)
{
    ARRAY_PUSH(&survey->arena, &survey->functions, function);
    uint64_t key = hash_mix(hash_mix(hash_bytes(function->name), function->hash), function->fate);
    function->is_copy = !int_set_add(NULL, seen, key);
    if (function->module->placement)
        function->counts = function->counts_if_moved;
    if (fate_is_used(function->fate)) {
        function->heat = heat_of(&survey->profile, function);
        function->record->largest = MAX(function->record->largest, function->counts.largest);
    }
    if (function->record && function->fate < function->record->fate) {
        function->record->fate = function->fate;
        function->record->function = function;
    }
}

static void gather(Survey *survey)
{
    IntMap seen = {0};
    for (size_t m = 0; m < survey->module_count; m++)
        for (size_t i = 0; i < survey->modules[m].function_count; i++)
            gather_function(survey, &survey->modules[m].functions[i], &seen);
    free(seen.entries);
}

static bool fill(Survey *survey, const StringArray *paths, const Diagnostics *diagnostics, Error *err)
{
    StringArray files = {0};
    if (!module_files_list(paths, &files, &survey->arena, err))
        return false;
    module_files_check_sources(paths, diagnostics);
    survey->options.profile.module_count = files.count;
    if (!files.count)
        return error_set(err, "no IR given: name a folder that pgo-capture filled, or IR files");
    if (survey->options.follows_links && !build_put_linked_first(&files, survey->options.program, err))
        return false;
    if (!profile_records_open(&survey->profile, &survey->options.profile, diagnostics, err) ||
        !profile_records_list(&survey->profile, err) || !read_modules(survey, &files, diagnostics, err))
        return false;
    settle_placements(survey);
    gather(survey);
    if (!find_causes(survey, err))
        return false;
    training_judge(survey);
    return true;
}

Survey *survey_open(const SurveyOptions *options, const StringArray *paths, const Diagnostics *diagnostics, Error *err)
{
    Survey *survey = checked_calloc(1, sizeof *survey);
    survey->options = *options;
    if (fill(survey, paths, diagnostics, err))
        return survey;
    survey_close(survey);
    return NULL;
}

void survey_close(Survey *survey)
{
    for (size_t i = 0; i < survey->module_count; i++) {
        for (size_t f = 0; f < survey->modules[i].function_count; f++)
            training_evidence_free(&survey->modules[i].functions[f].training);
        arena_free(&survey->modules[i].arena);
    }
    profile_records_close(&survey->profile);
    arena_free(&survey->arena);
    free(survey);
}

uint32_t survey_oldest_release(const Survey *survey)
{
    uint32_t oldest = NEWEST_RELEASE;
    for (size_t i = 0; i < survey->module_count; i++)
        oldest = MIN(oldest, survey->modules[i].release.number);
    return oldest;
}

bool survey_module_declares(const SurveyModule *module, Bytes symbol)
{
    uint64_t hash = hash_bytes(symbol);
    ARRAY_EACH (declared, &module->declared)
        if (*declared == hash)
            return true;
    return false;
}

bool survey_module_misreads(const SurveyModule *module, const Release *release)
{
    return module->votes.differing && !placement_is_same(&module->placements.releases[module->placement], release);
}

bool survey_apply(const Survey *survey, IrModule *ir, PassContext *context, Error *err)
{
    return profile_records_apply(&survey->profile, ir, context, err);
}
