/* Comparisons of pointers, by the objects that they point into. */
#include "analysis/simplify/rules.h"

#include "analysis/pointer.h"

static bool is_byval(const IrValue *value)
{
    return value->kind == VALUE_ARGUMENT &&
           attr_has(attr_list_parameter(&ir_as_argument(value)->function->attrs, value->id), ATTR_BYVAL);
}

static bool is_in_frame(const IrValue *value)
{
    return value->opcode == OP_ALLOCA || is_byval(value);
}

static bool is_fresh_allocation(const IrValue *value)
{
    const IrInst *inst = ir_as_inst(value);
    return inst && ir_is_call(inst) && ir_call_result_attr(inst, ATTR_NOALIAS);
}

/* No allocator hands out its memory while the function runs. */
static bool is_outside_heap(const IrValue *value)
{
    const IrGlobal *global = ir_as_global(value);
    if (global)
        return !global->thread_local_mode &&
               (ir_linkage_is_local(global->linkage) || global->visibility != VISIBILITY_DEFAULT ||
                global->unnamed_addr == UNNAMED_ADDR_GLOBAL);
    return value->opcode == OP_ALLOCA ? ir_alloca_is_static(ir_as_inst(value)) : is_byval(value);
}

/* Whether each object that the pointer may come from passes the test. */
static bool all_objects(const IrValue *pointer, bool (*test)(const IrValue *))
{
    const IrValue *found[32] = {pointer_underlying_object(pointer)};
    uint32_t count = 1;
    for (uint32_t next = 0; next < count; next++) {
        const IrInst *choice = (const IrInst *)found[next];
        if (found[next]->opcode != OP_PHI && found[next]->opcode != OP_SELECT) {
            if (!test(found[next]))
                return false;
            continue;
        }
        for (uint32_t i = ir_opcode(choice) == OP_SELECT; i < choice->operand_count; i++) {
            if (count == COUNT_OF(found))
                return false;
            uint32_t at = 0;
            found[count] = pointer_underlying_object(ir_operand(choice, i));
            while (found[at] != found[count])
                at++;
            count += at == count;
        }
    }
    return true;
}

/* Two objects never overlap, but one may start just past the end of the other. */
static bool lie_apart(Simplifier s, const IrValue *a, const IrValue *b, int64_t distance)
{
    uint64_t a_size, b_size;
    bool separate =
        (is_in_frame(a) && (is_in_frame(b) || b->kind == VALUE_VARIABLE)) || (a->kind == VALUE_VARIABLE && is_byval(b));
    if (!separate || !pointer_object_size(s.layout, a, true, &a_size) ||
        !pointer_object_size(s.layout, b, true, &b_size) || !a_size || !b_size)
        return false;
    return distance >= 0 ? (uint64_t)distance < a_size : -(uint64_t)distance < b_size;
}

IrValue *rule_compare_pointers(Simplifier s, IrPredicate predicate, IrValue *left, IrValue *right)
{
    if (predicate_is_signed(predicate))
        return NULL;
    bool is_equality = predicate_is_equality(predicate);
    int64_t from = 0, to = 0;
    const IrValue *a = pointer_strip_offsets(s.layout, left, !is_equality, &from);
    const IrValue *b = pointer_strip_offsets(s.layout, right, !is_equality, &to);
    if (a == b)
        return fold_truth(s.layout, left->type, predicate_accepts(predicate, (from > to) - (from < to)));
    bool differ = is_equality && (lie_apart(s, a, b, (int64_t)((uint64_t)from - (uint64_t)to)) ||
                                  (all_objects(a, is_fresh_allocation) && all_objects(b, is_outside_heap)) ||
                                  (all_objects(b, is_fresh_allocation) && all_objects(a, is_outside_heap)));
    return differ ? fold_truth(s.layout, left->type, predicate == ICMP_NE) : NULL;
}
