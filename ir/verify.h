/* Checks on the model, whichever loader or pass made it. */
#pragma once

#include "ir/module.h"

/* Why an instruction's operands do not fit its opcode and type, or NULL if they do. Loaders call this, so that passes
 * may rely on it. Operands may still be placeholders, since only their types count. */
const char *ir_inst_fault(const IrFunction *function, const IrInst *inst);
/* The same where a grammar has seen to it that the targets, and nothing else, are labels. */
const char *ir_operand_type_fault(const IrFunction *function, const IrInst *inst);

/* The first instruction that breaks the rules of control flow, and why: the entry has no predecessors, phis come first
 * and list each predecessor, and pads are first in their block and are reached only by unwinding. Else NULL. */
const IrInst *ir_body_fault(const IrFunction *function, const char **why);

bool ir_cast_is_valid(IrOpcode opcode, const IrType *source, const IrType *target);

/* Fails if an identified struct contains itself or nests more than IR_MAX_NESTING deep. */
bool ir_check_structs(const IrModule *module, Error *err);
