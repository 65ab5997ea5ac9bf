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
} ValueMapper;

const IrType *mapper_type(ValueMapper *mapper, const IrType *type);
/* Lets `original` map to `existing`, and so with their parts, if they have the same shape. */
void mapper_match_types(ValueMapper *mapper, const IrType *original, const IrType *existing);
const AttrSet *mapper_attrs(ValueMapper *mapper, const AttrSet *attrs);

IrValue *mapper_constant(ValueMapper *mapper, IrValue *constant);
/* What stands for a global that is only mentioned. */
IrValue *mapper_declare(ValueMapper *mapper, const IrGlobal *original);
/* Makes the whole destination use the `replacements`. */
bool mapper_apply_replacements(ValueMapper *mapper, Error *err);

/* Nodes are empty until mapper_fill_nodes. */
MdField mapper_field(ValueMapper *mapper, MdField field);
void mapper_fill_nodes(ValueMapper *mapper);

/* Module flags, other named metadata, and symbol versions. */
bool mapper_merge_module(ValueMapper *mapper, Error *err);
