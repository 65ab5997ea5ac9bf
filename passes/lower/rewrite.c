/* The code that stands for each probe. */
#include "passes/lower/state.h"

#include "analysis/weights.h"
#include "ir/call.h"
#include "passes/transform/surgery.h"

/* LLVM's weight for the likely side of a branch, against 1. */
enum { LIKELY_WEIGHT = (1 << 20) - 1 };

/* The work on one function. */
typedef struct {
    const Lowering *lowering;
    IrModule *module;
    const BodyVisit *visit;
    IrInst *counter_bias;
    CounterUpdates updates;
} Rewriter;

static IrValue *load(const Rewriter *r, IrBuilder *builder, uint32_t width, IrValue *address, Bytes name)
{
    return &ir_build_load(builder, visit_layout(r->visit), ir_type_int(r->module, width), address, name)->value;
}

static IrInst *store(const Rewriter *r, IrBuilder *builder, IrValue *value, IrValue *address)
{
    return ir_build_store(builder, visit_layout(r->visit), value, address);
}

static IrValue *with_constant(const Rewriter *r, IrBuilder *builder, IrOpcode opcode, IrValue *left, uint64_t right)
{
    return ir_build_binary(builder, opcode, left, ir_const_int(r->module, left->type, right));
}

static IrValue *cast(IrBuilder *builder, IrOpcode opcode, IrValue *value, const IrType *type)
{
    return &ir_build(builder, opcode, type, &value, 1, BYTES(""))->value;
}

/* A new block that goes on to `tail`, just before it. Returns its branch. */
static IrInst *add_arm(IrBlock *tail, MdNode *location)
{
    IrBlock *arm = ir_block_create(tail->function, BYTES(""));
    ir_block_place(arm, tail);
    return ir_build_br(&(IrBuilder){ir_at_end(arm), location}, tail);
}

/* Puts an `if` before `next`, with an `else` if that is asked for. Returns the branch that ends the first arm.
 * `weights` may be NULL. */
static IrInst *branch_before(IrInst *next, IrValue *condition, const uint32_t *weights, IrInst **otherwise)
{
    IrBlock *tail = surgery_split_evenly(next, BYTES(""));
    IrInst *jump = tail->previous->last, *then = add_arm(tail, next->location);
    if (otherwise)
        *otherwise = add_arm(tail, next->location);
    IrBuilder builder = ir_builder_before(jump);
    IrInst *branch = ir_build_cond_br(&builder, condition, then->block, otherwise ? (*otherwise)->block : tail);
    ir_erase(jump);
    if (weights)
        branch_weights_set(branch, weights, 2);
    return then;
}

static void move_before(IrInst *inst, IrInst *place)
{
    ir_detach(inst);
    ir_insert(inst, ir_before(place));
}

static IrValue *compare(const Rewriter *r, IrInst *before, IrPredicate predicate, IrValue *value, uint64_t limit)
{
    IrBuilder builder = ir_builder_before(before);
    return &ir_build_icmp(&builder, predicate, value, ir_const_int(r->module, value->type, limit), BYTES(""))->value;
}

/* Makes the probe run only during a burst. A burst of 1 needs no test of its own: it is when the clock starts over. */
static void sample(const Rewriter *r, IrInst *probe)
{
    uint32_t period = r->lowering->options->sampling_period, burst = r->lowering->options->sampling_burst;
    IrGlobal *clock = r->lowering->sampling_clock;
    IrBuilder builder = ir_builder_before(probe);
    IrValue *now = load(r, &builder, clock->value_type->width, &clock->value, BYTES(""));
    IrInst *in_burst = NULL;
    if (burst > 1)
        in_burst = branch_before(probe, compare(r, probe, ICMP_ULE, now, burst - 1),
                                 (uint32_t[]){burst, period - burst}, NULL);
    builder = ir_builder_before(probe);
    IrValue *next = with_constant(r, &builder, OP_ADD, now, 1);
    IrInst *tick = store(r, &builder, next, &clock->value), *in_period;
    if (in_burst)
        move_before(probe, in_burst);
    if (period == UINT64_C(1) << clock->value_type->width)
        return;
    IrInst *at_end =
        branch_before(tick, compare(r, tick, ICMP_UGE, next, period), (uint32_t[]){1, period - 1}, &in_period);
    if (!in_burst)
        move_before(probe, at_end);
    builder = ir_builder_before(at_end);
    store(r, &builder, ir_const_zero(r->module, clock->value_type), &clock->value);
    move_before(tick, in_period);
}

static IrInst *load_bias(const Rewriter *r, IrGlobal *bias, Bytes name)
{
    IrFunction *function = r->visit->function;
    IrBuilder builder = ir_builder_before(function->first->first);
    IrInst *value = ir_as_inst(load(r, &builder, 64, &bias->value, name));
    if (r->module->release.bias_is_invariant)
        ir_attach(function, value, ATTACH_INVARIANT_LOAD, md_tuple(r->module, NULL, 0));
    return value;
}

static IrValue *counter_address(Rewriter *r, const Probe *probe, IrBuilder *builder)
{
    IrValue *address = ir_const_element_address(probe->globals->counters, (uint32_t)probe_number(probe, PROBE_COUNTER));
    if (!r->lowering->relocates)
        return address;
    if (!r->counter_bias)
        r->counter_bias = load_bias(r, r->lowering->counter_bias,
                                    r->module->release.bias_is_invariant ? BYTES("profc_bias") : BYTES(""));
    IrValue *bias = &r->counter_bias->value, *number = ir_const_cast(r->module, OP_PTRTOINT, address, bias->type);
    return cast(builder, OP_INTTOPTR, ir_build_binary(builder, OP_ADD, number, bias), address->type);
}

static void increment(Rewriter *r, const Probe *probe, IrBuilder *builder)
{
    const LowerOptions *options = r->lowering->options;
    IrValue *address = counter_address(r, probe, builder);
    IrValue *amount = probe->kind == PROBE_STEP ? ir_operand(probe->call, PROBE_AMOUNT) : lower_int(r->lowering, 64, 1);
    if (options->atomic || (options->atomic_first && probe_number(probe, PROBE_COUNTER) == 0)) {
        ir_build_atomic(builder, RMW_ADD, address, amount, ORDER_MONOTONIC);
        return;
    }
    IrValue *old = load(r, builder, 64, address, BYTES("pgocount"));
    CounterUpdate update = {ir_as_inst(old), store(r, builder, ir_build_binary(builder, OP_ADD, old, amount), address)};
    if (options->promotion.enabled)
        ARRAY_PUSH(r->visit->arena, &r->updates, update);
}

static void cover(Rewriter *r, const Probe *probe, IrBuilder *builder)
{
    IrValue *address = counter_address(r, probe, builder), *zero = lower_int(r->lowering, 8, 0);
    if (r->lowering->options->store_coverage_once) {
        IrValue *old = load(r, builder, 8, address, BYTES("pgocount"));
        IrInst *is_new = ir_build_icmp(builder, ICMP_NE, old, zero, BYTES("pgocount.ifnonzero"));
        *builder = ir_builder_before(branch_before(probe->call->next, &is_new->value, NULL, NULL));
    }
    store(r, builder, zero, address);
}

/* The sites of all kinds share one array, in the order of the kinds. */
static void profile_value(const Rewriter *r, const Probe *probe, IrBuilder *builder)
{
    uint64_t index = probe_number(probe, PROBE_SITE);
    for (uint64_t kind = 0; kind < probe_number(probe, PROBE_VALUE_KIND); kind++)
        index += probe->globals->site_count[kind];
    IrValue *arguments[] = {ir_operand(probe->call, PROBE_SEEN_VALUE),
                            runtime_address(r->lowering, probe->globals->data), lower_int(r->lowering, 32, index)};
    const IrBundle *bundle = ir_call_bundle(probe->call, BYTES("funclet"));
    IrValue *pad = bundle && bundle->count ? ir_operand(probe->call, bundle->first) : NULL;
    IrInst *call = ir_build_call(builder, r->lowering->helpers[helper_for_values(probe)], arguments,
                                 COUNT_OF(arguments), &(IrBundleSpec){BYTES("funclet"), &pad, 1}, pad != NULL);
    if (r->lowering->site_index_attrs)
        attr_list_set_parameter(&r->visit->function->arena, &call->call->attrs, 2, r->lowering->site_index_attrs);
}

static IrValue *byte_address(const Rewriter *r, IrBuilder *builder, IrValue *base, IrValue *offset, Bytes name)
{
    IrInst *address = ir_build(builder, OP_GEP, base->type, (IrValue *[]){base, offset}, 2, name);
    address->subject = ir_type_int(r->module, 8);
    return &address->value;
}

/* Sets the bit that stands for the way in which a decision's conditions came out. */
static void set_bit(const Rewriter *r, const Probe *probe, IrBuilder *builder)
{
    IrValue *bitmap = runtime_address(r->lowering, probe->globals->bitmap);
    if (r->lowering->relocates)
        bitmap = byte_address(r, builder, bitmap, &load_bias(r, r->lowering->bitmap_bias, BYTES("profbm_bias"))->value,
                              BYTES("profbm_addr"));
    IrValue *offset = load(r, builder, 32, ir_operand(probe->call, PROBE_BIT_OFFSET_ADDRESS), BYTES("mcdc.temp"));
    IrValue *bit = ir_build_binary(builder, OP_ADD, offset, ir_operand(probe->call, PROBE_FIRST_BIT));
    IrValue *address = byte_address(r, builder, bitmap, with_constant(r, builder, OP_LSHR, bit, 3), BYTES(""));
    ir_as_inst(address)->flags = IR_INBOUNDS | IR_NUSW;
    IrValue *one = lower_int(r->lowering, 8, 1);
    IrValue *mask = ir_build_binary(builder, OP_SHL, one,
                                    cast(builder, OP_TRUNC, with_constant(r, builder, OP_AND, bit, 7), one->type));
    IrValue *old = load(r, builder, 8, address, BYTES("mcdc.bits"));
    if (!r->lowering->options->atomic) {
        store(r, builder, ir_build_binary(builder, OP_OR, old, mask), address);
        return;
    }
    IrInst *is_new = ir_build_icmp(builder, ICMP_NE, ir_build_binary(builder, OP_AND, old, mask), mask, BYTES(""));
    *builder = ir_builder_before(branch_before(probe->call, &is_new->value, (uint32_t[]){1, LIKELY_WEIGHT}, NULL));
    ir_build_atomic(builder, RMW_OR, address, mask, ORDER_MONOTONIC);
}

static void rewrite(Rewriter *r, const Probe *probe)
{
    if (r->lowering->options->sampled)
        sample(r, probe->call);
    IrBuilder builder = ir_builder_before(probe->call);
    if (probe->kind == PROBE_INCREMENT || probe->kind == PROBE_STEP)
        increment(r, probe, &builder);
    else if (probe->kind == PROBE_COVER)
        cover(r, probe, &builder);
    else if (probe->kind == PROBE_TIMESTAMP)
        ir_build_call(&builder, r->lowering->helpers[HELPER_TIMESTAMP],
                      (IrValue *[]){counter_address(r, probe, &builder)}, 1, NULL, 0);
    else if (probe->kind == PROBE_VALUE)
        profile_value(r, probe, &builder);
    else if (probe->kind == PROBE_BITMAP_UPDATE)
        set_bit(r, probe, &builder);
    ir_erase(probe->call);
}

void rewrite_probes(Lowering *lowering, const BodyVisit *visit)
{
    Rewriter r = {lowering, lowering->module, visit};
    ARRAY_EACH (probe, &lowering->probes[visit->index])
        rewrite(&r, probe);
    if (r.updates.count)
        promote_counters(lowering, visit, &r.updates);
}
