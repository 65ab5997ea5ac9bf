#include "analysis/pointer.h"

#include "ir/call.h"

/* Unreachable code and aliases may form cycles. */
enum { MAX_STRIP_STEPS = 1024, MAX_OBJECT_STEPS = 10 };

static int64_t wrap_offset(const IrLayout *layout, const IrType *pointer, uint64_t offset)
{
    uint32_t bits = ir_index_bits(layout, ir_type_scalar(pointer)->address_space);
    uint32_t unused = bits < 64 ? 64 - bits : 0;
    return (int64_t)(offset << unused) >> unused;
}

bool pointer_gep_offset(IrLayout *layout, const IrInst *gep, IrValue *const *operands, int64_t *offset)
{
    uint64_t sum = (uint64_t)*offset;
    const IrType *type = gep->subject;
    for (uint32_t i = 1; i < gep->operand_count; i++) {
        const IrValue *index = operands ? operands[i] : ir_operand(gep, i);
        if (index->kind != VALUE_INT)
            return false;
        if (i > 1 && type->kind == TYPE_STRUCT) {
            sum += ir_field_offset(layout, type, (uint32_t)ir_int_value(index));
            type = type->members[ir_int_value(index)];
            continue;
        }
        if (i > 1)
            type = type->element;
        if (ir_is_zero(index))
            continue;
        if (ir_type_is_scalable(layout, type))
            return false;
        sum += (uint64_t)ir_int_signed(index) * ir_alloc_size(layout, type);
    }
    *offset = wrap_offset(layout, gep->value.type, sum);
    return true;
}

static IrValue *returned_parameter(const IrInst *call)
{
    for (uint32_t i = 0; i < call->call->argument_count; i++)
        if (ir_call_argument_attr(call, i, ATTR_RETURNED))
            return ir_operand(call, i);
    return NULL;
}

IrValue *pointer_returned_argument(const IrInst *call)
{
    if (!ir_intrinsic_is(ir_called_intrinsic(call), RETURNS_POINTER))
        return returned_parameter(call);
    return call->call->argument_count ? ir_operand(call, 0) : NULL;
}

/* What a cast or an alias stands for, or NULL. */
static IrValue *same_address(const IrValue *pointer)
{
    if (pointer->opcode == OP_BITCAST || pointer->opcode == OP_ADDRSPACECAST) {
        IrValue *source = ir_operand((const IrInst *)pointer, 0);
        return ir_type_scalar(source->type)->kind == TYPE_POINTER ? source : NULL;
    }
    const IrGlobal *alias = pointer->kind == VALUE_ALIAS ? ir_as_global(pointer) : NULL;
    return alias && !ir_linkage_is_interposable(alias->linkage) ? alias->initializer : NULL;
}

static const IrInst *as_call(const IrValue *value)
{
    return value->kind == VALUE_INST && ir_is_call(ir_as_inst(value)) ? ir_as_inst(value) : NULL;
}

IrValue *pointer_strip_offsets(IrLayout *layout, const IrValue *pointer, bool inbounds_only, int64_t *offset)
{
    for (uint32_t step = 0; step < MAX_STRIP_STEPS; step++) {
        const IrInst *gep = ir_as_op(pointer, OP_GEP);
        IrValue *next;
        if (gep) {
            bool passes = (!inbounds_only || gep->flags & IR_INBOUNDS) && pointer_gep_offset(layout, gep, NULL, offset);
            next = passes ? ir_operand(gep, 0) : NULL;
        } else {
            next = as_call(pointer) ? returned_parameter(as_call(pointer)) : same_address(pointer);
        }
        if (!next)
            break;
        pointer = next;
    }
    return (IrValue *)pointer;
}

IrValue *pointer_underlying_object(const IrValue *pointer)
{
    for (uint32_t step = 0; step < MAX_OBJECT_STEPS; step++) {
        const IrInst *inst = (const IrInst *)pointer;
        IrValue *next;
        if (pointer->opcode == OP_GEP || (pointer->opcode == OP_PHI && inst->operand_count == 1))
            next = ir_operand(inst, 0);
        else
            next = as_call(pointer) ? pointer_returned_argument(inst) : same_address(pointer);
        if (!next || next->type->kind != TYPE_POINTER)
            break;
        pointer = next;
    }
    return (IrValue *)pointer;
}

IrValue *pointer_definitive_initializer(const IrGlobal *global)
{
    if (global->value.kind != VALUE_VARIABLE || global->externally_initialized ||
        ir_linkage_is_interposable(global->linkage))
        return NULL;
    if (!ir_is_dso_local(global) && md_as_number(ir_module_flag(global->module, BYTES("SemanticInterposition"))))
        return NULL;
    return global->initializer;
}

/* allocsize(size) or allocsize(size, count) names the arguments that give the size. */
static bool allocation_size(const IrInst *call, uint64_t *size)
{
    const IrFunction *callee = ir_called_function(call);
    const Attr *attr = attr_find(call->call->attrs.function, ATTR_ALLOCSIZE);
    if (!attr && callee)
        attr = attr_find(callee->attrs.function, ATTR_ALLOCSIZE);
    if (!attr)
        return false;
    *size = 1;
    uint32_t indices[] = {(uint32_t)(attr->number >> ATTR_PAIR_SHIFT), (uint32_t)attr->number};
    for (size_t i = 0; i < COUNT_OF(indices) && (i == 0 || indices[i] != UINT32_MAX); i++) {
        if (indices[i] >= call->call->argument_count)
            return false;
        const IrValue *factor = ir_operand(call, indices[i]);
        if (factor->kind != VALUE_INT || factor->type->width > 64 ||
            __builtin_mul_overflow(*size, ir_int_value(factor), size))
            return false;
    }
    return true;
}

static const AttrSet *argument_attrs(const IrValue *argument)
{
    return attr_list_parameter(&ir_as_argument(argument)->function->attrs, argument->id);
}

bool pointer_object_size(IrLayout *layout, const IrValue *object, bool at_least, uint64_t *size)
{
    const IrType *type = NULL;
    if (object->opcode == OP_ALLOCA)
        return ir_alloca_size(layout, ir_as_inst(object), size);
    if (as_call(object))
        return allocation_size(as_call(object), size);
    if (object->kind == VALUE_VARIABLE) {
        const IrGlobal *global = ir_as_global(object);
        if (at_least ? global->linkage != LINKAGE_EXTERN_WEAK
                     : global->initializer && !ir_linkage_is_interposable(global->linkage))
            type = global->value_type;
    } else if (object->kind == VALUE_ARGUMENT) {
        static const AttrKind in_memory[] = {ATTR_BYVAL, ATTR_BYREF, ATTR_PREALLOCATED, ATTR_INALLOCA, ATTR_SRET};
        for (size_t i = 0; i < COUNT_OF(in_memory) && !type; i++)
            if (attr_has(argument_attrs(object), in_memory[i]))
                type = attr_find(argument_attrs(object), in_memory[i])->type;
    }
    if (!type || !ir_type_is_sized(layout, type) || ir_type_is_scalable(layout, type))
        return false;
    *size = ir_alloc_size(layout, type);
    return true;
}

typedef struct {
    bool wants_least, null_is_unknown;
    uint32_t steps_left;
} SizeQuery;

/* The bytes from `pointer` plus `offset` to the end of its object. */
static bool remaining_size(IrLayout *layout, SizeQuery *query, const IrValue *pointer, int64_t offset, uint64_t *size)
{
    const IrValue *base = pointer_strip_offsets(layout, pointer, false, &offset);
    if (base->opcode == OP_SELECT || base->opcode == OP_PHI) {
        const IrInst *choice = (const IrInst *)base;
        *size = query->wants_least ? UINT64_MAX : 0;
        for (uint32_t i = base->opcode == OP_SELECT; i < choice->operand_count; i++) {
            uint64_t one;
            if (!query->steps_left)
                return false;
            query->steps_left--;
            if (!remaining_size(layout, query, ir_operand(choice, i), offset, &one))
                return false;
            *size = query->wants_least ? MIN(*size, one) : MAX(*size, one);
        }
        return true;
    }
    uint64_t whole = 0;
    bool is_empty = ir_is_undef_or_poison(base) ||
                    (base->kind == VALUE_ZERO && !query->null_is_unknown && !base->type->address_space);
    if (!is_empty && !pointer_object_size(layout, base, query->wants_least, &whole))
        return false;
    *size = offset < 0 || (uint64_t)offset > whole ? 0 : whole - (uint64_t)offset;
    return true;
}

IrValue *pointer_lower_objectsize(IrLayout *layout, const IrInst *call)
{
    const IrType *type = call->value.type;
    if (type->kind != TYPE_INT || call->call->argument_count < 3)
        return ir_const_poison(layout->module, type);
    SizeQuery query = {!ir_is_zero(ir_operand(call, 1)), !ir_is_zero(ir_operand(call, 2)), 100};
    uint64_t size;
    if (remaining_size(layout, &query, ir_operand(call, 0), 0, &size) && (type->width >= 64 || !(size >> type->width)))
        return ir_const_int(layout->module, type, size);
    return ir_const_signed(layout->module, type, query.wants_least ? 0 : -1);
}

static uint64_t variable_alignment(IrLayout *layout, const IrGlobal *global)
{
    const IrType *type = global->value_type;
    if (global->alignment)
        return ir_alignment_bytes(global->alignment);
    if (!global->initializer || (global->linkage != LINKAGE_EXTERNAL && !ir_linkage_is_local(global->linkage)))
        return ir_abi_alignment(layout, type);
    uint64_t preferred = ir_preferred_alignment(layout, type);
    return ir_size_in_bits(layout, type) > 128 ? MAX(preferred, 16) : preferred;
}

static uint64_t stated_alignment(IrLayout *layout, const IrValue *pointer)
{
    const IrInst *inst = (const IrInst *)pointer;
    const Attr *attr = NULL;
    if (pointer->kind == VALUE_VARIABLE)
        return variable_alignment(layout, ir_as_global(pointer));
    if (pointer->kind == VALUE_FUNCTION) {
        uint64_t own = ir_alignment_bytes(ir_as_global(pointer)->alignment);
        return MAX(layout->function_pointer_alignment, layout->function_pointers_follow_functions ? own : 0);
    }
    if (pointer->opcode == OP_ALLOCA)
        return inst->alignment ? ir_alignment_bytes(inst->alignment) : ir_preferred_alignment(layout, inst->subject);
    if (pointer->opcode == OP_LOAD)
        return md_as_number(md_at(md_attached(inst->attachments, ATTACH_ALIGN), 0));
    if (as_call(pointer))
        attr = ir_call_result_attr(inst, ATTR_ALIGN);
    if (pointer->kind == VALUE_ARGUMENT) {
        attr = attr_find(argument_attrs(pointer), ATTR_ALIGN);
        const Attr *returned = attr ? NULL : attr_find(argument_attrs(pointer), ATTR_SRET);
        if (returned && returned->type)
            return ir_abi_alignment(layout, returned->type);
    }
    return attr ? attr->number : 0;
}

uint64_t pointer_alignment(IrLayout *layout, const IrValue *pointer)
{
    uint64_t alignment = stated_alignment(layout, pointer);
    return alignment ? alignment : 1;
}
