/* The calls that remain in finished code, as lines of a file of decisions. They stand in for remarks where a compiler
 * gives none: a call that is missing from its caller was inlined. */
#pragma once

#include "ir/module.h"
#include "report/build/decisions.h"

/* Loads the bodies. */
bool remaining_in_module(IrModule *module, Buffer *decisions, Error *err);

/* From the relocations of the ELF objects in an archive, which must have a section for each function. Taking a
 * function's address counts as a call. Other members are left out. */
bool remaining_in_archive(Bytes contents, Buffer *decisions, Error *err);
