#include "lto/summary/edges.h"

#include "analysis/block_freq.h"
#include "analysis/weights.h"
#include "ir/constant.h"
#include "ir/edit.h"
#include "ir/effects.h"
#include "lto/summary/globals.h"
#include "passes/value_profile.h"

enum { PROFILED_TARGETS = 3, PROFILED_VTABLES = 6 };

/* How a definition mentions a global. One that is only loaded or only stored keeps just that bit. */
enum { MENTION_LOAD = 1, MENTION_STORE = 2, MENTION_OTHER = MENTION_LOAD | MENTION_STORE };

/* A walk through operands enters each instruction and constant once. */
typedef struct {
    bool *insts; /* by id */
    IntMap constants;
} Visited;

typedef struct {
    EdgeContext *context;
    Definition *definition;
    Arena *scratch;
    Visited visited;
    ARRAY(const IrValue *) pending;
    U32Array mentioned;
    IntMap mentions; /* by value */
    ARRAY(SummaryEdge) calls;
    IntMap call_positions; /* by value */
    ARRAY(const IrInst *) loads, stores;
    bool takes_block_address;
} EdgeFinder;

static uint32_t value_of_guid(EdgeContext *context, uint64_t guid)
{
    bool added;
    MapValue *value = int_map_put(NULL, &context->values_by_guid, guid, &added);
    if (added) {
        value->number = context->module->values.count;
        ARRAY_PUSH(context->arena, &context->module->values, (SummaryValue){.guid = guid, .plain_guid = guid});
    }
    return (uint32_t)value->number;
}

static void mention(EdgeFinder *f, uint32_t value, unsigned how)
{
    bool added;
    int_map_put(f->scratch, &f->mentions, value, &added)->number |= how;
    if (added)
        ARRAY_PUSH(f->scratch, &f->mentioned, value);
}

/* An ifunc has no summary, so a local one could not be promoted. */
static bool is_local_ifunc(const IrValue *value)
{
    return value->kind == VALUE_IFUNC && ir_linkage_is_local(ir_as_global(value)->linkage);
}

static void meet(EdgeFinder *f, const IrValue *value, unsigned how)
{
    bool is_new = false;
    if (is_local_ifunc(value)) {
        f->definition->not_eligible = true;
    } else if (ir_as_global(value)) {
        mention(f, value->id, how);
    } else if (value->kind == VALUE_BLOCK_ADDRESS) {
        f->takes_block_address = true;
    } else if (value->kind == VALUE_INST) {
        is_new = !f->visited.insts[value->id];
        f->visited.insts[value->id] = true;
    } else if (ir_is_constant(value) && ir_const_part_count(value)) {
        is_new = int_set_add(f->scratch, &f->visited.constants, (uintptr_t)value);
    }
    if (is_new)
        ARRAY_PUSH(f->scratch, &f->pending, value);
}

/* As in LLVM, the walk passes through instructions too, and so a global whose value flows into a store counts as
 * stored to. */
static void walk(EdgeFinder *f, const IrValue *start, unsigned how)
{
    meet(f, start, how);
    while (f->pending.count) {
        const IrValue *user = ARRAY_POP(&f->pending);
        const IrInst *inst = ir_as_inst(user);
        uint32_t count = inst ? inst->operand_count : ir_const_part_count(user);
        count -= inst && ir_is_call(inst) && ir_as_global(ir_callee(inst));
        for (uint32_t i = 0; i < count; i++)
            meet(f, inst ? ir_operand(inst, i) : ir_const_part(user, i), how);
    }
}

static SummaryEdge *add_call(EdgeFinder *f, uint32_t value, CallHotness hotness)
{
    bool added;
    MapValue *position = int_map_put(f->scratch, &f->call_positions, value, &added);
    if (added) {
        position->number = f->calls.count;
        ARRAY_PUSH(f->scratch, &f->calls, (SummaryEdge){.target = value % SUMMARY_MAX_VALUES});
    }
    SummaryEdge *call = &f->calls.items[position->number];
    if (hotness > call->hotness)
        call->hotness = hotness;
    return call;
}

static CallHotness hotness_of(const EdgeFinder *f, ProfileCount count)
{
    const Thresholds *thresholds = &f->context->hotness.thresholds;
    if (!count.known)
        return CALL_UNKNOWN;
    if (count_is_hot(thresholds, count.value))
        return CALL_HOT;
    return count_is_cold(thresholds, count.value) ? CALL_COLD : CALL_NONE;
}

static void add_likely_targets(EdgeFinder *f, const IrInst *call)
{
    const MdNode *listed = ir_attached(call, ATTACH_CALLEES);
    for (uint32_t i = 0; i < md_count(listed); i++) {
        MdField callee = md_at(listed, i);
        if (callee.kind == MD_VALUE && callee.value->kind == VALUE_FUNCTION)
            add_call(f, callee.value->id, CALL_UNKNOWN);
    }
    ValueProfile targets = value_profile_get(call, VALUE_CALL_TARGET, PROFILED_TARGETS, false, f->scratch);
    for (uint32_t i = 0; i < targets.count; i++)
        add_call(f, value_of_guid(f->context, targets.values[i].value),
                 hotness_of(f, (ProfileCount){true, targets.values[i].count}));
}

/* A test that is only assumed is a hint for devirtualization. */
static bool is_checked_type_test(const IrInst *call)
{
    IrIntrinsic intrinsic = ir_called_intrinsic(call);
    if (intrinsic == INTRINSIC_TYPE_TEST)
        IR_EACH_USE (use, &call->value)
            if (ir_called_intrinsic(use->user) != INTRINSIC_ASSUME)
                return true;
    return intrinsic == INTRINSIC_TYPE_CHECKED_LOAD;
}

static void examine_call(EdgeFinder *f, const IrInst *call, ProfileCount block_count)
{
    const IrValue *callee = ir_strip_pointer_casts(ir_callee(call));
    const IrGlobal *global = ir_as_global(callee), *base = global ? global_base_object(global) : NULL;
    if (base && base->value.kind == VALUE_FUNCTION) {
        f->context->found_type_test |= is_checked_type_test(call);
        if (ir_opcode(call) == OP_CALL && bytes_starts_with(base->name, BYTES("llvm.")))
            return;
        SummaryEdge *edge =
            add_call(f, callee->id, hotness_of(f, hotness_call_count(&f->context->hotness, call, block_count)));
        if (f->context->module->release.summary_marks_tail_calls && (call->flags & (IR_TAIL | IR_MUSTTAIL)))
            edge->is_tail_call = true;
        return;
    }
    f->definition->flags |= FUNCTION_HAS_UNKNOWN_CALL;
    if (callee->kind == VALUE_ASM)
        f->definition->not_eligible |= f->context->assembly_may_name_locals;
    else if (ir_is_constant(callee))
        f->definition->not_eligible |= is_local_ifunc(callee);
    else
        add_likely_targets(f, call);
}

static void add_profiled_vtables(EdgeFinder *f, const IrInst *inst, unsigned how)
{
    ValueProfile vtables = value_profile_get(inst, VALUE_VTABLE, PROFILED_VTABLES, false, f->scratch);
    for (uint32_t i = 0; i < vtables.count; i++)
        mention(f, value_of_guid(f->context, vtables.values[i].value), how);
}

/* Plain loads and stores wait until all else is known. */
static void examine_inst(EdgeFinder *f, const IrInst *inst, ProfileCount block_count)
{
    bool is_plain = !(inst->flags & IR_VOLATILE);
    if (is_plain && ir_opcode(inst) == OP_LOAD) {
        f->visited.insts[inst->value.id] = true;
        ARRAY_PUSH(f->scratch, &f->loads, inst);
    } else if (is_plain && ir_opcode(inst) == OP_STORE) {
        f->visited.insts[inst->value.id] = true;
        ARRAY_PUSH(f->scratch, &f->stores, inst);
        walk(f, ir_operand(inst, 0), MENTION_OTHER);
    } else {
        walk(f, &inst->value, MENTION_OTHER);
        if (ir_is_call(inst))
            examine_call(f, inst, block_count);
        else if (ir_may_throw(inst))
            f->definition->flags |= FUNCTION_MAY_THROW;
    }
}

static void examine_body(EdgeFinder *f, IrFunction *function)
{
    uint64_t entry_count = 0;
    bool counted = !hotness_is_sampled(&f->context->hotness) && entry_count_get(function, &entry_count);
    const uint64_t *freqs = counted ? flow_analyse(function, f->scratch).freqs->of_block : NULL;
    IR_EACH_BLOCK (block, function) {
        ProfileCount count = {counted,
                              counted ? block_count_from_freq(entry_count, freqs[0], freqs[block->value.id]) : 0};
        f->definition->not_eligible |= ir_block_address(block) != NULL;
        IR_EACH_INST (inst, block) {
            if (ir_is_debug_or_probe(inst))
                continue;
            f->definition->inst_count++;
            examine_inst(f, inst, count);
        }
    }
}

static void examine_accesses(EdgeFinder *f, const IrFunction *function)
{
    ARRAY_EACH (load, &f->loads) {
        f->visited.insts[(*load)->value.id] = false;
        walk(f, &(*load)->value, MENTION_LOAD);
        add_profiled_vtables(f, *load, MENTION_LOAD);
    }
    f->visited = (Visited){.insts = ARENA_ZEROED(f->scratch, bool, function->value_limit)};
    ARRAY_EACH (store, &f->stores)
        walk(f, &(*store)->value, MENTION_STORE);
}

static void keep_edges(const EdgeFinder *f)
{
    Definition *definition = f->definition;
    SummaryEdge *edges = ARENA_ARRAY(f->context->arena, SummaryEdge, f->mentioned.count + f->calls.count);
    static const unsigned groups[] = {MENTION_OTHER, MENTION_LOAD, MENTION_STORE};
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        ARRAY_EACH (value, &f->mentioned) {
            if (int_map_find(&f->mentions, *value)->number != groups[i])
                continue;
            edges[definition->ref_count++] = (SummaryEdge){.target = *value % SUMMARY_MAX_VALUES};
            definition->read_only_refs += groups[i] == MENTION_LOAD;
            definition->write_only_refs += groups[i] == MENTION_STORE;
        }
    }
    ARRAY_EACH (call, &f->calls)
        edges[definition->ref_count + definition->call_count++] = *call;
    definition->edges = edges;
}

void edges_of_function(EdgeContext *context, Definition *definition, IrFunction *function, Arena *scratch)
{
    ArenaMark mark = arena_mark(scratch);
    EdgeFinder f = {.context = context, .definition = definition, .scratch = scratch};
    f.visited.insts = ARENA_ZEROED(scratch, bool, function->value_limit);
    const IrValue *const header[] = {function->personality, function->prefix, function->prologue};
    for (size_t i = 0; i < COUNT_OF(header); i++)
        if (header[i])
            walk(&f, header[i], MENTION_OTHER);
    examine_body(&f, function);
    examine_accesses(&f, function);
    /* A sample profile lists what was inlined when it was taken, so that the same can be inlined again. */
    U64Array wanted = entry_count_imports(function, scratch);
    ARRAY_EACH (guid, &wanted)
        add_call(&f, value_of_guid(context, *guid), CALL_CRITICAL);
    uint64_t entry_count;
    if (context->module->release.call_hotness_needs_entry_count && !entry_count_get(function, &entry_count))
        ARRAY_EACH (call, &f.calls)
            call->hotness = CALL_UNKNOWN;
    keep_edges(&f);
    arena_rewind(scratch, mark);
}

void edges_of_variable(EdgeContext *context, Definition *definition, const IrGlobal *variable, Arena *scratch)
{
    ArenaMark mark = arena_mark(scratch);
    EdgeFinder f = {.context = context, .definition = definition, .scratch = scratch};
    walk(&f, variable->initializer, MENTION_OTHER);
    definition->not_eligible |= f.takes_block_address;
    keep_edges(&f);
    arena_rewind(scratch, mark);
}
