#include "passes/transform/promote_call.h"

#include "analysis/fold.h"
#include "analysis/pointer.h"
#include "ir/build.h"
#include "ir/clone.h"
#include "ir/effects.h"
#include "passes/transform/surgery.h"
#include "passes/transform/value_attrs.h"

static bool is_bitcastable(IrLayout *layout, const IrType *from, const IrType *to)
{
    if (from->kind == TYPE_VECTOR && to->kind == TYPE_VECTOR && from->length == to->length &&
        from->is_scalable == to->is_scalable) {
        from = from->element;
        to = to->element;
    }
    if (from->kind == TYPE_POINTER && to->kind == TYPE_POINTER)
        return from->address_space == to->address_space;
    return ir_type_scalar_bits(ir_type_scalar(from)) && ir_type_scalar_bits(ir_type_scalar(to)) &&
           from->is_scalable == to->is_scalable && ir_size_in_bits(layout, from) == ir_size_in_bits(layout, to);
}

/* A cast that changes no bit leads from one type to the other. */
static bool is_convertible(IrLayout *layout, const IrType *from, const IrType *to)
{
    const IrType *pointer = from->kind == TYPE_POINTER ? from : to, *other = pointer == from ? to : from;
    if (pointer->kind == TYPE_POINTER && other->kind == TYPE_INT)
        return other->width == ir_pointer_bits(layout, pointer->address_space) && !ir_is_non_integral(layout, pointer);
    return from == to || is_bitcastable(layout, from, to);
}

static const char *argument_obstacle(IrLayout *layout, const IrInst *call, const IrFunction *callee, uint32_t index)
{
    const AttrSet *passed = attr_list_parameter(&call->call->attrs, index);
    const AttrSet *declared = attr_list_parameter(&callee->attrs, index);
    if (index >= callee->argument_count)
        return attr_has(passed, ATTR_SRET) ? "SRet arg to vararg function" : NULL;
    if (attr_has(passed, ATTR_BYVAL) != attr_has(declared, ATTR_BYVAL))
        return "byval mismatch";
    if (attr_has(passed, ATTR_INALLOCA) != attr_has(declared, ATTR_INALLOCA))
        return "inalloca mismatch";
    const IrType *actual = ir_operand(call, index)->type, *formal = callee->arguments[index].value.type;
    if (!is_convertible(layout, actual, formal))
        return "Argument type mismatch";
    if (call->flags & IR_MUSTTAIL && !ir_types_compatible(actual, formal))
        return "Musttail call Argument type mismatch";
    return NULL;
}

const char *promote_call_obstacle(IrLayout *layout, const IrInst *call, const IrFunction *callee)
{
    const IrType *type = callee->global.value_type;
    uint32_t count = call->call->argument_count;
    if (!is_convertible(layout, type->element, call->value.type))
        return "Return type mismatch";
    if (count < type->member_count || (count > type->member_count && !type->is_vararg))
        return "The number of arguments mismatch";
    for (uint32_t i = 0; i < count; i++) {
        const char *obstacle = argument_obstacle(layout, call, callee, i);
        if (obstacle)
            return obstacle;
    }
    return NULL;
}

static IrInst *build_conversion(IrBuilder *builder, IrValue *value, const IrType *type)
{
    IrOpcode opcode = value->type->kind == TYPE_POINTER && type->kind == TYPE_INT   ? OP_PTRTOINT
                      : value->type->kind == TYPE_INT && type->kind == TYPE_POINTER ? OP_INTTOPTR
                                                                                    : OP_BITCAST;
    return ir_build(builder, opcode, type, &value, 1, BYTES(""));
}

static void convert_argument(IrInst *call, const IrFunction *callee, uint32_t index)
{
    IrFunction *function = call->block->function;
    IrModule *module = function->global.module;
    const IrType *formal = callee->arguments[index].value.type;
    IrBuilder builder = {ir_before(call), NULL};
    ir_set_operand(call, index, &build_conversion(&builder, ir_operand(call, index), formal)->value);

    const AttrSet *attrs = value_attrs_fit(module, attr_list_parameter(&call->call->attrs, index), formal);
    static const AttrKind typed[] = {ATTR_BYVAL, ATTR_INALLOCA};
    for (size_t i = 0; i < COUNT_OF(typed); i++) {
        const Attr *declared = attr_find(attr_list_parameter(&callee->attrs, index), typed[i]);
        if (declared)
            attrs = attr_add(module, attrs, *declared);
    }
    attr_list_set_parameter(&function->arena, &call->call->attrs, index, attrs);
}

/* A block of its own on an invoke's normal edge. */
static IrBlock *split_normal_edge(IrInst *invoke)
{
    IrBlock *from = invoke->block, *to = ir_successor(invoke, 0);
    Arena *arena = &from->function->arena;
    Bytes name = arena_printf(arena, "%.*s.%.*s_crit_edge", BYTES_ARG(from->name), BYTES_ARG(to->name));
    IrBlock *between = ir_block_create(from->function, name);
    ir_block_place(between, from->next);
    IrBuilder builder = {ir_at_end(between), invoke->location};
    ir_build_br(&builder, to);
    ir_set_successor(invoke, 0, between);
    ir_phis_move_edge(to, from, between);
    return between;
}

static void convert_result(IrInst *call, const IrType *returned)
{
    const IrType *expected = call->value.type;
    IrBuilder builder = {ir_opcode(call) == OP_INVOKE ? ir_ahead_of(split_normal_edge(call)->first) : ir_after(call),
                         NULL};
    IrModule *module = call->block->function->global.module;
    IrInst *cast = build_conversion(&builder, ir_const_poison(module, returned), expected);
    ir_replace_uses(&call->value, &cast->value);
    call->value.type = returned;
    ir_set_operand(cast, 0, &call->value);
    call->call->attrs.result = value_attrs_fit(module, call->call->attrs.result, returned);
}

static void make_direct(IrInst *call, IrFunction *callee)
{
    IrFunction *function = call->block->function;
    const IrType *type = callee->global.value_type;
    ir_set_operand(call, call->operand_count - 1, &callee->global.value);
    ir_attach(function, call, ATTACH_PROF, NULL);
    ir_attach(function, call, ATTACH_CALLEES, NULL);
    call->subject = type;
    for (uint32_t i = 0; i < type->member_count; i++)
        if (ir_operand(call, i)->type != type->members[i])
            convert_argument(call, callee, i);
    if (call->value.type != type->element)
        convert_result(call, type->element);
    ir_touch(call);
}

static IrInst *copy_before(const IrInst *original, IrInst *before)
{
    Arena scratch = {0};
    IrCloner cloner = {.into = before->block->function, .scratch = &scratch};
    IrInst *copy = ir_clone_inst(&cloner, original, NULL);
    ir_clone_operands(&cloner, original, copy);
    ir_clone_finish(&cloner);
    arena_free(&scratch);
    ir_insert(copy, ir_before(before));
    return copy;
}

/* An arm that goes on to `rest`, and stands before it. */
static IrBlock *create_arm(IrBlock *rest, Bytes name, MdNode *location)
{
    IrBlock *arm = ir_block_create(rest->function, name);
    ir_block_place(arm, rest);
    IrBuilder builder = {ir_at_end(arm), location};
    ir_build_br(&builder, rest);
    return arm;
}

/* Replaces the branch that ends `head`. */
static void branch_on(IrBlock *head, IrInst *test, IrBlock *if_true, IrBlock *if_false, MdNode *weights)
{
    IrInst *old = head->last;
    IrBuilder builder = ir_builder_before(old);
    ir_attach(head->function, ir_build_cond_br(&builder, &test->value, if_true, if_false), ATTACH_PROF, weights);
    ir_erase(old);
}

/* A musttail call must be followed by its return, so the direct arm gets a copy of that too. */
static IrInst *version_tail_call(IrInst *call, IrInst *test, MdNode *weights)
{
    IrBlock *head = call->block, *rest = surgery_split(call, BYTES(""));
    IrBlock *direct = create_arm(rest, BYTES("if.true.direct_targ"), call->location);
    branch_on(head, test, direct, rest, weights);
    IrInst *placeholder = direct->last, *copy = copy_before(call, placeholder), *latest = copy;
    for (IrInst *inst = call->next; inst; inst = inst->next) {
        IrInst *follower = copy_before(inst, placeholder);
        if (inst->operand_count && ir_operand(inst, 0) == &inst->previous->value)
            ir_set_operand(follower, 0, &latest->value);
        latest = follower;
    }
    ir_erase(placeholder);
    return copy;
}

/* Both invokes now end their arms, and meet in `merge` on their way to the normal target. */
static void join_invokes(IrInst *original, IrInst *copy, IrBlock *merge)
{
    ir_erase(copy->block->last);
    ir_erase(original->block->last);
    IrBuilder builder = {ir_at_end(merge), original->location};
    ir_build_br(&builder, ir_successor(original, 0));
    IR_EACH_PHI (phi, ir_successor(original, 1)) {
        uint32_t index = ir_phi_find(phi, merge);
        if (index == IR_NO_NUMBER)
            continue;
        ir_phi_set_block(phi, index, copy->block);
        ir_phi_add(merge->function, phi, ir_operand(phi, index), original->block);
    }
    ir_set_successor(original, 0, merge);
    ir_set_successor(copy, 0, merge);
}

/* Only instructions go over to the phi: debug info keeps mentioning the original call, as in LLVM. */
static void merge_results(IrInst *original, IrInst *copy, IrBlock *merge)
{
    IrBuilder builder = {ir_ahead_of(merge->first), merge->first->location};
    IrInst *phi = ir_build(&builder, OP_PHI, original->value.type, NULL, 0, BYTES(""));
    for (IrUse *use = ir_skip_debug_uses(original->value.uses), *next; use; use = next) {
        next = ir_skip_debug_uses(use->next);
        ir_set_use(use, &phi->value);
    }
    ir_phi_add(merge->function, phi, &original->value, original->block);
    ir_phi_add(merge->function, phi, &copy->value, copy->block);
}

static IrInst *version_call(IrInst *call, IrInst *test, MdNode *weights)
{
    IrBlock *merge = surgery_split_evenly(call, BYTES("")), *head = merge->previous;
    IrBlock *direct = create_arm(merge, BYTES("if.true.direct_targ"), call->location);
    IrBlock *indirect = create_arm(merge, BYTES("if.false.orig_indirect"), call->location);
    ir_set_name(head->function, &merge->value, BYTES("if.end.icp"));
    branch_on(head, test, direct, indirect, weights);
    ir_splice(call, call->next, ir_before(indirect->last));
    IrInst *copy = copy_before(call, direct->last);
    if (ir_opcode(call) == OP_INVOKE)
        join_invokes(call, copy, merge);
    if (ir_has_uses(&call->value))
        merge_results(call, copy, merge);
    return copy;
}

IrInst *promote_call_guarded(IrInst *call, IrFunction *callee, MdNode *weights)
{
    IrValue *called = ir_callee(call);
    IrOpcode cast =
        called->type->address_space == callee->global.value.type->address_space ? OP_BITCAST : OP_ADDRSPACECAST;
    IrValue *target = ir_const_cast(callee->global.module, cast, &callee->global.value, called->type);
    IrBuilder builder = ir_builder_before(call);
    IrInst *test = ir_build_icmp(&builder, ICMP_EQ, called, target, BYTES(""));
    IrInst *copy =
        call->flags & IR_MUSTTAIL ? version_tail_call(call, test, weights) : version_call(call, test, weights);
    make_direct(copy, callee);
    return copy;
}

/* Whether two accesses of these sizes cannot overlap, by their bases and offsets alone. */
static bool are_apart(IrLayout *layout, const IrInst *load, const IrInst *store)
{
    int64_t from = 0, to = 0;
    const IrValue *read = pointer_strip_offsets(layout, ir_operand(load, 0), true, &from);
    const IrValue *written = pointer_strip_offsets(layout, ir_operand(store, 1), true, &to);
    if (read != written)
        return !to && (written->opcode == OP_ALLOCA || written->kind == VALUE_VARIABLE);
    return from <= to ? (uint64_t)to - (uint64_t)from >= ir_store_size(layout, load->value.type)
                      : (uint64_t)from - (uint64_t)to >= ir_store_size(layout, ir_operand(store, 0)->type);
}

/* What the block stored, before `load`, where that reads. */
static IrValue *stored_before(IrLayout *layout, const IrInst *load)
{
    const IrValue *address = ir_strip_pointer_casts(ir_operand(load, 0));
    for (const IrInst *inst = load->previous; inst; inst = inst->previous) {
        bool is_store = ir_opcode(inst) == OP_STORE;
        if (is_store && ir_strip_pointer_casts(ir_operand(inst, 1)) == address)
            return ir_operand(inst, 0);
        if (ir_opcode(inst) == OP_LOAD && ir_strip_pointer_casts(ir_operand(inst, 0)) == address)
            return NULL;
        if (is_store ? !are_apart(layout, load, inst)
                     : ir_may_write(inst) && ir_called_intrinsic(inst) != INTRINSIC_PSEUDOPROBE)
            return NULL;
    }
    return NULL;
}

bool promote_call_by_vtable(IrLayout *layout, IrInst *call)
{
    int64_t slot = 0, in_object = 0;
    const IrInst *entry = ir_as_op(ir_callee(call), OP_LOAD);
    const IrInst *vtable =
        entry ? ir_as_op(pointer_strip_offsets(layout, ir_operand(entry, 0), false, &slot), OP_LOAD) : NULL;
    if (!vtable || !ir_is_unordered(vtable) ||
        pointer_strip_offsets(layout, ir_operand(vtable, 0), false, &in_object)->opcode != OP_ALLOCA || in_object)
        return false;
    const IrValue *stored = stored_before(layout, vtable);
    if (!stored || stored->type->kind != TYPE_POINTER)
        return false;
    IrValue *table = pointer_strip_offsets(layout, stored, false, &slot);
    IrValue *target =
        table->kind == VALUE_VARIABLE ? fold_load_at(layout, ir_as_global(table), slot, entry->value.type) : NULL;
    IrFunction *callee = target ? ir_as_function(ir_strip_pointer_casts(target)) : NULL;
    if (!callee || promote_call_obstacle(layout, call, callee))
        return false;
    make_direct(call, callee);
    return true;
}
