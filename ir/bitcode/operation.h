/* The opcodes and flags that instructions and constant expressions share. Each fails `r` on a value it does not know.
 */
#pragma once

#include "ir/bitcode/bit_reader.h"
#include "ir/inst.h"

/* `type` is that of the operands: one code serves for integers and floating point. */
IrOpcode bitcode_binary_opcode(BitReader *r, uint64_t code, const IrType *type);
IrOpcode bitcode_cast_opcode(BitReader *r, uint64_t code);
IrOpcode bitcode_unary_opcode(BitReader *r, uint64_t code);

static inline IrOpcode bitcode_compare_opcode(const IrType *type)
{
    return ir_type_is_float(ir_type_scalar(type)) ? OP_FCMP : OP_ICMP;
}

/* The IrFlag bits that a record's flags mean for this opcode. */
uint32_t bitcode_flags(BitReader *r, IrOpcode opcode, uint64_t bits);
