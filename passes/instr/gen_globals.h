/* The globals that instrumented code refers to. */
#pragma once

#include "passes/instr/options.h"
#include "passes/instr/probes.h"

/* Tells the run-time library what kind of profile this is. A context-sensitive pass keeps one that is there. */
void add_version_variable(IrModule *module, const InstrOptions *options);

/* Adds the constant that holds a function's profile name. */
IrGlobal *add_name_variable(const IrFunction *function, Bytes profile_name, Arena *scratch);
