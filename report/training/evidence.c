#include "report/training/evidence.h"

#include "ir/call.h"
#include "ir/debug.h"
#include "report/why/calls.h"
#include "support/saturate.h"

#include <stdlib.h>

/* The inliner that runs before instrumentation takes a cost of up to 75, or 325 with a hint, at 5 an instruction. */
enum { LARGEST_EARLY_INLINED = 80 };

/* The runtime keeps this many values at a site, and then forgets rare ones on purpose. */
enum { VALUES_KEPT_AT_A_SITE = 24 };

/* Races, and calls that do not return, cost a site a few of its values too. */
enum { TOLERATED_UNRECORDED_PERCENT = 10 };

unsigned module_upsets(const IrModule *module)
{
    static const struct {
        Bytes part;
        Upset upset;
    } signs[] = {
        {BYTES_INIT("pthread_create"), UPSET_BY_THREADS},
        {BYTES_INIT("thrd_create"), UPSET_BY_THREADS},
        {BYTES_INIT("CreateThread"), UPSET_BY_THREADS},
        {BYTES_INIT("_beginthread"), UPSET_BY_THREADS},
        {BYTES_INIT("_M_start_thread"), UPSET_BY_THREADS},
        {BYTES_INIT("__kmpc_fork"), UPSET_BY_THREADS},
        {BYTES_INIT("6Thread3new"), UPSET_BY_THREADS},
        {BYTES_INIT("__llvm_profile_reset_counters"), UPSET_FORK_IS_MENDED},
        {BYTES_INIT("longjmp"), UPSET_BY_JUMPS},
        {BYTES_INIT("swapcontext"), UPSET_BY_JUMPS},
        {BYTES_INIT("__cxa_throw"), UPSET_BY_EXCEPTIONS},
    };
    unsigned upsets = 0;
    ARRAY_EACH (function, &module->functions) {
        Bytes name = (*function)->global.name;
        for (size_t i = 0; i < COUNT_OF(signs) && !ir_has_body(*function); i++)
            if (bytes_contains(name, signs[i].part))
                upsets |= signs[i].upset;
    }
    return upsets;
}

static uint64_t link_key(const IrGlobal *global)
{
    uint64_t key = hash_bytes(global->name);
    return ir_linkage_is_local(global->linkage) ? hash_mix(key, hash_bytes(global->module->source_filename)) : key;
}

/* The upper half of a debug key. */
static uint32_t name_key(Bytes name)
{
    return (uint32_t)hash_bytes(bytes_split(&name, '<'));
}

/* Line tables alone have no linkage names, so the line helps to tell overloads apart. */
static uint64_t debug_key(const MdNode *subprogram)
{
    if (!subprogram)
        return 0;
    uint64_t exact = hash_mix(hash_bytes(ir_subprogram_symbol(subprogram)), md_as_number(md_get(subprogram, KEY_LINE)));
    return (uint64_t)name_key(md_as_text(md_get(subprogram, KEY_NAME))) << 32 | (uint32_t)exact;
}

bool training_ran_inlined(const TrainingEvidence *evidence, Bytes name)
{
    uint32_t wanted = name_key(name);
    ARRAY_EACH (key, &evidence->inlined)
        if (*key >> 32 == wanted)
            return true;
    return false;
}

/* Types of different modules cannot be compared, but their kinds can. */
static uint64_t signature_of(const IrType *type)
{
    uint64_t signature = hash_mix(0, type->element->kind);
    for (uint32_t i = 0; i < type->member_count; i++)
        signature = hash_mix(signature, type->members[i]->kind + 1U);
    return signature;
}

static uint64_t imbalance_of(const InstrCounts *counts, Arena *arena)
{
    if (counts->is_balanced)
        return 0;
    const InstrPlan *plan = counts->plan;
    uint64_t *in = ARENA_ZEROED(arena, uint64_t, plan->node_count),
             *out = ARENA_ZEROED(arena, uint64_t, plan->node_count);
    for (uint32_t i = 0; i < plan->edge_count; i++) {
        const PlanEdge *edge = &plan->edges[i];
        uint64_t count = edge->is_removed ? 0 : counts->of_edge[i];
        in[edge->target] = saturating_add(in[edge->target], count);
        out[edge->source] = saturating_add(out[edge->source], count);
    }
    uint64_t largest = 0;
    for (BlockId block = 0; block < plan->outside; block++)
        largest = MAX(largest, MAX(in[block], out[block]) - MIN(in[block], out[block]));
    return largest;
}

static void check_site(TrainingEvidence *evidence, const Site *site, ValueKind kind, const ValueSite *values,
                       uint64_t runs)
{
    UnexplainedSite found = {kind, .runs = runs, .unrecorded = values->count < VALUES_KEPT_AT_A_SITE ? runs : 0};
    for (uint32_t i = 0; i < values->count; i++) {
        found.unrecorded = saturating_sub(found.unrecorded, values->values[i].count);
        if (kind == VALUE_CALL_TARGET && !values->values[i].value)
            found.unnamed = saturating_add(found.unnamed, values->values[i].count);
    }
    if (found.unrecorded <= saturating_mul_div(runs, TOLERATED_UNRECORDED_PERCENT, 100))
        found.unrecorded = 0;
    if (kind == VALUE_CALL_TARGET)
        evidence->indirect_calls = saturating_add(evidence->indirect_calls, runs);
    if (!found.unrecorded && !found.unnamed)
        return;
    found.line = ir_location(location_in_own_source(site->inst->location)).line;
    found.signature = signature_of(site->inst->subject);
    ARRAY_PUSH(NULL, &evidence->sites, found);
}

static void check_sites(TrainingEvidence *evidence, const InstrVerdict *verdict, ValueKind kind)
{
    const SiteList *sites = &verdict->function->sites.values[kind];
    for (size_t i = 0; i < sites->count && sites->count == verdict->record->site_count[kind]; i++)
        check_site(evidence, &sites->items[i], kind, record_sites(verdict->record, kind) + i,
                   verdict->counts->of_node[sites->items[i].block]);
}

typedef struct {
    TrainingEvidence *evidence;
    const InstrCounts *counts; /* may be NULL */
    IntMap callees;            /* positions in its list */
    IntMap seen;               /* the locations of inlined calls, and the subprograms of their callees */
    Arena *arena;
} BodyScan;

/* Whether the code went more than one way by `value`, or by a comparison of it. */
static bool decides_both_ways(const IrValue *value, const InstrCounts *counts, bool follows_comparisons)
{
    IR_EACH_USE (use, value) {
        const IrInst *user = use->user;
        if (!user)
            continue;
        if (follows_comparisons && ir_opcode(user) == OP_ICMP && decides_both_ways(&user->value, counts, false))
            return true;
        uint32_t taken = 0;
        if (user == user->block->last)
            GRAPH_EACH_EDGE (edge, &counts->plan->function->cfg->successors, block_id(user->block))
                taken += counts->of_cfg_edge[edge] > 0;
        if (taken > 1)
            return true;
    }
    return false;
}

static void note_call(BodyScan *scan, const IrInst *call, uint64_t count)
{
    const IrFunction *callee = ir_called_function(call);
    if (!callee || callee->intrinsic != INTRINSIC_NONE)
        return;
    scan->evidence->calls_setjmp |= ir_function_has_attr(callee, ATTR_RETURNS_TWICE);
    /* A child that calls exec or _exit writes no counts, and its branch stays at zero. */
    if (scan->counts && bytes_equal(callee->global.name, BYTES("fork")) &&
        decides_both_ways(&call->value, scan->counts, true))
        scan->evidence->counted_forks = saturating_add(scan->evidence->counted_forks, count);
    bool is_new;
    MapValue *position = int_map_put(scan->arena, &scan->callees, (uintptr_t)callee, &is_new);
    if (is_new) {
        position->number = scan->evidence->calls.count;
        ARRAY_PUSH(NULL, &scan->evidence->calls, (DirectCalls){link_key(&callee->global)});
    }
    DirectCalls *calls = &scan->evidence->calls.items[position->number];
    calls->count = saturating_add(calls->count, count);
}

static void note_inlined(BodyScan *scan, const MdNode *node)
{
    for (IrLocation location = ir_location(node);
         location.inlined_at && int_set_add(scan->arena, &scan->seen, (uintptr_t)location.inlined_at);
         location = ir_location(location.inlined_at)) {
        const MdNode *callee = ir_scope_subprogram(location.scope);
        if (int_set_add(scan->arena, &scan->seen, (uintptr_t)callee))
            ARRAY_PUSH(NULL, &scan->evidence->inlined, debug_key(callee));
    }
}

static void scan_body(TrainingEvidence *evidence, const InstrFunction *function, const InstrCounts *counts)
{
    BodyScan scan = {evidence, counts, .arena = function->arena};
    for (BlockId block = 0; block < function->cfg->block_count; block++) {
        uint64_t count = counts ? counts->of_node[block] : UNCOUNTED_CALLS;
        const MdNode *previous = NULL;
        if (!count)
            continue;
        IR_EACH_INST (inst, function->cfg->blocks[block]) {
            if (ir_is_call(inst))
                note_call(&scan, inst, count);
            if (counts && inst->location != previous && ir_opcode(inst) != OP_PHI)
                note_inlined(&scan, previous = inst->location);
        }
    }
}

static bool could_be_inlined_early(const IrFunction *function)
{
    size_t size = 0;
    IR_EACH_BLOCK (block, function)
        IR_EACH_INST (inst, block)
            size++;
    return !ir_function_has_attr(function, ATTR_NOINLINE) &&
           (size <= LARGEST_EARLY_INLINED || ir_function_has_attr(function, ATTR_ALWAYSINLINE));
}

void training_evidence_gather(TrainingEvidence *evidence, const InstrVerdict *verdict)
{
    const IrFunction *function = verdict->function->function;
    *evidence = (TrainingEvidence){
        link_key(&function->global), debug_key(md_attached(function->global.attachments, ATTACH_DBG)),
        signature_of(function->global.value_type), ir_linkage_is_local(function->global.linkage)};
    if (verdict->kind == VERDICT_NEVER_RAN) {
        evidence->may_vanish = !evidence->debug_key && could_be_inlined_early(function);
        return;
    }
    scan_body(evidence, verdict->function, verdict->counts);
    if (!verdict->counts)
        return;
    evidence->imbalance = imbalance_of(verdict->counts, verdict->function->arena);
    check_sites(evidence, verdict, VALUE_CALL_TARGET);
    check_sites(evidence, verdict, VALUE_MEMOP_SIZE);
}

void training_evidence_free(TrainingEvidence *evidence)
{
    free(evidence->sites.items);
    free(evidence->calls.items);
    free(evidence->inlined.items);
}
