#include "ir/bitcode/operation.h"

#include <inttypes.h>

static IrOpcode look_up(BitReader *r, const uint8_t *opcodes, size_t count, uint64_t code)
{
    if (code >= count || opcodes[code] == OP_NONE)
        bit_fail(r, "unknown operation %" PRIu64 " in record %u", code, r->code);
    return code < count ? opcodes[code] : OP_NONE;
}

IrOpcode bitcode_binary_opcode(BitReader *r, uint64_t code, const IrType *type)
{
    static const uint8_t on_integers[] = {OP_ADD, OP_SUB,  OP_MUL,  OP_UDIV, OP_SDIV, OP_UREM, OP_SREM,
                                          OP_SHL, OP_LSHR, OP_ASHR, OP_AND,  OP_OR,   OP_XOR};
    static const uint8_t on_floats[] = {OP_FADD, OP_FSUB, OP_FMUL, OP_NONE, OP_FDIV, OP_NONE, OP_FREM};
    return ir_type_is_float(ir_type_scalar(type)) ? look_up(r, on_floats, COUNT_OF(on_floats), code)
                                                  : look_up(r, on_integers, COUNT_OF(on_integers), code);
}

IrOpcode bitcode_cast_opcode(BitReader *r, uint64_t code)
{
    static const uint8_t casts[] = {OP_TRUNC,    OP_ZEXT,    OP_SEXT,          OP_FPTOUI,   OP_FPTOSI,
                                    OP_UITOFP,   OP_SITOFP,  OP_FPTRUNC,       OP_FPEXT,    OP_PTRTOINT,
                                    OP_INTTOPTR, OP_BITCAST, OP_ADDRSPACECAST, OP_PTRTOADDR};
    return look_up(r, casts, COUNT_OF(casts), code);
}

IrOpcode bitcode_unary_opcode(BitReader *r, uint64_t code)
{
    static const uint8_t unary[] = {OP_FNEG};
    return look_up(r, unary, COUNT_OF(unary), code);
}

/* The meaning of each bit, lowest first; 0 ends a list. */
static const uint32_t wrapping[] = {IR_NUW, IR_NSW, 0}, exact[] = {IR_EXACT, 0}, disjoint[] = {IR_DISJOINT, 0};
static const uint32_t non_negative[] = {IR_NNEG, 0}, same_sign[] = {IR_SAMESIGN, 0};
static const uint32_t in_bounds[] = {IR_INBOUNDS | IR_NUSW, IR_NUSW, IR_NUW, 0};
static const uint32_t fast_math[] = {IR_FAST, IR_NNAN, IR_NINF, IR_NSZ, IR_ARCP, IR_CONTRACT, IR_AFN, IR_REASSOC, 0};

static const uint32_t *const meanings[OP_COUNT] = {
    [OP_ADD] = wrapping,     [OP_SUB] = wrapping,      [OP_MUL] = wrapping,      [OP_SHL] = wrapping,
    [OP_TRUNC] = wrapping,   [OP_UDIV] = exact,        [OP_SDIV] = exact,        [OP_LSHR] = exact,
    [OP_ASHR] = exact,       [OP_OR] = disjoint,       [OP_ZEXT] = non_negative, [OP_UITOFP] = non_negative,
    [OP_ICMP] = same_sign,   [OP_GEP] = in_bounds,     [OP_FADD] = fast_math,    [OP_FSUB] = fast_math,
    [OP_FMUL] = fast_math,   [OP_FDIV] = fast_math,    [OP_FREM] = fast_math,    [OP_FNEG] = fast_math,
    [OP_FCMP] = fast_math,   [OP_FPTRUNC] = fast_math, [OP_FPEXT] = fast_math,   [OP_PHI] = fast_math,
    [OP_SELECT] = fast_math, [OP_CALL] = fast_math,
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
