#include "passes/icall/icall.h"

#include "analysis/block_freq.h"
#include "analysis/weights.h"
#include "ir/call.h"
#include "ir/edit.h"
#include "passes/hotness.h"
#include "passes/icall/targets.h"
#include "passes/sweep.h"
#include "passes/transform/promote_call.h"
#include "passes/value_profile.h"
#include "support/saturate.h"
#include "support/sort.h"

typedef struct {
    const IcallOptions *options;
    Hotness hotness;
    IntMap targets;
    RemarkPass pass;
    bool is_serial;             /* the flags for bisecting, and a listener, need module order */
    uint32_t sites, promotions; /* only then */
} Promotion;

/* The work on one function. */
typedef struct {
    Promotion *shared;
    const BodyVisit *body;
    KeptFreqs freqs; /* from before any promotion; empty unless remarks need counts */
    uint64_t entry_count;
} Promoter;

IcallOptions icall_default_options(void)
{
    return (IcallOptions){.max_promotions = 3,
                          .remaining_percent = 30,
                          .total_percent = 5,
                          .hot_only = true,
                          .names = name_default_options()};
}

IrInst *icall_promote(IrInst *call, IrFunction *target, uint64_t count, uint64_t total, bool sampled)
{
    uint64_t others = saturating_sub(total, count), divisor = branch_weight_divisor(MAX(count, others));
    uint32_t weights[] = {(uint32_t)(count / divisor), (uint32_t)(others / divisor)};
    MdNode *node = branch_weights_node(target->global.module, (BranchWeights){weights, 2});
    IrInst *direct = promote_call_guarded(call, target, node);
    uint32_t weight = (uint32_t)MIN(count, UINT32_MAX);
    if (sampled)
        branch_weights_set(direct, &weight, 1);
    return direct;
}

void icall_describe_promotion(Remark *remark, const IrFunction *target, uint64_t count, uint64_t total)
{
    remark_text(remark, "Promote indirect call to ");
    remark_function(remark, "DirectCallee", target);
    remark_text(remark, " with count ");
    remark_unsigned(remark, "Count", count);
    remark_text(remark, " out of ");
    remark_unsigned(remark, "TotalCount", total);
}

static Remark *begin_remark(Promoter *promoter, RemarkKind kind, const char *name, const IrInst *call)
{
    const Promotion *shared = promoter->shared;
    if (!remark_is_wanted(&shared->pass, kind))
        return NULL;
    Remark *remark =
        remark_begin(promoter->body->remarks, &shared->pass, kind, name, promoter->body->function, call->location);
    uint64_t entry_freq = kept_freq(&promoter->freqs, promoter->body->function->first);
    if (entry_freq)
        remark_set_hotness(
            remark, block_count_from_freq(promoter->entry_count, entry_freq, kept_freq(&promoter->freqs, call->block)));
    return remark;
}

static unsigned share_obstacles(const IcallOptions *options, uint64_t count, uint64_t remaining, uint64_t total)
{
    __uint128_t percent = (__uint128_t)count * 100;
    return (count < options->minimum_count ? ICALL_BELOW_MINIMUM : 0) |
           (percent < (__uint128_t)remaining * options->remaining_percent ? ICALL_SMALL_IN_REMAINDER : 0) |
           (percent < (__uint128_t)total * options->total_percent ? ICALL_SMALL_IN_TOTAL : 0);
}

/* How many of the leading targets have a large enough share. */
static uint32_t count_profitable(const IcallOptions *options, const ValueProfile *profile)
{
    uint64_t remaining = profile->total;
    for (uint32_t i = 0; i < profile->count; i++) {
        if (share_obstacles(options, profile->values[i].count, remaining, profile->total))
            return i;
        remaining = saturating_sub(remaining, profile->values[i].count);
    }
    return profile->count;
}

static unsigned heat_obstacles(const Promotion *shared, uint64_t total)
{
    const Thresholds *thresholds = &shared->hotness.thresholds;
    return (count_is_cold(thresholds, total) ? ICALL_COLD : 0) |
           (thresholds->known && shared->options->hot_only && !count_is_hot(thresholds, total) ? ICALL_NOT_HOT : 0);
}

static void look_up_target(const Promoter *promoter, const IrInst *call, IcallTarget *out)
{
    const MapValue *found = int_map_find(&promoter->shared->targets, out->name_hash);
    out->function = found ? found->pointer : NULL;
    if (!out->function)
        out->obstacles |= ICALL_UNKNOWN_TARGET;
    else if (!ir_has_body(out->function) && !promoter->shared->options->allow_declarations)
        out->obstacles |= ICALL_DECLARED_TARGET;
    else if ((out->mismatch = promote_call_obstacle(visit_layout(promoter->body), call, out->function)))
        out->obstacles |= ICALL_INCOMPATIBLE;
}

static bool flags_allow(Promoter *promoter, const IrInst *call)
{
    Promotion *shared = promoter->shared;
    const IcallOptions *options = shared->options;
    if (shared->is_serial && ++shared->sites <= options->skip)
        return false;
    bool wrong_kind = ir_opcode(call) == OP_CALL ? options->invokes_only : options->calls_only;
    if (!wrong_kind && (!options->cutoff || shared->promotions < options->cutoff))
        return true;
    Remark *remark = begin_remark(promoter, REMARK_MISSED, wrong_kind ? "UserOptions" : "CutOffReached", call);
    if (remark) {
        remark_text(remark, wrong_kind ? " Not promote: User options" : " Not promote: Cutoff reached");
        remark_emit(remark);
    }
    return false;
}

static void report_missing(Promoter *promoter, const IrInst *call, ValueCount value, bool is_declared)
{
    Remark *remark = begin_remark(promoter, REMARK_MISSED, is_declared ? "NoTargetDef" : "UnableToFindTarget", call);
    if (!remark)
        return;
    remark_text(remark, is_declared ? "Do not promote indirect call: target with md5sum "
                                    : "Cannot promote indirect call: target with md5sum ");
    remark_unsigned(remark, "target md5sum", value.value);
    remark_text(remark, is_declared ? " definition not available (count=" : " not found (count=");
    remark_unsigned(remark, "Count", value.count);
    remark_text(remark, ")");
    remark_emit(remark);
}

/* NULL, after saying why, if the call cannot go there. */
static IrFunction *find_target(Promoter *promoter, const IrInst *call, ValueCount value)
{
    IcallTarget target = {value.value};
    look_up_target(promoter, call, &target);
    if (!target.obstacles)
        return (IrFunction *)target.function;
    if (!target.mismatch) {
        report_missing(promoter, call, value, target.function != NULL);
        return NULL;
    }
    Remark *remark = begin_remark(promoter, REMARK_MISSED, "UnableToPromote", call);
    if (remark) {
        remark_text(remark, "Cannot promote indirect call to ");
        remark_function(remark, "TargetFunction", target.function);
        remark_text(remark, " (count=");
        remark_unsigned(remark, "Count", value.count);
        remark_text(remark, "): ");
        remark_text(remark, target.mismatch);
        remark_emit(remark);
    }
    return NULL;
}

static bool more_frequent(const ValueCount *a, const ValueCount *b)
{
    return a->count > b->count;
}

DEFINE_STABLE_SORT(sort_by_frequency, ValueCount, more_frequent)

/* The promoted targets have count 0. */
static void keep_remaining_profile(IrInst *call, ValueProfile profile, uint32_t limit)
{
    sort_by_frequency(profile.values, profile.count);
    while (profile.count && !profile.values[profile.count - 1].count)
        profile.count--;
    ir_attach(call->block->function, call, ATTACH_PROF, NULL);
    if (profile.total)
        value_profile_set(call, VALUE_CALL_TARGET, profile, limit);
}

/* `told` is NULL without a listener. */
static void promote_site(Promoter *promoter, IrInst *call, IcallTarget *told)
{
    Promotion *shared = promoter->shared;
    const IcallOptions *options = shared->options;
    Arena *scratch = promoter->body->arena;
    ValueProfile profile = value_profile_get(call, VALUE_CALL_TARGET, options->max_promotions, false, scratch);
    uint32_t candidates = count_profitable(options, &profile);
    if (!candidates || heat_obstacles(shared, profile.total) || !flags_allow(promoter, call))
        return;

    IrFunction **targets = ARENA_ZEROED(scratch, IrFunction *, candidates);
    for (uint32_t i = 0; i < candidates && (i == 0 || targets[i - 1] || options->allow_candidate_skip); i++)
        targets[i] = find_target(promoter, call, profile.values[i]);

    uint32_t promoted = 0;
    for (uint32_t i = 0; i < candidates; i++) {
        if (!targets[i])
            continue;
        uint64_t count = profile.values[i].count;
        const IrInst *direct = icall_promote(call, targets[i], count, profile.total, options->sampled);
        if (told)
            told[i].direct = direct;
        Remark *remark = begin_remark(promoter, REMARK_PASSED, "Promoted", call);
        if (remark) {
            icall_describe_promotion(remark, targets[i], count, profile.total);
            remark_emit(remark);
        }
        profile.total = saturating_sub(profile.total, count);
        profile.values[i].count = 0;
        promoted++;
    }
    if (promoted)
        keep_remaining_profile(call, profile, candidates);
    if (shared->is_serial)
        shared->promotions += promoted;
}

static void promote_and_tell(Promoter *promoter, IrInst *call)
{
    const IcallOptions *options = promoter->shared->options;
    Arena *scratch = promoter->body->arena;
    ValueProfile profile = value_profile_get(call, VALUE_CALL_TARGET, UINT32_MAX, false, scratch);
    IcallTarget *targets = ARENA_ARRAY(scratch, IcallTarget, profile.count);
    uint64_t remaining = profile.total;
    for (uint32_t i = 0; i < profile.count; i++) {
        ValueCount value = profile.values[i];
        targets[i] = (IcallTarget){value.value, value.count, remaining};
        targets[i].obstacles = (i >= options->max_promotions ? ICALL_BEYOND_LIMIT : 0) |
                               share_obstacles(options, value.count, remaining, profile.total) |
                               heat_obstacles(promoter->shared, profile.total);
        look_up_target(promoter, call, &targets[i]);
        remaining = saturating_sub(remaining, value.count);
    }
    promote_site(promoter, call, targets);
    options->listener.hear(options->listener.context, call, targets, profile.count);
}

static void promote_function(Promoter *promoter)
{
    IrFunction *function = promoter->body->function;
    Arena *scratch = promoter->body->arena;
    ARRAY(IrInst *) calls = {0};
    IR_EACH_BLOCK (block, function)
        IR_EACH_INST (inst, block)
            if (ir_is_call(inst) && ir_call_is_indirect(inst) && ir_attached(inst, ATTACH_PROF))
                ARRAY_PUSH(scratch, &calls, inst);
    if (calls.count && remarks_need_hotness(promoter->body->remarks) &&
        entry_count_get(function, &promoter->entry_count)) {
        FlowAnalysis flow = flow_analyse(function, scratch);
        kept_freqs_fill(&promoter->freqs, &flow, scratch);
    }
    ARRAY_EACH (call, &calls) {
        if (promoter->shared->options->listener.hear)
            promote_and_tell(promoter, *call);
        else
            promote_site(promoter, *call, NULL);
    }
}

static bool visit_body(void *shared, const BodyVisit *visit, Error *err)
{
    (void)err;
    if (!ir_function_has_attr(visit->function, ATTR_OPTNONE))
        promote_function(&(Promoter){shared, visit});
    return true;
}

bool icall_run(IrModule *module, const IcallOptions *options, const SummaryOptions *summary, PassContext *context,
               Error *err)
{
    Promotion shared = {options, .pass = remarks_pass(context->remarks, "pgo-icall-prom"),
                        .is_serial = options->cutoff || options->skip || options->listener.hear};
    context->summary_required = true;
    if (options->disabled)
        return true;
    if (!hotness_read(module, summary, &shared.hotness, err))
        return false;
    remarks_use_thresholds(context->remarks, &shared.hotness.thresholds);

    Arena arena = {0};
    shared.targets = icall_targets(module, &options->names, options->in_lto, &arena);
    BodySweep sweep = {visit_body, &shared, IR_DEPTH_FULL, THEN_RETIRE, .in_order = shared.is_serial};
    bool succeeded = sweep_bodies(module, &sweep, context, err);
    arena_free(&arena);
    return succeeded;
}
