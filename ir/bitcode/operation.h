/* The codes of simple types, and the opcodes and flags that instructions and constant expressions share. What reads
 * one fails `r` on a value that it does not know. */
#pragma once

#include "ir/bitcode/bit_reader.h"
#include "ir/debug.h"
#include "support/release.h"

extern const uint8_t bitcode_simple_type_codes[TYPE_INT];
extern const uint8_t bitcode_debug_record_codes[RECORD_DECLARE_VALUE + 1];

/* `type` is that of the operands: one code serves for integers and floating point. */
IrOpcode bitcode_binary_opcode(BitReader *r, uint64_t code, const IrType *type);
IrOpcode bitcode_cast_opcode(BitReader *r, uint64_t code);
IrOpcode bitcode_unary_opcode(BitReader *r, uint64_t code);

static inline IrOpcode bitcode_compare_opcode(const IrType *type)
{
    return ir_type_is_float(ir_type_scalar(type)) ? OP_FCMP : OP_ICMP;
}

/* Some compilers write a bitcast between address spaces, which LLVM reads as a ptrtoint and an inttoptr. The type in
 * between if this cast is one, else NULL. */
const IrType *bitcode_cast_detour(IrModule *module, IrOpcode opcode, const IrType *source, const IrType *target);

/* The IrFlag bits that a record's flags mean for this opcode. */
uint32_t bitcode_flags(BitReader *r, IrOpcode opcode, uint64_t bits);

/* For an opcode that one of the first three functions gives. */
uint32_t bitcode_operation_code(IrOpcode opcode);

/* False if the release cannot express the instruction's flags. */
bool bitcode_flag_bits(const IrInst *inst, const Release *release, uint64_t *bits);
