/* The globals that instrumented code refers to. */
#pragma once

#include "ir/module.h"
#include "passes/instr/options.h"

/* Tells the run-time library what kind of profile this is. A context-sensitive pass keeps one that is there. */
void add_version_variable(IrModule *module, const InstrOptions *options);

/* Adds the constant that holds a function's profile name. */
IrGlobal *add_name_variable(const IrFunction *function, Bytes profile_name, Arena *scratch);

typedef enum { PROBE_INCREMENT, PROBE_STEP, PROBE_COVER, PROBE_TIMESTAMP, PROBE_VALUE, PROBE_KIND_COUNT } ProbeKind;

/* The module's own declaration of the intrinsic, or else one that is in no list yet. */
IrFunction *probe_declaration(IrModule *module, ProbeKind kind);
