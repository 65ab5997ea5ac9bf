/* The instructions that need no machine instruction of their own. */
#include "analysis/pointer.h"
#include "passes/inline/target.h"

enum { MOST_LANES = 4096 };

/* How an integer is held: in `count` registers of `bits` each. */
typedef struct {
    uint32_t count, bits;
} Registers;

static uint32_t power_of_two_ceiling(uint64_t number)
{
    return number <= 1 ? 1 : UINT32_C(1) << MIN(31, 64 - __builtin_clzll(number - 1));
}

static Registers int_registers(const Target *target, uint32_t width)
{
    uint32_t bits = MAX(power_of_two_ceiling(width), target->machine == MACHINE_X86 ? 8U : 32U);
    return bits <= target->word_bits ? (Registers){1, bits} : (Registers){bits / target->word_bits, target->word_bits};
}

static uint32_t pointer_width(const Target *target, const IrType *type)
{
    return ir_pointer_bits(target->layout, ir_type_scalar(type)->address_space);
}

static bool is_free_everywhere(const Target *target, IrOpcode opcode, const IrType *from, const IrType *to)
{
    uint32_t from_bits = ir_type_scalar_bits(ir_type_scalar(from)), to_bits = ir_type_scalar_bits(ir_type_scalar(to));
    switch (opcode) {
    case OP_INTTOPTR:
        return ir_is_native_width(target->layout, from_bits) && from_bits <= pointer_width(target, to);
    case OP_PTRTOINT:
        return ir_is_native_width(target->layout, to_bits) && to_bits >= pointer_width(target, from);
    case OP_PTRTOADDR:
        return ir_is_native_width(target->layout, to_bits);
    case OP_TRUNC:
        return (to->kind != TYPE_VECTOR || target->machine == MACHINE_NONE) && !to->is_scalable &&
               ir_is_native_width(target->layout, (uint32_t)MIN(ir_size_in_bits(target->layout, to), UINT32_MAX));
    default:
        return false;
    }
}

/* AArch64 extends an index as part of a shift or an address. */
static bool extension_folds_into_users(const Target *target, const IrInst *cast)
{
    IR_EACH_USE (use, &cast->value) {
        const IrInst *user = use->user;
        bool folds = ir_opcode(user) == OP_SHL && ir_operand(user, 1)->kind == VALUE_INT;
        if (ir_opcode(user) == OP_TRUNC)
            folds = user->value.type == ir_operand(cast, 0)->type;
        if (ir_opcode(user) == OP_GEP) {
            const IrType *element = user->subject;
            for (const IrUse *index = &user->operands[2]; element && index <= use; index++)
                element = ir_type_member(element, index->value->kind == VALUE_INT ? ir_int_value(index->value) : 0);
            int shift = element ? __builtin_ffsll((long long)ir_store_size(target->layout, element)) - 1 : 0;
            folds = shift >= 1 && shift <= 4;
        }
        if (!folds)
            return false;
    }
    return true;
}

static bool extension_is_free(const Target *target, const IrInst *cast, uint32_t from, uint32_t to)
{
    bool is_zero_filled = ir_opcode(cast) == OP_ZEXT;
    Registers source = int_registers(target, from), result = int_registers(target, to);
    if (is_zero_filled && source.bits == 32 && result.bits == 64)
        return true;
    if (target->machine == MACHINE_AARCH64 && extension_folds_into_users(target, cast))
        return true;
    bool loads_extended = from == 8 || from == 16 || from == 32 || (from == 1 && is_zero_filled);
    return ir_as_op(ir_operand(cast, 0), OP_LOAD) && loads_extended && result.count == 1 &&
           to == power_of_two_ceiling(to);
}

static bool address_spaces_coincide(const Target *target, const IrType *from, const IrType *to)
{
    enum { FIRST_SEGMENT_SPACE = 256 };
    if (target->machine == MACHINE_X86)
        return MAX(ir_type_scalar(from)->address_space, ir_type_scalar(to)->address_space) < FIRST_SEGMENT_SPACE;
    return target->machine == MACHINE_AARCH64 && pointer_width(target, from) == pointer_width(target, to);
}

bool target_cast_is_free(const Target *target, const IrInst *cast)
{
    const IrType *from = ir_operand(cast, 0)->type, *to = cast->value.type;
    IrOpcode opcode = ir_opcode(cast);
    if (is_free_everywhere(target, opcode, from, to))
        return true;
    if (opcode == OP_ADDRSPACECAST)
        return address_spaces_coincide(target, from, to);
    if (target->machine == MACHINE_NONE || from->kind != TYPE_INT || to->kind != TYPE_INT)
        return false;
    if (opcode != OP_TRUNC)
        return extension_is_free(target, cast, from->width, to->width);
    Registers source = int_registers(target, from->width), result = int_registers(target, to->width);
    return target->machine == MACHINE_X86 || source.bits > result.bits || source.count == result.count;
}

/* global or register + offset + scale * register */
typedef struct {
    const IrGlobal *global;
    int64_t offset, scale;
    const IrType *accessed;
} Address;

static bool x86_can_address(const Target *target, const Address *address)
{
    enum { LARGEST_SYMBOL_OFFSET = (16 << 20) - 1 };
    int64_t scale = address->scale;
    if (address->offset != (int32_t)address->offset)
        return false;
    if (address->global) {
        bool needs_load = target->word_bits == 64 && !ir_is_dso_local(address->global);
        if (needs_load || address->offset > LARGEST_SYMBOL_OFFSET ||
            (target->is_position_independent && (address->offset || scale > 1)))
            return false;
        if (scale == 3 || scale == 5 || scale == 9)
            return true;
    }
    return scale == 0 || scale == 1 || scale == 2 || scale == 4 || scale == 8;
}

static bool aarch64_can_address(const Target *target, const Address *address)
{
    if (address->global || (address->offset && address->scale))
        return false;
    uint64_t bits = ir_size_in_bits(target->layout, address->accessed);
    int64_t size = bits & (bits - 1) ? 0 : (int64_t)(bits / 8), offset = address->offset;
    if (address->scale)
        return address->scale == 1 || address->scale == size;
    return (offset >= -256 && offset < 256) || (size && offset > 0 && offset % size == 0 && offset / size < 4096);
}

/* What the GEP's only user reads or writes, or NULL. */
static const IrType *accessed_type(const IrInst *gep)
{
    const IrUse *use = ir_only_use(&gep->value);
    switch (use ? ir_opcode(use->user) : OP_NONE) {
    case OP_LOAD:
    case OP_ATOMICRMW:
        return use->user->value.type;
    case OP_STORE:
        return ir_operand(use->user, 0)->type;
    case OP_CMPXCHG:
        return ir_operand(use->user, 2)->type;
    default:
        return NULL;
    }
}

/* False if it takes more than one variable index. */
static bool decompose(IrLayout *layout, const IrInst *gep, IrValue *const *operands, Address *address)
{
    const IrType *type = gep->subject;
    uint64_t offset = 0;
    for (uint32_t i = 1; i < gep->operand_count; i++) {
        const IrValue *index = operands[i];
        if (index->type->kind == TYPE_VECTOR && ir_is_constant(index))
            index = ir_const_element(layout->module, index, 0);
        bool is_known = index && index->kind == VALUE_INT;
        uint64_t number = is_known ? (uint64_t)ir_int_signed(index) : 0;
        const IrType *outer = type;
        type = i == 1 ? type : ir_type_member(type, type->kind == TYPE_STRUCT ? number : 0);
        if (!type || ir_type_is_scalable(layout, type) || (!is_known && address->scale))
            return false;
        if (i > 1 && outer->kind == TYPE_STRUCT)
            offset += ir_field_offset(layout, outer, (uint32_t)number);
        else if (is_known)
            offset += number * ir_alloc_size(layout, type);
        else
            address->scale = (int64_t)ir_alloc_size(layout, type);
    }
    address->offset = (int64_t)offset;
    address->accessed = accessed_type(gep) ? accessed_type(gep) : type;
    return true;
}

bool target_gep_is_free(const Target *target, const IrInst *gep, IrValue *const *operands)
{
    Address address = {ir_as_global(ir_strip_pointer_casts(operands[0]))};
    if (!decompose(target->layout, gep, operands, &address))
        return false;
    if (target->machine == MACHINE_X86)
        return x86_can_address(target, &address);
    if (target->machine == MACHINE_AARCH64)
        return aarch64_can_address(target, &address);
    return !address.global && !address.offset && (address.scale == 0 || address.scale == 1);
}

static bool fits_one_register(const Target *target, const IrType *type)
{
    if (type->kind == TYPE_INT)
        return int_registers(target, type->width).bits == type->width;
    if (type->kind != TYPE_VECTOR)
        return type->kind == TYPE_FLOAT || type->kind == TYPE_DOUBLE || type->kind == TYPE_HALF ||
               type->kind == TYPE_X86_FP80 || (type->kind == TYPE_BFLOAT && target->machine == MACHINE_AARCH64);
    uint64_t bits = ir_size_in_bits(target->layout, type), least = target->machine == MACHINE_X86 ? 128 : 64;
    return bits >= least && bits <= target->vector_bits && !(bits & (bits - 1)) &&
           ir_type_scalar_bits(type->element) >= (ir_type_is_float(type->element) ? 32U : 8U);
}

bool target_float_is_expensive(const Target *target, const IrType *type)
{
    if (target->machine == MACHINE_NONE)
        return false;
    return (target->soft_float && ir_type_scalar(type)->kind != TYPE_INT) || !fits_one_register(target, type);
}

/* Whether the lane is the first of a register, where a scalar lives too. */
static bool is_scalar_lane(const Target *target, const IrType *vector, const IrValue *index)
{
    if (index->kind != VALUE_INT || !ir_type_is_float(vector->element) || !target->vector_bits)
        return false;
    return ir_int_value(index) * ir_type_scalar_bits(vector->element) % target->vector_bits == 0;
}

/* The lane where a mask of consecutive lanes starts, or -1. A mask that selects nothing starts at 0. */
static int64_t consecutive_from(const Target *target, const IrInst *shuffle)
{
    const IrValue *mask = ir_operand(shuffle, 2);
    int64_t lanes = (int64_t)ir_operand(shuffle, 0)->type->length, start = -1, source = -1;
    for (int64_t i = 0; i < (int64_t)mask->type->length; i++) {
        const IrValue *element = ir_const_element(target->layout->module, mask, (uint64_t)i);
        if (!element || element->kind != VALUE_INT)
            continue;
        int64_t lane = ir_int_signed(element);
        if (lane % lanes < i || (start >= 0 && (lane % lanes - i != start || lane / lanes != source)))
            return -1;
        start = lane % lanes - i;
        source = lane / lanes;
    }
    return MAX(start, 0);
}

/* Whole registers, one after the other. */
static bool joins_registers(const Target *target, const IrInst *shuffle)
{
    const IrType *source = ir_operand(shuffle, 0)->type;
    if (target->machine != MACHINE_X86 || !target->vector_bits || shuffle->value.type->length != 2 * source->length ||
        ir_size_in_bits(target->layout, source) % target->vector_bits)
        return false;
    for (uint64_t lane = 0; lane < 2 * source->length; lane++) {
        const IrValue *element = ir_const_element(target->layout->module, ir_operand(shuffle, 2), lane);
        if (!element || element->kind != VALUE_INT || ir_int_value(element) != lane)
            return false;
    }
    return true;
}

static bool shuffle_is_free(const Target *target, const IrInst *shuffle)
{
    const IrType *source = ir_operand(shuffle, 0)->type;
    if (source->is_scalable || shuffle->value.type->length > MOST_LANES)
        return false;
    int64_t start = consecutive_from(target, shuffle);
    bool is_narrower = shuffle->value.type->length < source->length;
    if (start < 0 || !is_narrower)
        return start == 0 || joins_registers(target, shuffle);
    uint64_t start_bit = (uint64_t)start * ir_size_in_bits(target->layout, source->element);
    if (target->machine != MACHINE_X86)
        return target->machine == MACHINE_AARCH64 && start == 0;
    return target->vector_bits && start_bit % target->vector_bits == 0;
}

bool target_vector_move_is_free(const Target *target, const IrInst *inst)
{
    const IrValue *vector = ir_operand(inst, 0);
    if (ir_opcode(inst) == OP_SHUFFLEVECTOR)
        return shuffle_is_free(target, inst);
    if (target->machine != MACHINE_X86 && target->machine != MACHINE_AARCH64)
        return false;
    if (ir_opcode(inst) == OP_EXTRACTELEMENT)
        return is_scalar_lane(target, vector->type, ir_operand(inst, 1));
    return is_scalar_lane(target, vector->type, ir_operand(inst, 2)) &&
           (target->machine == MACHINE_AARCH64 || ir_is_undef_or_poison(vector));
}
