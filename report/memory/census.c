#include "report/memory/census.h"

#include "ir/debug.h"
#include "ir/read.h"
#include "passes/memprof/match.h"
#include "passes/sweep.h"
#include "support/module_files.h"
#include "support/parallel.h"
#include "support/saturate.h"
#include "support/sort.h"
#include "support/tasks.h"

/* Whatever order the modules come in, the outcome is the same. */
typedef struct {
    MemoryCensus *census;
    const CensusOptions *options;
    StringArray files;
    uint32_t threads_per_module;
    MemoryRecordArray records;
    IntMap record_of;  /* by GUID */
    IntMap context_of; /* by call_stack_hash, the position in the census */

    pthread_mutex_t lock; /* guards the census and this set: */
    IntMap matched_frames;
} Taker;

static CensusContext *context_for(const Taker *t, const Allocation *allocation)
{
    return &t->census->contexts.items[int_map_find(&t->context_of, call_stack_hash(allocation->stack))->number];
}

/* An allocation is listed under each function that it was inlined into, and twice if that was inlined twice. */
static uint64_t times_listed(const MemoryRecord *record, CallStack stack)
{
    uint64_t times = 0;
    for (size_t i = 0; i < stack.length && (i == 0 || stack.frames[i - 1].is_inline); i++)
        times += stack.frames[i].function == record->guid;
    return MAX(times, 1);
}

/* Counts each stack under the first record that has it. */
static void add_contexts(Taker *t, const MemoryRecord *record, const Release *release, Arena *scratch)
{
    MemoryCensus *census = t->census;
    const Schema *schema = &census->memory.section.schema;
    size_t first_own = census->contexts.count;
    AllocationList own = {0};
    ARRAY_EACH (allocation, &record->allocations) {
        bool is_new;
        MapValue *position = int_map_put(&census->arena, &t->context_of, call_stack_hash(allocation->stack), &is_new);
        if (is_new) {
            position->number = census->contexts.count;
            ARRAY_PUSH(&census->arena, &census->contexts, (CensusContext){allocation->stack, .is_cold = true});
        }
        if (position->number < first_own)
            continue;
        CensusContext *context = &census->contexts.items[position->number];
        context->bytes = saturating_add(context->bytes, stat_get(schema, allocation->stats, STAT_TOTAL_SIZE));
        context->allocations += stat_get(schema, allocation->stats, STAT_ALLOC_COUNT);
        context->lifetime = saturating_add(context->lifetime, stat_get(schema, allocation->stats, STAT_TOTAL_LIFETIME));
        ARRAY_PUSH(scratch, &own, allocation);
    }
    for (size_t i = first_own; i < census->contexts.count; i++) {
        CensusContext *context = &census->contexts.items[i];
        uint64_t times = times_listed(record, context->stack);
        context->bytes /= times;
        context->allocations /= times;
        context->lifetime /= times;
    }
    HeatThresholds thresholds = memprof_thresholds(&t->options->use, release);
    own = allocations_that_count(own, schema, &thresholds, release, scratch);
    ARRAY_EACH (allocation, &own)
        context_for(t, *allocation)->is_cold &= stats_heat(schema, (*allocation)->stats, &thresholds) == HEAT_COLD;
}

static bool read_profile(Taker *t, Error *err)
{
    MemoryCensus *census = t->census;
    if (!memory_section_records(&(MemoryLookup){&census->memory.section, &census->arena}, &t->records, err))
        return error_prefix(err, "%s", census->memory.path);
    Release release = release_traits(t->options->release ? t->options->release : DEFAULT_RELEASE);
    Arena scratch = {0};
    ARRAY_EACH (record, &t->records) {
        int_map_put(&census->arena, &t->record_of, record->guid, NULL)->pointer = record;
        add_contexts(t, record, &release, &scratch);
        arena_reset(&scratch);
    }
    arena_free(&scratch);
    return true;
}

/* Local functions of different files may share a GUID; the first by place stands for them. */
static void note_function(MemoryCensus *census, uint64_t guid, const MdNode *subprogram)
{
    SourceFunction function = {ir_subprogram_symbol(subprogram), ir_scope_filename(subprogram),
                               (uint32_t)md_as_number(md_get(subprogram, KEY_LINE))};
    MapValue *slot = int_map_put(&census->arena, &census->functions, guid, NULL);
    const SourceFunction *known = slot->pointer;
    int order = known ? bytes_compare(function.file, known->file) : -1;
    if (order > 0 || (order == 0 && function.line >= known->line))
        return;
    function.symbol = arena_bytes(&census->arena, function.symbol);
    function.file = arena_bytes(&census->arena, function.file);
    slot->pointer = ARENA_COPY(&census->arena, SourceFunction, &function, 1);
}

static void raise_fate(const Taker *t, const Allocation *allocation, ContextFate fate)
{
    CensusContext *context = context_for(t, allocation);
    context->fate = MAX(context->fate, fate);
}

static void note_match(Taker *t, const IrInst *call, const CallMatch *match, const Allocators *allocators,
                       RecordMatcher *matcher)
{
    bool is_matched = match->is_call_site;
    ARRAY_EACH (allocation, &match->candidates) {
        if (call_stack_starts_with((*allocation)->stack, match->frames)) {
            raise_fate(t, *allocation, allocators_include(allocators, call) ? CONTEXT_MARKED : CONTEXT_UNMARKED);
            is_matched = true;
        }
    }
    for (size_t i = 0; is_matched && i < match->frames.length; i++)
        int_set_add(&t->census->arena, &t->matched_frames, call_stack_hash((CallStack){match->frames.frames + i, 1}));
    size_t depth = 0;
    for (const MdNode *at = call->location; at && depth < LONGEST_CALL_STACK; at = ir_location(at).inlined_at, depth++)
        note_function(t->census, frame_at(at, &matcher->guids, matcher->arena).function,
                      ir_scope_subprogram(ir_location(at).scope));
}

typedef struct {
    Taker *taker;
    Allocators allocators;
} ModuleVisit;

static bool visit_function(void *state, const BodyVisit *visit, Error *err)
{
    const ModuleVisit *module = state;
    Taker *t = module->taker;
    IrFunction *function = visit->function;
    const MapValue *found = int_map_find(&t->record_of, hash_md5(function->global.name));
    if (!found)
        return true;
    if (!ir_body_load_to(function, IR_DEPTH_FULL, err))
        return false;
    const MemoryRecord *record = found->pointer;
    const MdNode *subprogram = md_attached(function->global.attachments, ATTACH_DBG);
    RecordMatcher matcher = record_matcher(record, &function->global.module->release, visit->arena);
    IR_EACH_BLOCK (block, function) {
        IR_EACH_INST (inst, block) {
            CallMatch match = record_match_call(&matcher, inst);
            if (match.frames.length == 0)
                continue;
            pthread_mutex_lock(&t->lock);
            note_match(t, inst, &match, &module->allocators, &matcher);
            pthread_mutex_unlock(&t->lock);
        }
    }
    pthread_mutex_lock(&t->lock);
    ARRAY_EACH (allocation, &record->allocations)
        raise_fate(t, allocation, CONTEXT_MOVED);
    if (subprogram)
        note_function(t->census, record->guid, subprogram);
    pthread_mutex_unlock(&t->lock);
    return true;
}

static bool read_module(void *taker, size_t index, uint32_t worker, Arena *scratch, Error *err)
{
    (void)worker;
    Taker *t = taker;
    IrModule *ir =
        ir_read_file(t->files.items[index], (IrReadOptions){t->options->release, t->threads_per_module}, err);
    if (!ir)
        return false;
    ModuleVisit visit = {t, allocators_find(ir, t->options->use.matches_hinted_new, scratch)};
    bool ok = sweep_bodies(ir, &(BodySweep){visit_function, &visit, IR_DEPTH_NONE, THEN_RELEASE}, NULL, err) &&
              ir_module_check_metadata(ir, err);
    ir_module_destroy(ir);
    return ok;
}

#define MORE_BYTES(a, b) ((a)->bytes > (b)->bytes)
DEFINE_STABLE_SORT(sort_contexts, CensusContext, MORE_BYTES)

bool census_take(MemoryCensus *census, const char *profile_path, const StringArray *modules,
                 const CensusOptions *options, const Diagnostics *diagnostics, Error *err)
{
    *census = (MemoryCensus){0};
    Taker t = {census, options, .lock = PTHREAD_MUTEX_INITIALIZER};
    if (!applied_memory_open(&census->memory, profile_path, err) || !read_profile(&t, err) ||
        !module_files_list(modules, &t.files, &census->arena, err))
        return false;
    if (t.files.count == 0)
        return error_set(err, "no modules given: name IR files, or a folder that pgo-capture filled");
    census->module_count = t.files.count;
    uint32_t threads = parallel_workers(options->threads, SIZE_MAX), workers = parallel_workers(threads, t.files.count);
    t.threads_per_module = threads / workers;
    if (!tasks_run_watched(t.files.count, workers, read_module, &t, diagnostics, "reading modules", err))
        return false;
    ARRAY_EACH (context, &census->contexts) {
        context->callers_match = context->fate >= CONTEXT_UNMARKED;
        for (size_t i = 0; context->callers_match && i < context->stack.length; i++)
            context->callers_match =
                int_map_find(&t.matched_frames, call_stack_hash((CallStack){context->stack.frames + i, 1})) != NULL;
    }
    sort_contexts(census->contexts.items, census->contexts.count);
    return true;
}

void census_close(MemoryCensus *census)
{
    applied_memory_close(&census->memory);
    arena_free(&census->arena);
}
