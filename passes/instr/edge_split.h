/* Giving a plan's split edges their blocks. */
#pragma once

#include "passes/instr/plan.h"

/* Edits the function. Returns the block of each of the plan's nodes; the outside has NULL. */
IrBlock **plan_split_edges(const InstrPlan *plan);

/* The location that LLVM gives to code that it puts before `inst`. */
MdNode *location_for_code_before(const IrInst *inst);
