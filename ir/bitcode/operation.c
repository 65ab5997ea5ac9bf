#include "ir/bitcode/operation.h"

#include "ir/verify.h"

#include <inttypes.h>

const uint8_t bitcode_simple_type_codes[TYPE_INT] = {
    [TYPE_VOID] = BC_TYPE_VOID,         [TYPE_HALF] = BC_TYPE_HALF,           [TYPE_BFLOAT] = BC_TYPE_BFLOAT,
    [TYPE_FLOAT] = BC_TYPE_FLOAT,       [TYPE_DOUBLE] = BC_TYPE_DOUBLE,       [TYPE_X86_FP80] = BC_TYPE_X86_FP80,
    [TYPE_FP128] = BC_TYPE_FP128,       [TYPE_PPC_FP128] = BC_TYPE_PPC_FP128, [TYPE_LABEL] = BC_TYPE_LABEL,
    [TYPE_METADATA] = BC_TYPE_METADATA, [TYPE_TOKEN] = BC_TYPE_TOKEN,         [TYPE_X86_MMX] = BC_TYPE_X86_MMX,
    [TYPE_X86_AMX] = BC_TYPE_X86_AMX,
};

const uint8_t bitcode_debug_record_codes[] = {
    [RECORD_VALUE] = BC_BODY_DEBUG_RECORD_VALUE,
    [RECORD_DECLARE] = BC_BODY_DEBUG_RECORD_DECLARE,
    [RECORD_ASSIGN] = BC_BODY_DEBUG_RECORD_ASSIGN,
    [RECORD_LABEL] = BC_BODY_DEBUG_RECORD_LABEL,
    [RECORD_DECLARE_VALUE] = BC_BODY_DEBUG_RECORD_DECLARE_VALUE,
};

/* Opcodes by their codes. */
static const uint8_t on_integers[] = {OP_ADD, OP_SUB,  OP_MUL,  OP_UDIV, OP_SDIV, OP_UREM, OP_SREM,
                                      OP_SHL, OP_LSHR, OP_ASHR, OP_AND,  OP_OR,   OP_XOR};
static const uint8_t on_floats[] = {OP_FADD, OP_FSUB, OP_FMUL, OP_NONE, OP_FDIV, OP_NONE, OP_FREM};
static const uint8_t casts[] = {OP_TRUNC,    OP_ZEXT,    OP_SEXT,          OP_FPTOUI,   OP_FPTOSI,
                                OP_UITOFP,   OP_SITOFP,  OP_FPTRUNC,       OP_FPEXT,    OP_PTRTOINT,
                                OP_INTTOPTR, OP_BITCAST, OP_ADDRSPACECAST, OP_PTRTOADDR};
static const uint8_t unary[] = {OP_FNEG};

static IrOpcode look_up(BitReader *r, const uint8_t *opcodes, size_t count, uint64_t code)
{
    if (code >= count || opcodes[code] == OP_NONE)
        bit_fail(r, "unknown operation %" PRIu64 " in record %u", code, r->code);
    return code < count ? opcodes[code] : OP_NONE;
}

IrOpcode bitcode_binary_opcode(BitReader *r, uint64_t code, const IrType *type)
{
    return ir_type_is_float(ir_type_scalar(type)) ? look_up(r, on_floats, COUNT_OF(on_floats), code)
                                                  : look_up(r, on_integers, COUNT_OF(on_integers), code);
}

IrOpcode bitcode_cast_opcode(BitReader *r, uint64_t code)
{
    return look_up(r, casts, COUNT_OF(casts), code);
}

IrOpcode bitcode_unary_opcode(BitReader *r, uint64_t code)
{
    return look_up(r, unary, COUNT_OF(unary), code);
}

const IrType *bitcode_cast_detour(IrModule *module, IrOpcode opcode, const IrType *source, const IrType *target)
{
    bool crosses = opcode == OP_BITCAST && ir_cast_is_valid(OP_ADDRSPACECAST, source, target);
    return crosses ? ir_type_shaped_like(module, ir_type_int(module, 64), source) : NULL;
}

uint32_t bitcode_operation_code(IrOpcode opcode)
{
    const uint8_t *list = ir_opcode_is_cast(opcode)                          ? casts
                          : opcode == OP_FNEG                                ? unary
                          : memchr(on_floats, (int)opcode, sizeof on_floats) ? on_floats
                                                                             : on_integers;
    uint32_t code = 0;
    while (list[code] != opcode)
        code++;
    return code;
}

/* The meaning of each bit, lowest first; 0 ends a list. */
static const uint32_t wrapping[] = {IR_NUW, IR_NSW, 0}, exact[] = {IR_EXACT, 0}, disjoint[] = {IR_DISJOINT, 0};
static const uint32_t non_negative[] = {IR_NNEG, 0}, same_sign[] = {IR_SAMESIGN, 0};
static const uint32_t in_bounds[] = {IR_INBOUNDS | IR_NUSW, IR_NUSW, IR_NUW, 0};
static const uint32_t fast_math[] = {IR_FAST, IR_NNAN, IR_NINF, IR_NSZ, IR_ARCP, IR_CONTRACT, IR_AFN, IR_REASSOC, 0};
static const uint32_t from_unsigned[] = {IR_NNEG, IR_FAST,     IR_NNAN, IR_NINF,    IR_NSZ,
                                         IR_ARCP, IR_CONTRACT, IR_AFN,  IR_REASSOC, 0};

static const uint32_t *const meanings[OP_COUNT] = {
    [OP_ADD] = wrapping,     [OP_SUB] = wrapping,      [OP_MUL] = wrapping,      [OP_SHL] = wrapping,
    [OP_TRUNC] = wrapping,   [OP_UDIV] = exact,        [OP_SDIV] = exact,        [OP_LSHR] = exact,
    [OP_ASHR] = exact,       [OP_OR] = disjoint,       [OP_ZEXT] = non_negative, [OP_UITOFP] = from_unsigned,
    [OP_ICMP] = same_sign,   [OP_GEP] = in_bounds,     [OP_FADD] = fast_math,    [OP_FSUB] = fast_math,
    [OP_FMUL] = fast_math,   [OP_FDIV] = fast_math,    [OP_FREM] = fast_math,    [OP_FNEG] = fast_math,
    [OP_FCMP] = fast_math,   [OP_FPTRUNC] = fast_math, [OP_FPEXT] = fast_math,   [OP_PHI] = fast_math,
    [OP_SELECT] = fast_math, [OP_CALL] = fast_math,    [OP_SITOFP] = fast_math,
};

uint32_t bitcode_flags(BitReader *r, IrOpcode opcode, uint64_t bits)
{
    uint32_t flags = 0;
    for (const uint32_t *meaning = meanings[opcode]; bits && meaning && *meaning; meaning++, bits >>= 1)
        flags |= bits & 1 ? *meaning : 0;
    if (bits)
        bit_fail(r, "unknown flags in record %u", r->code);
    return flags;
}

/* Where an opcode got its flags later than the oldest release. */
static const uint8_t flags_since[OP_COUNT] = {
    [OP_OR] = 18, [OP_ZEXT] = 18, [OP_TRUNC] = 19, [OP_UITOFP] = 19, [OP_ICMP] = 20, [OP_FPTRUNC] = 20, [OP_FPEXT] = 20,
};

bool bitcode_flag_bits(const IrInst *inst, const Release *release, uint64_t *bits)
{
    const uint32_t *list = meanings[ir_opcode(inst)];
    *bits = 0;
    /* The bit for IR_FAST is an old spelling for all the others. */
    for (uint32_t bit = 0; list && list[bit]; bit++)
        *bits |= (uint64_t)(list[bit] != IR_FAST && (inst->flags & list[bit]) == list[bit]) << bit;
    if ((ir_opcode(inst) == OP_UITOFP || ir_opcode(inst) == OP_SITOFP) && (inst->flags & IR_FAST))
        return release->int_to_float_has_fast_math;
    if (list != in_bounds || release->gep_wrap_flags)
        return !*bits || flags_since[ir_opcode(inst)] <= release->number;
    *bits &= 1;
    return (inst->flags & (IR_INBOUNDS | IR_NUSW | IR_NUW)) == (*bits ? list[0] : 0);
}
