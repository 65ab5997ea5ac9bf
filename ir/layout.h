/* The module's data layout: sizes, alignments and offsets, in bytes unless a name says bits. */
#pragma once

#include "ir/module.h"

typedef struct {
    uint32_t key; /* the bits of a scalar or vector, or an address space */
    uint32_t abi, preferred;
    uint32_t pointer_bits, index_bits;
} IrLayoutRule;

typedef ARRAY(IrLayoutRule) IrLayoutRules;

/* Remembers the structs that it has measured, so each thread needs its own. */
typedef struct {
    IrModule *module;
    bool big_endian;
    uint32_t alloca_address_space;
    uint32_t stack_alignment, function_pointer_alignment; /* 0 if unstated */
    bool function_pointers_follow_functions;
    IrLayoutRule aggregate;
    IrLayoutRules integers, floats, vectors, pointers; /* sorted by key */
    U32Array native_widths, non_integral_spaces;
    IntMap structs;
    IntMap canonical; /* constant folding keeps the expressions that it has seen here */
    Arena arena;
} IrLayout;

/* Parts of the layout string that cannot be read keep LLVM's defaults. */
void ir_layout_init(IrLayout *layout, IrModule *module);
void ir_layout_free(IrLayout *layout);

/* False for void, labels, functions, opaque structs and the like. Those have size 0 and alignment 1. */
bool ir_type_is_sized(IrLayout *layout, const IrType *type);
/* Holds a scalable vector. Its sizes are then the least possible. */
bool ir_type_is_scalable(IrLayout *layout, const IrType *type);

uint64_t ir_size_in_bits(IrLayout *layout, const IrType *type);
uint64_t ir_store_size(IrLayout *layout, const IrType *type);
/* The distance between the elements of an array of it. */
uint64_t ir_alloc_size(IrLayout *layout, const IrType *type);
uint64_t ir_abi_alignment(IrLayout *layout, const IrType *type);
uint64_t ir_preferred_alignment(IrLayout *layout, const IrType *type);

uint64_t ir_field_offset(IrLayout *layout, const IrType *structure, uint32_t field);
/* The last field that starts at or before `offset`. The struct has a field. */
uint32_t ir_field_at(IrLayout *layout, const IrType *structure, uint64_t offset);

uint32_t ir_pointer_bits(const IrLayout *layout, uint32_t address_space);
uint32_t ir_index_bits(const IrLayout *layout, uint32_t address_space);
bool ir_is_native_width(const IrLayout *layout, uint32_t bits);
bool ir_is_non_integral(const IrLayout *layout, const IrType *type);

/* False if the number of elements is not constant, or the size is scalable or overflows. */
bool ir_alloca_size(IrLayout *layout, const IrInst *alloca, uint64_t *size);

/* In the entry block, of constant size, and not inalloca. */
bool ir_alloca_is_static(const IrInst *alloca);
