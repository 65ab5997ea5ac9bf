/* The state of an import, and the maps from a source's entities to the destination's. */
#pragma once

#include "ir/clone.h"
#include "ir/constant.h"
#include "lto/import.h"

struct Importer {
    IrModule *module;
    Arena arena;
    IntMap structs_by_body; /* by the literal struct with the same fields */
    size_t indexed_structs;
    BytesMap composites; /* the debug info types that were imported, by identifier */
};

typedef struct {
    const IrType *original;
    IrType *copy;
} UnfilledStruct;

typedef struct {
    const MdNode *original;
    MdNode *copy;
    bool is_private;
} UnfilledNode;

/* The import from one source. */
typedef struct {
    Importer *importer;
    IrModule *module;
    const IrModule *source;
    ImportNaming naming;
    Arena arena;

    IntMap types, constants, attr_sets, nodes;
    ARRAY(const IrType *) assumed; /* structs whose match is still being checked */
    ARRAY(UnfilledStruct) unfilled_structs;
    ARRAY(UnfilledNode) unfilled_nodes;

    /* While an alias is copied from a function: that function's subprogram, and the copy's own nodes. */
    const MdNode *private_subprogram;
    IntMap private_nodes;

    IntMap replacements; /* for declarations of the destination that a definition of another type has displaced */
} Mover;

const IrType *mover_type(Mover *mover, const IrType *type);
/* Lets `original` map to `existing`, and so with their parts, if they have the same shape. */
void mover_match_types(Mover *mover, const IrType *original, const IrType *existing);
const AttrSet *mover_attrs(Mover *mover, const AttrSet *attrs);

IrValue *mover_constant(Mover *mover, IrValue *constant);
/* What stands for a global that is only mentioned. */
IrValue *mover_declare(Mover *mover, const IrGlobal *original);
/* Makes the whole destination use the `replacements`. */
bool mover_apply_replacements(Mover *mover, Error *err);

/* Nodes are empty until mover_fill_nodes. */
MdField mover_field(Mover *mover, MdField field);
void mover_fill_nodes(Mover *mover);

/* Module flags, other named metadata, and symbol versions. */
bool mover_merge_module(Mover *mover, Error *err);
