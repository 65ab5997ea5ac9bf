#include "passes/memprof/use.h"

#include "analysis/block_freq.h"
#include "analysis/weights.h"
#include "ir/call.h"
#include "ir/edit.h"
#include "passes/memprof/drift.h"
#include "passes/memprof/match_log.h"
#include "passes/memprof/static_data.h"
#include "passes/sweep.h"
#include "passes/value_profile.h"
#include "support/llvm_order/table_order.h"
#include "support/memory.h"

#include <inttypes.h>

typedef struct {
    const MemprofOptions *options;
    const Release *release;
    AppliedMemory memory;
    HeatThresholds thresholds;
    Allocators allocators;
    Drift drift;
    RemarkPass pass;
    IntMap *frame_ids; /* a cache for each worker, on the heap */
    MatchLog log;      /* the sweep is in order if this is wanted */
} Use;

/* One function being annotated. */
typedef struct {
    Use *use;
    const BodyVisit *visit;
    HintSite site;
} Annotator;

MemprofOptions memprof_default_options(void)
{
    return (MemprofOptions){heat_default_thresholds(), hint_default_options(), 100, .attaches_callees = true};
}

HeatThresholds memprof_thresholds(const MemprofOptions *options, const Release *release)
{
    HeatThresholds thresholds = options->heat;
    thresholds.finds_hot |= release->memory_always_finds_hot;
    return thresholds;
}

static U64Array frame_ids(const Annotator *a, CallStack stack)
{
    U64Array ids = {ARENA_ARRAY(a->visit->arena, uint64_t, stack.length), stack.length};
    for (size_t i = 0; i < stack.length; i++) {
        CallStack frame = {&stack.frames[i], 1};
        bool is_new;
        MapValue *id = int_map_put(NULL, &a->use->frame_ids[a->visit->worker], call_stack_hash(frame), &is_new);
        ids.items[i] = id->number = is_new ? call_stack_id(frame, a->visit->arena) : id->number;
    }
    return ids;
}

static U64Array attach_call_site(const Annotator *a, CallStack frames)
{
    U64Array ids = frame_ids(a, frames);
    IrFunction *function = a->visit->function;
    ir_attach(function, a->site.call, ATTACH_CALLSITE,
              hint_stack_node(function->global.module, ids.items, ids.count, a->visit->arena));
    return ids;
}

static uint64_t bytes_in(const Use *use, const Allocation *allocation)
{
    return stat_get(&use->memory.section.schema, allocation->stats, STAT_TOTAL_SIZE);
}

static Heat heat_of(const Use *use, const Allocation *allocation)
{
    return stats_heat(&use->memory.section.schema, allocation->stats, &use->thresholds);
}

/* Only remarks show it. */
static AllocationList in_order_of_llvm(const Annotator *a, AllocationList list)
{
    Arena *arena = a->visit->arena;
    uint32_t *hashes = ARENA_ARRAY(arena, uint32_t, list.count);
    for (size_t i = 0; i < list.count; i++)
        hashes[i] = table_hash_u64(call_stack_id(list.items[i]->stack, arena), a->use->release);
    const uint32_t *order = table_order(hashes, list.count, TABLE_GROWING, arena);
    AllocationList ordered = {0};
    for (size_t i = 0; i < list.count; i++)
        ARRAY_PUSH(arena, &ordered, list.items[order[i]]);
    return ordered;
}

static void tell_of_context(const Annotator *a, const HintContext *context, ContextSize size, size_t matched_frames)
{
    if (a->use->options->prints_matches)
        match_log_context(&a->use->log,
                          (LoggedContext){size.id, size.bytes, context->heat, matched_frames, context->stack});
    Remark *remark = hint_begin_remark(&a->site, &a->use->pass, "MemProfUse", "AllocationCall");
    if (!remark)
        return;
    remark_text(remark, " matched alloc context with alloc type ");
    remark_string(remark, "Attribute", bytes_of(heat_name(context->heat)));
    remark_text(remark, " total size ");
    remark_unsigned(remark, "Size", size.bytes);
    remark_text(remark, " full context id ");
    remark_unsigned(remark, "Context", size.id);
    remark_text(remark, " frame count ");
    remark_unsigned(remark, "Frames", matched_frames);
    remark_emit(remark);
}

static void annotate_allocation(const Annotator *a, const CallMatch *match)
{
    const Use *use = a->use;
    Arena *arena = a->visit->arena;
    bool has_remarks = remark_is_wanted(&use->pass, REMARK_PASSED),
         needs_sizes = hints_need_sizes(&use->options->hints);
    AllocationList list =
        allocations_that_count(match->candidates, &use->memory.section.schema, &use->thresholds, use->release, arena);
    list = has_remarks ? in_order_of_llvm(a, list) : list;
    HintContexts contexts = {0};
    uint64_t bytes = 0, cold_bytes = 0;
    ARRAY_EACH (item, &list) {
        const Allocation *allocation = *item;
        if (!call_stack_starts_with(allocation->stack, match->frames))
            continue;
        HintContext context = {frame_ids(a, allocation->stack), heat_of(use, allocation)};
        ContextSize size = {.bytes = bytes_in(use, allocation)};
        if (has_remarks || needs_sizes || use->options->prints_matches)
            size.id = call_stack_id(allocation->stack, arena);
        if (needs_sizes)
            ARRAY_PUSH(arena, &context.sizes, size);
        ARRAY_PUSH(arena, &contexts, context);
        bytes += size.bytes;
        cold_bytes += context.heat == HEAT_COLD ? size.bytes : 0;
        tell_of_context(a, &context, size, match->frames.length);
    }
    uint32_t share = use->options->matching_cold_share;
    if (cold_bytes < bytes && share < 100 && cold_bytes * 100 >= share * bytes)
        hint_mostly_cold(&a->site, &contexts);
    else if (contexts.count && hint_allocation(&a->site, &contexts))
        attach_call_site(a, match->frames);
}

/* The profile has no counts for them, so each new one counts once. */
static void add_call_targets(IrInst *call, const U64Array *callees, const Release *release, Arena *arena)
{
    ValueProfile profile = value_profile_get(call, VALUE_CALL_TARGET, UINT32_MAX, false, arena);
    ARRAY(ValueCount) targets = {profile.values, profile.count, profile.count};
    IntMap known = {0};
    ARRAY_EACH (target, &targets)
        int_set_add(arena, &known, target->value);
    ARRAY_EACH (callee, callees)
        if (int_set_add(arena, &known, *callee))
            ARRAY_PUSH(arena, &targets, (ValueCount){*callee, 1});
    uint32_t count = (uint32_t)targets.count;
    if (count > profile.count && (profile.count == 0 || release->memory_callees_gathered))
        value_profile_set(call, VALUE_CALL_TARGET,
                          (ValueProfile){targets.items, count, profile.total + count - profile.count}, count);
}

static void annotate_call_site(const Annotator *a, const CallMatch *match)
{
    U64Array ids = attach_call_site(a, match->frames);
    if (a->use->options->prints_matches)
        match_log_call_site(&a->use->log, ids);
    Remark *remark = hint_begin_remark(&a->site, &a->use->pass, "MemProfUse", "CallSite");
    if (remark) {
        remark_text(remark, " matched callsite with frame count ");
        remark_unsigned(remark, "Frames", ids.count);
        for (size_t i = 0; a->use->release->memory_remarks_list_ids && i < ids.count; i++) {
            if (i == 0)
                remark_text(remark, " and stack ids");
            remark_text(remark, " ");
            remark_unsigned(remark, "StackId", ids.items[i]);
        }
        remark_emit(remark);
    }
    if (a->use->options->attaches_callees && match->callees.count)
        add_call_targets(a->site.call, &match->callees, a->use->release, a->visit->arena);
}

static void annotate_calls(Use *use, const BodyVisit *visit, const MemoryRecord *record)
{
    IrFunction *function = visit->function;
    Annotator a = {use,
                   visit,
                   {NULL, &use->options->hints, visit->arena, &visit->diagnostics, visit->remarks,
                    .largest_cold = use->memory.section.summary.largest_cold}};
    KeptFreqs freqs = {0};
    uint64_t entry_count = 0;
    if ((a.site.has_count = remarks_need_hotness(visit->remarks) && entry_count_get(function, &entry_count))) {
        FlowAnalysis flow = flow_analyse(function, visit->arena);
        kept_freqs_fill(&freqs, &flow, visit->arena);
    }
    RecordMatcher matcher = record_matcher(record, use->release, visit->arena);
    IR_EACH_BLOCK (block, function) {
        if (a.site.has_count)
            a.site.count =
                block_count_from_freq(entry_count, kept_freq(&freqs, function->first), kept_freq(&freqs, block));
        IR_EACH_INST (inst, block) {
            CallMatch match = record_match_call(&matcher, inst);
            a.site.call = inst;
            if (match.candidates.count && allocators_include(&use->allocators, inst))
                annotate_allocation(&a, &match);
            else if (match.is_call_site && (!match.candidates.count || use->release->memory_call_sites_at_allocations))
                annotate_call_site(&a, &match);
        }
    }
}

static bool visit_function(void *state, const BodyVisit *visit, Error *err)
{
    Use *use = state;
    Bytes name = visit->function->global.name;
    uint64_t guid = hash_md5(name);
    if (use->options->prints_guids)
        diagnostics_printf(&visit->diagnostics, SEVERITY_DUMP, "MemProf: Function GUID %" PRIu64 " is %.*s\n", guid,
                           BYTES_ARG(name));
    MemoryRecord record;
    bool is_found;
    if (!memory_section_find(&(MemoryLookup){&use->memory.section, visit->arena}, guid, &record, &is_found, err))
        return error_prefix(err, "%s", use->memory.path);
    if (!is_found) {
        if (use->options->warns_missing)
            visit_warn(visit,
                       "no profile data available for function: memprof record not found for function hash %" PRIu64
                       " %.*s Hash = %" PRIu64,
                       guid, BYTES_ARG(name), guid);
        return true;
    }
    if (!ir_body_load_to(visit->function, IR_DEPTH_FULL, err))
        return false;
    drift_undo(&use->drift, &record, visit->arena);
    annotate_calls(use, visit, &record);
    return true;
}

static bool annotate_module(Use *use, IrModule *module, const PassContext *context, Error *err)
{
    const MemprofOptions *options = use->options;
    Arena arena = {0};
    size_t workers = ir_module_workers(module);
    use->frame_ids = ARENA_ZEROED(&arena, IntMap, workers);
    use->allocators = allocators_find(module, options->matches_hinted_new, &arena);
    BodySweep sweep = {visit_function, use, IR_DEPTH_NONE, THEN_RETIRE, .in_order = options->prints_matches};
    bool ok =
        (!options->annotates_data || static_data_annotate(module, &use->memory, context->diagnostics, err)) &&
        (!options->salvages_stale || drift_find(&use->drift, module, &use->memory, &use->allocators, &arena, err)) &&
        sweep_bodies(module, &sweep, context, err);
    match_log_print(&use->log, options->prints_stacks, use->release, ok ? context->diagnostics : NULL);
    for (size_t i = 0; i < workers; i++)
        free(use->frame_ids[i].entries);
    arena_free(&arena);
    return ok;
}

bool memprof_use(IrModule *module, const char *profile_path, const MemprofOptions *options, const PassContext *context,
                 Error *err)
{
    const Release *release = &module->release;
    if (!release->memory_profiles)
        return error_set(err, "%s: memory profiles are applied only to the IR of LLVM 19 and later, and this is of %u",
                         module->path, release->number);
    if (options->hints.reports_sizes && !release->memory_sizes_by_context)
        return error_set(err, "-memprof-report-hinted-sizes is implemented only for LLVM 20 and later");
    Use use = {options, release, .thresholds = memprof_thresholds(options, release),
               .pass = remarks_pass(release->memory_match_remarks ? context->remarks : NULL, "memprof")};
    bool ok = applied_memory_open(&use.memory, profile_path, err) && annotate_module(&use, module, context, err);
    applied_memory_close(&use.memory);
    return ok;
}
