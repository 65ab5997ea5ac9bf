/* A copy of a key instruction starts an atom group of its own. The groups are numbered across the module, so a worker
 * only reserves the locations, and they are defined afterwards, in function order. */
#pragma once

#include "ir/debug.h"
#include "ir/module.h"

typedef struct {
    MdNode *node;
    IrLocation location; /* its group counts from 0 within the function */
} FreshAtom;

/* Those of one function. A zeroed one is empty. */
typedef struct {
    ARRAY(FreshAtom) locations;
    uint64_t group_count;
    uint64_t largest_own; /* among the groups that the function had; bitcode lists those nowhere else */
} FreshAtoms;

/* Gives the key instructions of a copied block new groups. The list grows in `arena`. */
void fresh_atoms_assign(FreshAtoms *atoms, IrBlock *copy, Arena *arena);

/* `next_group` is 0 before a module's first function. */
void fresh_atoms_define(const FreshAtoms *atoms, IrModule *module, uint64_t *next_group);
