/* Types and values in messages and remarks, which quote them as IR text whatever the module's format. */
#pragma once

#include "ir/function.h"
#include "support/buffer.h"

/* `i32`. */
void ir_type_text(const IrType *type, Buffer *out);

/* The %N of every unnamed argument, instruction and block, by id. */
typedef struct {
    uint32_t *values, *blocks;
} IrNumbering;

IrNumbering ir_number_locals(const IrFunction *function, Arena *arena);

/* `%x`, `%3` or `7`. `numbering` may be NULL unless the value is local and unnamed. */
void ir_value_text(const IrValue *value, const IrNumbering *numbering, Buffer *out);
