#include "analysis/branch_hints.h"

#include "analysis/fold.h"
#include "ir/call.h"

#define LIKELY (PROBABILITY_ONE / 32 * 20)
#define UNLIKELY (PROBABILITY_ONE - LIKELY)
#define NOT_A_NUMBER (PROBABILITY_ONE >> 20)

static const IrInst *comparison_of(const IrInst *terminator)
{
    if (ir_opcode(terminator) != OP_BR || terminator->operand_count == 1)
        return NULL;
    const IrInst *condition = ir_as_inst(ir_operand(terminator, 0));
    return condition && (ir_opcode(condition) == OP_ICMP || ir_opcode(condition) == OP_FCMP) ? condition : NULL;
}

static const IrInst *inst_with_opcode(const IrValue *value, IrOpcode opcode)
{
    return value->kind == VALUE_INST ? ir_as_op(value, opcode) : NULL;
}

/* Looks through the bitcast that constant hoisting leaves. */
static const IrValue *as_integer(const IrValue *value)
{
    const IrInst *cast = inst_with_opcode(value, OP_BITCAST);
    if (cast)
        value = ir_operand(cast, 0);
    return value->kind == VALUE_INT ? value : NULL;
}

static bool tests_one_bit(const IrValue *value)
{
    const IrInst *masking = inst_with_opcode(value, OP_AND);
    const IrValue *mask = masking ? as_integer(ir_operand(masking, 1)) : NULL;
    int bits = 0;
    for (uint32_t word = 0; mask && word < ir_word_count(mask->type->width); word++)
        bits += __builtin_popcountll(((const IrNumber *)mask)->words[word]);
    return bits == 1;
}

static bool is_string_comparison(const IrValue *value)
{
    const IrInst *call = inst_with_opcode(value, OP_CALL);
    const IrFunction *callee = call ? ir_called_function(call) : NULL;
    if (!callee)
        return false;
    Bytes name = callee->global.name;
    bytes_consume(&name, BYTES("\1"));
    return bytes_in_list(name, "strcmp strncmp strcasecmp strncasecmp memcmp bcmp");
}

static Probability guess_equality(IrPredicate predicate)
{
    return predicate == ICMP_EQ ? UNLIKELY : predicate == ICMP_NE ? LIKELY : NO_GUESS;
}

/* Numbers tend to be positive. */
static Probability guess_integer(const IrInst *comparison, bool knows_library_calls)
{
    IrPredicate predicate = comparison->predicate;
    const IrValue *left = ir_operand(comparison, 0), *right = as_integer(ir_operand(comparison, 1));
    if (!right || tests_one_bit(left))
        return NO_GUESS;
    if (knows_library_calls && is_string_comparison(left))
        return guess_equality(predicate);
    if (ir_is_zero(right))
        return predicate == ICMP_SGT ? LIKELY : predicate == ICMP_SLT ? UNLIKELY : guess_equality(predicate);
    if (ir_is_one(right))
        return predicate == ICMP_SLT ? UNLIKELY : NO_GUESS;
    if (ir_is_all_ones(right))
        return predicate == ICMP_SGT ? LIKELY : guess_equality(predicate);
    return NO_GUESS;
}

static Probability guess_float(IrPredicate predicate)
{
    switch (predicate) {
    case FCMP_OEQ: /* LLVM's slip, which counter placement depends on */
    case FCMP_ONE:
    case FCMP_UNE:
        return LIKELY;
    case FCMP_UEQ:
        return UNLIKELY;
    case FCMP_ORD:
        return PROBABILITY_ONE - NOT_A_NUMBER;
    case FCMP_UNO:
        return NOT_A_NUMBER;
    default:
        return NO_GUESS;
    }
}

Probability branch_comparison_guess(const IrInst *terminator, bool knows_library_calls)
{
    const IrInst *comparison = comparison_of(terminator);
    if (!comparison)
        return NO_GUESS;
    if (ir_opcode(comparison) == OP_FCMP)
        return guess_float(comparison->predicate);
    if (ir_operand(comparison, 0)->type->kind == TYPE_POINTER)
        return guess_equality(comparison->predicate);
    return guess_integer(comparison, knows_library_calls);
}

typedef ARRAY(const IrInst *) InstList;

/* A branch on `phi`, passed through `steps` (the last first), compared with a constant. */
typedef struct {
    const IrInst *branch, *comparison, *phi;
    InstList steps;
    const Loops *loops;
    uint32_t loop;
} CounterTest;

static bool is_in_loop(const CounterTest *test, const IrBlock *block)
{
    return loop_has_block(test->loops, test->loop, block_id(block));
}

static bool find_phi(CounterTest *test, Arena *scratch)
{
    const IrInst *inst = ir_as_inst(ir_operand(test->comparison, 0));
    /* The count guards against operations that feed each other, which only invalid IR can have. */
    for (; inst && is_in_loop(test, inst->block) && test->steps.count < inst->block->function->value_limit;
         inst = ir_as_inst(ir_operand(inst, 0))) {
        if (ir_opcode(inst) == OP_PHI) {
            test->phi = inst;
            return true;
        }
        if (!ir_opcode_is_binary(ir_opcode(inst)) || !ir_is_constant(ir_operand(inst, 1)))
            break;
        ARRAY_PUSH(scratch, &test->steps, inst);
    }
    return false;
}

/* The bits of the slots to `block`, if `value` sends the branch elsewhere. */
static unsigned slots_defeated_by(const CounterTest *test, const IrBlock *block, IrValue *value)
{
    unsigned slots = (ir_successor(test->branch, 0) == block) | (unsigned)(ir_successor(test->branch, 1) == block) << 1;
    if (!slots)
        return 0;
    IrLayout layout;
    ir_layout_init(&layout, block->function->global.module);
    for (size_t i = test->steps.count; value && i-- > 0;)
        value = fold_binary(&layout, ir_opcode(test->steps.items[i]), value, ir_operand(test->steps.items[i], 1));
    if (value)
        value = fold_compare(&layout, test->comparison->predicate, value, ir_operand(test->comparison, 1));
    ir_layout_free(&layout);
    return value && ((ir_is_zero(value) && (slots & 1)) || (ir_is_one(value) && (slots & 2))) ? slots : 0;
}

/* Without such a successor there is no need to search the phis, of which a loop may have very many. */
static bool feeds_constant_to_phi(const CounterTest *test, const IrBlock *block)
{
    if (!is_in_loop(test, block))
        return false;
    for (uint32_t slot = 0; slot < ir_successor_count(block->last); slot++) {
        IR_EACH_PHI (phi, ir_successor(block->last, slot)) {
            if (phi->value.type != test->phi->value.type)
                continue;
            uint32_t index = ir_phi_index(phi, block);
            if (index != IR_NO_NUMBER && ir_is_constant(ir_operand(phi, index)))
                return true;
        }
    }
    return false;
}

unsigned branch_self_defeating_slots(const IrInst *terminator, const Loops *loops, Arena *scratch)
{
    CounterTest test = {.branch = terminator, .comparison = comparison_of(terminator), .loops = loops};
    test.loop = loops->innermost[block_id(terminator->block)];
    if (!test.comparison || !ir_is_constant(ir_operand(test.comparison, 1)) || !find_phi(&test, scratch))
        return 0;
    if (!feeds_constant_to_phi(&test, ir_successor(terminator, 0)) &&
        !feeds_constant_to_phi(&test, ir_successor(terminator, 1)))
        return 0;

    ArenaMark mark = arena_mark(scratch);
    unsigned slots = 0;
    IntMap seen = {0};
    InstList phis = {0};
    int_set_add(scratch, &seen, (uintptr_t)test.phi);
    ARRAY_PUSH(scratch, &phis, test.phi);
    while (phis.count) {
        const IrInst *phi = ARRAY_POP(&phis);
        for (uint32_t i = 0; i < phi->operand_count; i++) {
            IrValue *value = ir_operand(phi, i);
            if (!is_in_loop(&test, phi->incoming[i]))
                continue;
            if (ir_is_constant(value))
                slots |= slots_defeated_by(&test, phi->incoming[i], value);
            else if (value->opcode == OP_PHI && int_set_add(scratch, &seen, (uintptr_t)value))
                ARRAY_PUSH(scratch, &phis, ir_as_inst(value));
        }
    }
    arena_rewind(scratch, mark);
    return slots;
}
