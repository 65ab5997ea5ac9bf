/* Workers edit bodies only; headers change afterwards, since a callee's `cold` would move its callers' counters.
 * That also lets the sweep run on a guess about the counter placement, and be undone if the counts refute the guess. */
#include "passes/instr/use.h"

#include "analysis/weights.h"
#include "passes/hotness.h"
#include "passes/instr/annotate.h"
#include "passes/instr/edge_split.h"
#include "passes/instr/verdict.h"
#include "passes/summary_flag.h"
#include "support/diagnostic_queue.h"
#include "support/memory.h"

#include <inttypes.h>

/* Up to release 15, a function that only a sample profile found hot counted as this many times the hot threshold. */
enum { PSEUDO_HOT_FACTOR = 3 };

typedef enum { HEAT_USUAL, HEAT_HOT, HEAT_COLD, HEAT_PSEUDO_HOT, HEAT_PSEUDO_WARM } Heat;

/* What is to happen to a function's header. */
typedef struct {
    uint64_t entry_count;
    MdNode *profile_name;
    PlacementVotes votes;
    uint8_t heat;
    bool has_entry_count, is_mismatched;
} Outcome;

typedef struct {
    IrModule *module;
    const InstrOptions *options;
    PassContext context; /* without remarks, if none of ours are wanted */
    AppliedProfile profile;
    const Summary *summary;
    PlanOptions plan_options;
    Placements placements;
    AnnotateContext annotate;
    Outcome *outcomes;
    /* A function whose counts balance can vote only against a change of placement, and its vote costs a second plan. So
     * those abstain until some function is for a change. */
    bool all_vote, has_abstentions;
    IntMap warmed; /* the functions that a pseudo count has rid of `cold`, with their places */
} Use;

typedef struct {
    const Use *use;
    size_t index;
} Caller;

/* LLVM removes the attribute at once, so only the callers after the function see that. */
static bool is_still_cold(const void *opaque, const IrFunction *callee)
{
    const Caller *caller = opaque;
    const MapValue *place = int_map_find(&caller->use->warmed, (uintptr_t)callee);
    return !place || place->number > caller->index;
}

static bool mutes_mismatch(const WarningOptions *warn, const IrGlobal *global)
{
    bool is_replaceable = global->comdat || global->linkage == LINKAGE_AVAILABLE_EXTERNALLY ||
                          (global->linkage == LINKAGE_WEAK && global->module->release.mismatch_names_lost_count);
    return warn->no_mismatch || (warn->no_comdat_mismatch && is_replaceable);
}

static void warn_unmatched(const InstrJob *job, const InstrFunction *function, const RecordMatch *match)
{
    const IrGlobal *global = &job->body.function->global;
    bool is_missing = match->result == LOOKUP_MISSING;
    if (is_missing ? !job->options->warn.missing_function : mutes_mismatch(&job->options->warn, global))
        return;
    Bytes lost = BYTES("");
    if (global->module->release.mismatch_names_lost_count)
        lost = arena_printf(job->body.arena, " up to %" PRIu64 " count discarded", match->lookup.mismatched_sum);
    visit_warn(
        &job->body, "%s %.*s Hash = %" PRIu64 "%s%s",
        is_missing ? "no profile data available for function" : "function control flow change detected (hash mismatch)",
        BYTES_ARG(global->name), function->hash, lost.data,
        match->has_old_hash ? "; the profile has its hash from before LLVM 12, which -pgo-instr-old-cfg-hashing accepts"
                            : "");
}

static void set_entry_count(Outcome *outcome, uint64_t count, Heat heat)
{
    outcome->has_entry_count = true;
    outcome->entry_count = count;
    outcome->heat = (uint8_t)heat;
}

/* Spelt as the release that collected the profile did, since that is what its call targets are hashes of. */
static MdNode *name_node(const InstrJob *job, const InstrFunction *function)
{
    const IrGlobal *global = &job->body.function->global;
    bool is_legacy =
        !function->placements->releases[0].semicolon_in_local_names && function->legacy_name.size && !job->renamer;
    MdField name = md_string_field(is_legacy ? function->legacy_name : function->name);
    return bytes_equal(md_as_text(name), global->name) ? NULL : md_tuple(global->module, &name, 1);
}

static PlacementVotes cast_votes(Use *use, const InstrVerdict *verdict)
{
    if (verdict->counts->is_balanced && !__atomic_load_n(&use->all_vote, __ATOMIC_RELAXED)) {
        if (!__atomic_load_n(&use->has_abstentions, __ATOMIC_RELAXED))
            __atomic_store_n(&use->has_abstentions, true, __ATOMIC_RELAXED);
        return (PlacementVotes){0};
    }
    PlacementVotes votes = verdict_votes(verdict);
    if (votes.unbalanced[0] > votes.unbalanced[1])
        __atomic_store_n(&use->all_vote, true, __ATOMIC_RELAXED);
    return votes;
}

static void apply_counts(Use *use, const InstrJob *job, const InstrVerdict *verdict)
{
    Outcome *outcome = &use->outcomes[job->body.index];
    const InstrCounts *counts = verdict->counts;
    if (job->options->inspect.view_raw_counts)
        instr_function_flow(verdict->function, 0);
    const Thresholds *thresholds = &use->annotate.thresholds;
    Heat heat = count_is_hot(thresholds, counts->entry)      ? HEAT_HOT
                : count_is_cold(thresholds, counts->largest) ? HEAT_COLD
                                                             : HEAT_USUAL;
    outcome->votes = cast_votes(use, verdict);
    set_entry_count(outcome, annotate_counts(job, &use->annotate, counts, verdict->record), heat);
    if (!job->options->no_value_profiles)
        outcome->profile_name = name_node(job, verdict->function);
}

static void carry_out(Use *use, const InstrJob *job, const InstrVerdict *verdict)
{
    Outcome *outcome = &use->outcomes[job->body.index];
    if (verdict->plan && !verdict->counts) /* LLVM splits the edges before it looks at the counters */
        plan_split_edges(verdict->plan);
    switch (verdict->kind) {
    case VERDICT_COUNTED:
        apply_counts(use, job, verdict);
        break;
    case VERDICT_NEVER_RAN:
        set_entry_count(outcome, 0, use->summary->max_function_count ? HEAT_COLD : HEAT_USUAL);
        break;
    case VERDICT_COVERAGE:
        set_entry_count(outcome, annotate_coverage(job, verdict->function, verdict->record), HEAT_USUAL);
        break;
    case VERDICT_PSEUDO_COUNT:
        outcome->heat = verdict->record->counters[0] == PSEUDO_COUNT_HOT ? HEAT_PSEUDO_HOT : HEAT_PSEUDO_WARM;
        if (attr_has(job->body.function->attrs.function, ATTR_COLD)) /* then no other thread is running */
            int_map_put(NULL, &use->warmed, (uintptr_t)job->body.function, NULL)->number = job->body.index;
        break;
    case VERDICT_PSEUDO_ENTRY:
        set_entry_count(outcome, use->annotate.thresholds.hot * PSEUDO_HOT_FACTOR, HEAT_HOT);
        outcome->has_entry_count = outcome->entry_count != 0;
        break;
    case VERDICT_OTHER_SIZE:
        visit_warn(
            &job->body,
            "Inconsistent number of counts in %.*s: the profile may be stale or there is a function name collision.",
            BYTES_ARG(job->body.function->global.name));
        break;
    case VERDICT_OTHER_HASH:
    case VERDICT_MISSING:
        outcome->is_mismatched = verdict->kind == VERDICT_OTHER_HASH;
        warn_unmatched(job, verdict->function, &verdict->match);
        break;
    case VERDICT_PASSED_OVER:
    case VERDICT_DAMAGED:
        break;
    }
}

/* That takes the loads behind indirect calls, which a skimmed body lacks. */
static bool annotates_vtables(const InstrJob *job, const InstrVerdict *verdict)
{
    return verdict->kind == VERDICT_COUNTED && verdict->function->sites.values[VALUE_CALL_TARGET].count &&
           (job->options->profile_vtables || verdict->record->site_count[VALUE_VTABLE]);
}

static bool annotate_function(void *opaque, const InstrJob *job, Error *err)
{
    Use *use = opaque;
    if (instr_use_passes_over(job->body.function, use->options))
        return true;
    Caller caller = {use, job->body.index};
    BranchProbOptions prob_options = {.still_cold = is_still_cold, .context = &caller};
    InstrFunction *function = instr_job_open(job, &use->plan_options, &use->placements, &prob_options);
    InstrVerdict verdict = instr_verdict(function, &use->profile, 0, err);
    if (job->body.function->is_skimmed && annotates_vtables(job, &verdict)) {
        ir_body_clear(job->body.function, BODY_UNLOADED);
        return ir_body_load(job->body.function, err) && annotate_function(opaque, job, err);
    }
    carry_out(use, job, &verdict);
    return verdict.kind != VERDICT_DAMAGED;
}

/* Edits nothing, so a function with an indirectbr has no vote. */
static bool poll_function(void *opaque, const BodyVisit *visit, Error *err)
{
    Use *use = opaque;
    if (instr_use_passes_over(visit->function, use->options))
        return true;
    IR_EACH_BLOCK (block, visit->function)
        if (ir_opcode(block->last) == OP_INDIRECTBR)
            return true;
    InstrFunction *function =
        instr_function_open(visit->function, &use->plan_options, &use->placements, NULL, visit->arena);
    InstrVerdict verdict = instr_verdict(function, &use->profile, 0, err);
    use->outcomes[visit->index].votes = verdict_votes(&verdict);
    return verdict.kind != VERDICT_DAMAGED;
}

/* Its callers depend on that. */
static bool may_lose_cold(void *opaque, const IrFunction *function, Arena *arena)
{
    const Use *use = opaque;
    if (!attr_has(function->attrs.function, ATTR_COLD))
        return false;
    const NameOptions *names = &use->plan_options.names;
    Lookup lookup = {0};
    Error reported_by_its_job;
    indexed_find(&use->profile.indexed, instr_profile_name(&function->global, names, arena),
                 instr_legacy_name(&function->global, names, arena), 0, arena, &lookup, &reported_by_its_job);
    ARRAY_EACH (record, &lookup.same_name)
        if (record_has_pseudo_count(record))
            return true;
    return false;
}

static bool annotate_all(Use *use, const PassContext *context, Error *err)
{
    /* Remarks and misexpect's warnings give the locations of conditions and blocks. */
    bool needs_all = use->context.remarks || use->options->misexpect.warn || use->options->least_instructions;
    InstrWork work = {annotate_function, use, needs_all ? IR_DEPTH_FULL : IR_DEPTH_SKIM, may_lose_cold};
    return instr_run_jobs(use->module, use->options, &work, context, err);
}

static PlacementVotes count_votes(const Use *use)
{
    PlacementVotes votes = {0};
    for (size_t index = 0; index < use->module->functions.count; index++)
        placement_votes_add(&votes, &use->outcomes[index].votes);
    return votes;
}

static uint32_t choose_placement(const Use *use)
{
    PlacementVotes votes = count_votes(use);
    placement_explain(use->module, &use->placements, &votes, use->context.diagnostics);
    return placement_choose(use->module->release_origin, &votes);
}

static void forget_outcomes(Use *use)
{
    memset(use->outcomes, 0, use->module->functions.count * sizeof(Outcome));
    free(use->warmed.entries);
    use->warmed = (IntMap){0};
}

/* Settles on one placement, and forgets the sweep that the votes came from. */
static void settle_placement(Use *use, uint32_t chosen)
{
    use->placements = (Placements){{use->placements.releases[chosen]}, 1};
    forget_outcomes(use);
}

/* It can if all bodies can be loaded anew, and nothing else is changed or told meanwhile. */
static bool can_undo_sweep(const Use *use)
{
    ARRAY_EACH (function, &use->module->functions)
        if ((*function)->edited)
            return false;
    return !use->options->rename_comdats && !use->context.remarks;
}

static void undo_sweep(Use *use)
{
    ARRAY_EACH (function, &use->module->functions)
        if (ir_has_body(*function))
            ir_body_clear(*function, BODY_UNLOADED);
}

/* Annotates by the likelier placement, and again if the counts refute that. */
static bool annotate_on_a_guess(Use *use, Error *err)
{
    DiagnosticQueue held = {0};
    Diagnostics holding = diagnostic_queue_sink(&held);
    PassContext context = use->context;
    context.diagnostics = &holding;
    /* A guess that is not the module's own placement is explained to the user, with all votes. */
    use->all_vote |= !placement_is_same(&use->placements.releases[0], &use->module->release);
    use->has_abstentions = false;
    bool ok = annotate_all(use, &context, err);
    PlacementVotes votes = count_votes(use);
    if (ok && use->has_abstentions && placement_choose(use->module->release_origin, &votes)) {
        diagnostic_queue_flush(&held, NULL);
        undo_sweep(use);
        forget_outcomes(use);
        return annotate_on_a_guess(use, err);
    }
    uint32_t chosen = ok ? choose_placement(use) : 0;
    diagnostic_queue_flush(&held, chosen ? NULL : use->context.diagnostics);
    if (!chosen)
        return ok;
    undo_sweep(use);
    settle_placement(use, chosen);
    return annotate_all(use, &use->context, err);
}

static bool annotate_bodies(Use *use, Error *err)
{
    if (use->placements.count > 1 && can_undo_sweep(use))
        return annotate_on_a_guess(use, err);
    if (use->placements.count > 1) {
        if (!sweep_bodies(use->module, &(BodySweep){poll_function, use, IR_DEPTH_FULL}, NULL, err))
            return false;
        settle_placement(use, choose_placement(use));
    }
    return annotate_all(use, &use->context, err);
}

static void mark_mismatch(IrGlobal *global)
{
    const MdNode *old = md_attached(global->attachments, ATTACH_ANNOTATION);
    MdField mark = md_string_field(BYTES("instr_prof_hash_mismatch"));
    MdField *fields = checked_calloc(md_count(old) + 1, sizeof(MdField));
    bool is_marked = false;
    for (uint32_t i = 0; i < md_count(old); i++) {
        fields[i] = md_at(old, i);
        is_marked |= md_fields_equal(fields[i], mark);
    }
    fields[md_count(old)] = mark;
    if (!is_marked)
        ir_global_attach(global, ATTACH_ANNOTATION, md_tuple(global->module, fields, md_count(old) + 1));
    free(fields);
}

static const AttrSet *attrs_for_heat(const Use *use, const IrFunction *function, Heat heat)
{
    IrModule *module = use->module;
    const AttrSet *attrs = function->attrs.function;
    switch (heat) {
    case HEAT_HOT:
        return attr_add_kind(module, attrs, ATTR_INLINEHINT);
    case HEAT_COLD:
        if (!attr_has(attrs, ATTR_HOT))
            return attr_add_kind(module, attrs, ATTR_COLD);
        diagnostics_printf(use->context.diagnostics, SEVERITY_WARNING,
                           "%s: Function %.*s is annotated as a hot function but the profile is cold", module->path,
                           BYTES_ARG(function->global.name));
        return attrs;
    case HEAT_PSEUDO_HOT:
        return attr_add_kind(module, attr_remove(module, attrs, ATTR_COLD), ATTR_HOT);
    case HEAT_PSEUDO_WARM:
        return attr_remove(module, attrs, ATTR_COLD);
    default:
        return attrs;
    }
}

static void attach_if_absent(IrGlobal *global, MdAttachmentKind kind, MdNode *node)
{
    if (node && !md_attached(global->attachments, kind))
        ir_global_attach(global, kind, node);
}

static void annotate_headers(const Use *use)
{
    IntMap heated[HEAT_PSEUDO_WARM + 1] = {0}; /* from old attributes to new ones: a module has few sets of them */
    for (size_t index = 0; index < use->module->functions.count; index++) {
        IrFunction *function = use->module->functions.items[index];
        const Outcome *outcome = &use->outcomes[index];
        if (outcome->has_entry_count)
            entry_count_set(function, outcome->entry_count);
        if (outcome->is_mismatched)
            mark_mismatch(&function->global);
        attach_if_absent(&function->global, ATTACH_PGO_FUNC_NAME, outcome->profile_name);
        MapValue *attrs = int_map_put(NULL, &heated[outcome->heat], (uintptr_t)function->attrs.function, NULL);
        if (!attrs->pointer || attrs->pointer == function->attrs.function) /* then there may be a warning */
            attrs->pointer = (void *)attrs_for_heat(use, function, outcome->heat);
        ir_function_set_attrs(function, attrs->pointer);
    }
    for (size_t heat = 0; heat < COUNT_OF(heated); heat++)
        free(heated[heat].entries);
}

/* As in LLVM, a summary that the module has already goes on deciding what is hot. */
static bool install_summary(Use *use, Error *err)
{
    Hotness earlier;
    if (!hotness_read(use->module, &use->options->summary, &earlier, err))
        return false;
    use->annotate.thresholds = earlier.thresholds;
    if (!earlier.thresholds.known && !thresholds_compute(use->summary, &use->options->summary, &use->module->release,
                                                         &use->annotate.thresholds, err))
        return false;
    summary_flag_set(use->module, use->summary);
    remarks_use_thresholds(use->context.remarks, &use->annotate.thresholds);
    return true;
}

static void choose_remarks(Use *use)
{
    use->annotate.remarks = remarks_pass(use->context.remarks, "pgo-instrumentation");
    use->annotate.misexpect_remarks = remarks_pass(use->context.remarks, "misexpect");
    if (!remark_is_wanted(&use->annotate.remarks, REMARK_PASSED) &&
        !remark_is_wanted(&use->annotate.remarks, REMARK_ANALYSIS) &&
        !remark_is_wanted(&use->annotate.misexpect_remarks, REMARK_PASSED))
        use->context.remarks = NULL;
}

static bool apply_profile(Use *use, Error *err)
{
    const IndexedProfile *indexed = &use->profile.indexed;
    bool is_context_sensitive = use->options->plan.context_sensitive;
    if (is_context_sensitive && !(indexed->variant & VARIANT_CONTEXT_SENSITIVE))
        return true;
    use->summary = is_context_sensitive ? &indexed->cs_summary : &indexed->summary;
    use->plan_options = applied_profile_plan_options(&use->profile, use->options);
    use->placements = placements_to_try(use->module, indexed->version);
    if (use->plan_options.block_coverage)
        use->placements.count = 1;
    if (!install_summary(use, err))
        return false;
    choose_remarks(use);
    if (!annotate_bodies(use, err))
        return false;
    annotate_headers(use);
    return true;
}

bool instr_use_run(IrModule *module, const InstrOptions *options, PassContext *context, Error *err)
{
    Use use = {module, options, *context};
    use.outcomes = checked_calloc(module->functions.count + 1, sizeof(Outcome));
    bool ok = applied_profile_open(&use.profile, options, &module->release, err) && apply_profile(&use, err);
    applied_profile_close(&use.profile);
    free(use.warmed.entries);
    free(use.outcomes);
    context->summary_required = true;
    return ok;
}
