#include "carry/condition.h"

#include "analysis/pointer.h"
#include "ir/call.h"
#include "ir/constant.h"

enum { OUTLINE_DEPTH = 2, DETAIL_DEPTH = 4, LONGEST_CHAIN = 8, STRING_PREFIX = 64 };

/* Opcodes are renumbered as LLVM gains new ones, so shapes hash letters instead. */
static char operation_letter(const IrInst *inst)
{
    static const char letters[OP_COUNT] = {
        [OP_ADD] = '+',  [OP_SUB] = '-',  [OP_MUL] = '*',  [OP_UDIV] = '/', [OP_SDIV] = '/', [OP_UREM] = '%',
        [OP_SREM] = '%', [OP_SHL] = '<',  [OP_LSHR] = '>', [OP_ASHR] = '>', [OP_AND] = '&',  [OP_OR] = '|',
        [OP_XOR] = '^',  [OP_FADD] = 'a', [OP_FSUB] = 's', [OP_FMUL] = 'm', [OP_FDIV] = 'd', [OP_FREM] = 'r',
    };
    return inst->flags & IR_DISJOINT ? '+' : letters[ir_opcode(inst)];
}

static Print print_of_type(const IrType *type)
{
    return type->kind == TYPE_INT ? type->width : type->kind == TYPE_POINTER ? 'p' : ir_type_is_float(type) ? 'f' : 'v';
}

static Print print_of_number(uint64_t number)
{
    return print_mix(print_mix('#', (uint32_t)number), (uint32_t)(number >> 32));
}

static const IrValue *without_casts(const IrValue *value)
{
    for (int step = 0; step < LONGEST_CHAIN; step++) {
        if (!ir_opcode_is_cast((IrOpcode)value->opcode) && value->opcode != OP_FREEZE)
            break;
        value = ir_operand((const IrInst *)value, 0);
    }
    return value;
}

/* Leaves the base in `address`, and an index that is not constant in `index`. */
static int64_t strip_offsets(const Hasher *hasher, const IrValue **address, const IrValue **index)
{
    int64_t offset = 0;
    *address = without_casts(*address);
    for (int step = 0; step < LONGEST_CHAIN && (*address)->opcode == OP_GEP; step++) {
        const IrInst *gep = (const IrInst *)*address;
        if (!hasher || !pointer_gep_offset(hasher->layout, gep, NULL, &offset))
            for (uint32_t i = 1; i < gep->operand_count; i++)
                *index = ir_is_constant(ir_operand(gep, i)) ? *index : ir_operand(gep, i);
        *address = without_casts(ir_operand(gep, 0));
    }
    return offset;
}

Print print_of_constant(const IrValue *value)
{
    if (value->kind == VALUE_INT || value->kind == VALUE_FLOAT || value->kind == VALUE_ZERO)
        return print_of_number(value->kind == VALUE_ZERO    ? 0
                               : value->kind == VALUE_FLOAT ? ir_int_value(value)
                                                            : (uint64_t)ir_int_signed(value));
    if (!ir_is_constant(value))
        return 0;
    const IrValue *index = NULL;
    strip_offsets(NULL, &value, &index);
    const IrGlobal *global = ir_as_global(value);
    if (!global || !global->is_constant || !global->initializer || global->initializer->kind != VALUE_STRING)
        return 0;
    return print_of_text(bytes_first(((const IrString *)global->initializer)->bytes, STRING_PREFIX));
}

Print print_of_field(const Hasher *hasher, const IrValue *address)
{
    const IrValue *index = NULL;
    return print_of_number((uint64_t)strip_offsets(hasher, &address, &index));
}

static Print print_of_value(const Hasher *hasher, const IrValue *value, int depth, bool in_detail);

static Print print_of_address(const Hasher *hasher, const IrValue *address, int depth, bool in_detail)
{
    const IrValue *index = NULL;
    int64_t offset = strip_offsets(hasher, &address, &index);
    Print print = print_mix('@', index ? print_of_value(hasher, index, depth - 1, in_detail) : 0);
    if (!in_detail)
        return print;
    return print_mix(print_mix(print, (uint32_t)offset), print_of_value(hasher, address, depth, in_detail));
}

static Print print_of_inst(const Hasher *hasher, const IrInst *inst, int depth, bool in_detail)
{
    IrOpcode opcode = ir_opcode(inst);
    if (opcode == OP_LOAD) {
        Print print = print_mix('l', print_of_type(inst->value.type));
        return in_detail ? print_mix(print, print_of_address(hasher, ir_operand(inst, 0), depth - 1, true)) : print;
    }
    if (opcode == OP_GEP)
        return print_of_address(hasher, &inst->value, depth - 1, in_detail);
    if (ir_is_call(inst)) {
        const IrGlobal *callee = ir_as_global(without_casts(ir_callee(inst)));
        return print_mix('c', callee ? hasher->keys[callee->value.id].stem : 0);
    }
    if (opcode == OP_EXTRACTVALUE)
        return print_mix(print_of_value(hasher, ir_operand(inst, 0), depth, in_detail), inst->indices.items[0]);
    char letter = operation_letter(inst);
    if (!letter)
        return !in_detail ? '?' : opcode == OP_PHI ? 'h' : opcode == OP_ALLOCA ? 't' : opcode == OP_SELECT ? 'e' : '?';
    Print left = print_of_value(hasher, ir_operand(inst, 0), depth - 1, in_detail);
    Print right = print_of_value(hasher, ir_operand(inst, 1), depth - 1, in_detail);
    return print_mix(print_mix((Print)letter, strchr("+*&|^am", letter) ? MIN(left, right) : left), left + right);
}

/* In outline, what inlining could replace is all alike. */
static Print print_of_value(const Hasher *hasher, const IrValue *value, int depth, bool in_detail)
{
    value = without_casts(value);
    Print constant = print_of_constant(value);
    if (constant)
        return constant;
    if (ir_as_global(value))
        return print_mix('g', hasher->keys[value->id].stem);
    if (value->kind == VALUE_ARGUMENT && in_detail)
        return print_mix('i', value->id);
    if (value->opcode == OP_NONE || depth <= 0)
        return '?';
    /* Only unreachable code can extract from itself. */
    return print_of_inst(hasher, (const IrInst *)value, depth - (value->opcode == OP_EXTRACTVALUE), in_detail);
}

/* `right` is NULL if it is a constant, which `constant` then stands for. */
static Test test_of(const Hasher *hasher, char relation, Print constant, const IrValue *left, const IrValue *right)
{
    Print views[2];
    bool is_vague = false;
    for (int in_detail = 0; in_detail < 2; in_detail++) {
        int depth = in_detail ? DETAIL_DEPTH : OUTLINE_DEPTH;
        Print a = print_of_value(hasher, left, depth, in_detail);
        Print b = right ? print_of_value(hasher, right, depth, in_detail) : 0;
        views[in_detail] = print_mix(print_mix((Print)relation, relation == '=' ? MIN(a, b) : a), a + b);
        is_vague = right ? relation == '<' && a == b : a == 'h' || a == '?';
    }
    uint8_t detail = print_to_byte(views[1]);
    Print comparison = print_mix(print_mix((Print)relation, constant), print_of_type(without_casts(left)->type));
    return (Test){print_to_byte(comparison), print_to_byte(views[0]), is_vague ? VAGUE_DETAIL : MAX(detail, 1)};
}

Test test_of_value(const Hasher *hasher, const IrValue *value)
{
    return test_of(hasher, 'w', 0, value, NULL);
}

/* Every comparison is `==` or `<`, perhaps of swapped operands, perhaps negated. Signs and NaNs do not count. */
typedef struct {
    char relation;
    bool is_swapped, is_negated;
} NormalForm;

static NormalForm normal_form(IrPredicate predicate)
{
    switch (predicate) {
    case ICMP_EQ:
    case FCMP_OEQ:
    case FCMP_UEQ:
        return (NormalForm){'='};
    case ICMP_NE:
    case FCMP_ONE:
    case FCMP_UNE:
        return (NormalForm){'=', .is_negated = true};
    case ICMP_ULT:
    case ICMP_SLT:
    case FCMP_OLT:
    case FCMP_ULT:
        return (NormalForm){'<'};
    case ICMP_UGE:
    case ICMP_SGE:
    case FCMP_OGE:
    case FCMP_UGE:
        return (NormalForm){'<', .is_negated = true};
    case ICMP_UGT:
    case ICMP_SGT:
    case FCMP_OGT:
    case FCMP_UGT:
        return (NormalForm){'<', .is_swapped = true};
    case ICMP_ULE:
    case ICMP_SLE:
    case FCMP_OLE:
    case FCMP_ULE:
        return (NormalForm){'<', true, true};
    default:
        return (NormalForm){'n', .is_negated = predicate == FCMP_ORD};
    }
}

static Test test_of_comparison(const Hasher *hasher, const IrInst *compare, bool *is_negated)
{
    NormalForm form = normal_form((IrPredicate)compare->predicate);
    const IrValue *left = ir_operand(compare, 0), *right = ir_operand(compare, 1);
    *is_negated ^= form.is_negated;
    if (right->kind == VALUE_INT && form.is_swapped) { /* c < x is !(x < c + 1) */
        *is_negated ^= true;
        return test_of(hasher, '<', print_of_number((uint64_t)ir_int_signed(right) + 1), left, NULL);
    }
    if (print_of_constant(right))
        return test_of(hasher, form.is_swapped ? '>' : form.relation, print_of_constant(right), left, NULL);
    return form.is_swapped ? test_of(hasher, '<', 0, right, left) : test_of(hasher, form.relation, 0, left, right);
}

uint16_t print_of_operand(const Hasher *hasher, const IrValue *value)
{
    Print print = print_of_value(hasher, value, DETAIL_DEPTH, true);
    return print == 'h' || print == '?' ? 0 : (uint16_t)(print_mix(print, 0) >> 16 | 1);
}

/* `x == c`, or `x + k < c` without signs. */
static ValueRange range_of(const Hasher *hasher, const IrInst *compare)
{
    const IrValue *left = ir_operand(compare, 0), *right = ir_operand(compare, 1);
    IrPredicate predicate = (IrPredicate)compare->predicate;
    if (right->kind != VALUE_INT)
        return (ValueRange){0};
    if (predicate == ICMP_EQ || predicate == ICMP_NE)
        return (ValueRange){(int32_t)ir_int_signed(right), print_of_operand(hasher, left), 1};
    uint64_t count = ir_int_value(right) + (predicate == ICMP_UGT);
    if ((predicate != ICMP_ULT && predicate != ICMP_UGT) || !count || count > UINT8_MAX)
        return (ValueRange){0};
    const IrInst *add = ir_as_op(left, OP_ADD);
    if (!add || ir_operand(add, 1)->kind != VALUE_INT)
        return (ValueRange){0, print_of_operand(hasher, left), (uint8_t)count};
    return (ValueRange){(int32_t)-(uint64_t)ir_int_signed(ir_operand(add, 1)),
                        print_of_operand(hasher, ir_operand(add, 0)), (uint8_t)count};
}

/* The later operand of `a && b` or `a || b`, in any of their spellings; NULL for anything else. */
static const IrValue *last_operand(const IrInst *inst, bool *is_and)
{
    IrOpcode opcode = ir_opcode(inst);
    if (opcode == OP_AND || opcode == OP_OR) {
        const IrValue *a = ir_operand(inst, 0), *b = ir_operand(inst, 1);
        *is_and = opcode == OP_AND;
        return ir_as_inst(a) && (!ir_as_inst(b) || a->id > b->id) ? a : b;
    }
    for (uint32_t arm = 1; opcode == OP_SELECT && arm <= 2; arm++) {
        if (ir_operand(inst, arm)->kind == VALUE_INT) {
            *is_and = ir_is_zero(ir_operand(inst, arm));
            return ir_operand(inst, 3 - arm);
        }
    }
    return NULL;
}

Condition condition_of(const Hasher *hasher, const IrValue *value)
{
    bool is_negated = false, is_pure[2] = {true, true}; /* by way */
    const IrInst *inst = ir_as_inst(value);
    for (int step = 0; inst && step < LONGEST_CHAIN; step++, inst = ir_as_inst(value)) {
        bool is_and;
        const IrValue *last = last_operand(inst, &is_and);
        if (last) {
            is_pure[is_and ^ is_negated] = false;
            value = last;
        } else if (ir_opcode(inst) == OP_FREEZE || ir_called_intrinsic(inst) == INTRINSIC_EXPECT ||
                   (ir_opcode(inst) == OP_XOR && ir_is_one(ir_operand(inst, 1)))) {
            is_negated ^= ir_opcode(inst) == OP_XOR;
            value = ir_operand(inst, 0);
        } else {
            break;
        }
    }
    Condition condition = {.decider = inst};
    if (inst && (ir_opcode(inst) == OP_ICMP || ir_opcode(inst) == OP_FCMP)) {
        condition.test = test_of_comparison(hasher, inst, &is_negated);
        condition.range = range_of(hasher, inst);
    } else {
        condition.test = test_of(hasher, '=', print_of_number(0), value, NULL);
        is_negated ^= true;
    }
    condition.flags = (is_negated ? STEP_NEGATED : 0) | (is_pure[!is_negated] ? 0 : STEP_ONLY_YES) |
                      (is_pure[is_negated] ? 0 : STEP_ONLY_NO);
    return condition;
}
