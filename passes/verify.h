/* Checking a whole module. */
#pragma once

#include "ir/module.h"

/* Loads every body and metadata node, and checks types, control flow and that each definition dominates its uses. */
bool verify_module(IrModule *module, Error *err);
