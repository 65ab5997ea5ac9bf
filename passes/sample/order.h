/* The order in which functions get their samples: callers first. Both results list only functions that ask for samples.
 */
#pragma once

#include "passes/sample/binding.h"
#include "passes/sample/contexts.h"

/* By the calls that the profile records. `contexts` is NULL unless it is context-sensitive. A function that answers to
 * two names comes twice. */
IrFunctionArray sample_order_by_profile(const SampleBinding *binding, const ContextTree *contexts, Arena *arena);

/* By the calls in the module; loads every body. Leaves out what nothing outside the module can reach. */
bool sample_order_by_module(IrModule *module, Arena *arena, IrFunctionArray *order, Error *err);
