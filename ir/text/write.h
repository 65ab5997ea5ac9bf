/* Writing a module as text, in the dialect of its input. What is untouched is copied from the input. */
#pragma once

#include "ir/module.h"
#include "support/output.h"

/* Retires every body, so no pass may follow. The caller commits or discards `output`. */
bool ir_write_text(IrModule *module, Output *output, Error *err);

/* Turns a loaded body into its final text and frees it. The last pass calls this from its workers, so that only one
 * body per thread is in memory. The header may still change; no global may be renamed or, if unnamed, removed. */
void ir_body_retire(IrFunction *function);

/* For messages: `i32`, and `%x`, `%3` or `7`. */
void ir_type_text(const IrType *type, Buffer *out);

/* The %N of every unnamed argument, instruction and block, by id. */
typedef struct {
    uint32_t *values, *blocks;
} IrNumbering;

IrNumbering ir_number_locals(const IrFunction *function, Arena *arena);

/* `numbering` may be NULL unless the value is local and unnamed. */
void ir_value_text(const IrValue *value, const IrNumbering *numbering, Buffer *out);
