/* From IR to a shape. */
#pragma once

#include "carry/condition.h"
#include "passes/instr/plan.h"

/* The shape of the plan's function, in its arena. Only what shape_encode stores is filled in. */
Shape shape_of_plan(const InstrPlan *plan, const Hasher *hasher, uint16_t file);

/* Only the graph of `shape` is looked at. */
CounterMap counter_map_of_plan(const InstrPlan *plan, const Shape *shape, Arena *arena);
