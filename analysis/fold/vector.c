/* Vectors and aggregates. */
#include "analysis/fold/parts.h"

#include "support/memory.h"

/* Constants that would have to be spelled out with more elements are left unfolded. */
enum { MAX_ELEMENTS = 1 << 16 };

/* `scalar` itself, or in every lane. */
static IrValue *fold_spread(IrLayout *layout, const IrType *type, IrValue *scalar)
{
    return type->kind == TYPE_VECTOR ? ir_const_splat(layout->module, type, scalar) : scalar;
}

IrValue *fold_integer(IrLayout *layout, const IrType *type, int64_t value)
{
    return fold_spread(layout, type, ir_const_signed(layout->module, ir_type_scalar(type), value));
}

IrValue *fold_truth(IrLayout *layout, const IrType *compared, bool value)
{
    IrValue *truth = ir_const_bool(layout->module, value);
    return fold_spread(layout, ir_type_shaped_like(layout->module, truth->type, compared), truth);
}

IrValue *fold_nan(IrLayout *layout, const IrType *type)
{
    if (!real_supports(ir_type_scalar(type)))
        return NULL;
    Real nan = real_nan();
    return fold_spread(layout, type, real_constant(layout->module, ir_type_scalar(type), &nan));
}

IrValue *fold_splat(IrLayout *layout, const IrValue *value)
{
    if (value->type->kind != TYPE_VECTOR)
        return (IrValue *)value;
    if (value->kind == VALUE_ZERO)
        return ir_const_zero(layout->module, value->type->element);
    if (value->kind != VALUE_AGGREGATE && value->kind != VALUE_SPLAT)
        return NULL;
    const IrCompound *vector = (const IrCompound *)value;
    for (uint32_t i = 1; i < vector->count; i++)
        if (vector->elements[i] != vector->elements[0])
            return NULL;
    return vector->count ? vector->elements[0] : NULL;
}

static uint64_t element_count(const IrType *type)
{
    return type->kind == TYPE_STRUCT ? type->member_count : type->length;
}

typedef IrValue *ElementMaker(IrLayout *layout, const void *context, uint32_t index);

static IrValue *build_elements(IrLayout *layout, const IrType *type, ElementMaker *make, const void *context)
{
    if (type->is_scalable || element_count(type) > MAX_ELEMENTS)
        return NULL;
    uint32_t count = (uint32_t)element_count(type), made = 0;
    IrValue **elements = checked_calloc(count + 1, sizeof *elements);
    while (made < count && (elements[made] = make(layout, context, made)))
        made++;
    IrValue *result = made == count ? ir_const_aggregate(layout->module, type, elements, count) : NULL;
    free(elements);
    return result;
}

typedef struct {
    const IrType *type;
    IrValue *const *operands;
    uint32_t count;
    FoldLane *lane;
    const void *context;
} LaneJob;

#define EVERY_LANE UINT32_MAX

static IrValue *make_lane(IrLayout *layout, const void *context, uint32_t index)
{
    const LaneJob *job = context;
    IrValue *operands[FOLD_MAX_LANE_OPERANDS] = {0};
    for (uint32_t i = 0; i < job->count; i++) {
        IrValue *whole = job->operands[i];
        operands[i] = index == EVERY_LANE || whole->type->kind != TYPE_VECTOR
                          ? fold_splat(layout, whole)
                          : ir_const_element(layout->module, whole, index);
        if (!operands[i])
            return NULL;
    }
    return job->lane(layout, job->context, job->type->element, operands);
}

IrValue *fold_lanes(IrLayout *layout, const IrType *type, IrValue *const *operands, uint32_t count, FoldLane *lane,
                    const void *context)
{
    if (type->kind != TYPE_VECTOR)
        return lane(layout, context, type, operands);
    LaneJob job = {type, operands, count, lane, context};
    IrValue *scalar = make_lane(layout, &job, EVERY_LANE);
    return scalar ? fold_spread(layout, type, scalar) : build_elements(layout, type, make_lane, &job);
}

typedef struct {
    IrValue *whole, *element;
    uint64_t index;
} Replacement;

static IrValue *make_replaced(IrLayout *layout, const void *context, uint32_t index)
{
    const Replacement *job = context;
    return index == job->index ? job->element : ir_const_element(layout->module, job->whole, index);
}

static IrValue *insert_member(IrLayout *layout, IrValue *whole, IrValue *member, const uint32_t *path, uint32_t depth)
{
    if (!depth)
        return member;
    IrValue *inner = depth <= IR_MAX_NESTING ? ir_const_element(layout->module, whole, *path) : NULL;
    Replacement job = {whole, inner ? insert_member(layout, inner, member, path + 1, depth - 1) : NULL, *path};
    return job.element ? build_elements(layout, whole->type, make_replaced, &job) : NULL;
}

static IrValue *make_shuffled(IrLayout *layout, const void *context, uint32_t index)
{
    IrValue *const *operands = context;
    const IrType *source = operands[0]->type;
    const IrValue *choice = ir_const_element(layout->module, operands[2], index);
    if (!choice || choice->kind != VALUE_INT)
        return choice && ir_is_undef_or_poison(choice) ? ir_const_poison(layout->module, source->element) : NULL;
    uint64_t lane = ir_int_value(choice);
    return lane < source->length ? ir_const_element(layout->module, operands[0], lane)
                                 : ir_const_element(layout->module, operands[1], lane - source->length);
}

static IrValue *fold_lane_access(IrLayout *layout, const IrInst *shape, IrValue *const *operands)
{
    const IrValue *index = operands[shape->operand_count - 1];
    const IrType *vector = operands[0]->type;
    if (ir_is_undef_or_poison(index))
        return ir_const_poison(layout->module, shape->value.type);
    if (index->kind != VALUE_INT || index->type->width > 64)
        return NULL;
    if (ir_int_value(index) >= vector->length)
        return vector->is_scalable ? NULL : ir_const_poison(layout->module, shape->value.type);
    if (ir_opcode(shape) == OP_EXTRACTELEMENT)
        return ir_const_element(layout->module, operands[0], ir_int_value(index));
    Replacement job = {operands[0], operands[1], ir_int_value(index)};
    return build_elements(layout, vector, make_replaced, &job);
}

IrValue *fold_element_operation(IrLayout *layout, const IrInst *shape, IrValue *const *operands)
{
    switch (ir_opcode(shape)) {
    case OP_EXTRACTVALUE: {
        IrValue *member = operands[0];
        for (uint32_t i = 0; member && i < shape->indices.count; i++)
            member = ir_const_element(layout->module, member, shape->indices.items[i]);
        return member;
    }
    case OP_INSERTVALUE:
        return insert_member(layout, operands[0], operands[1], shape->indices.items, shape->indices.count);
    case OP_SHUFFLEVECTOR:
        return build_elements(layout, shape->value.type, make_shuffled, operands);
    default:
        return fold_lane_access(layout, shape, operands);
    }
}
