/* The names of the IR model's types. */
#pragma once

#include "support/bytes.h"

typedef struct IrModule IrModule;
typedef struct IrType IrType;
typedef struct IrValue IrValue;
typedef struct IrUse IrUse;
typedef struct IrInst IrInst;
typedef struct IrBlock IrBlock;
typedef struct IrGlobal IrGlobal;
typedef struct IrFunction IrFunction;
typedef struct IrRecord IrRecord;
typedef struct MdNode MdNode;

#define IR_NO_NUMBER UINT32_MAX

/* Types, constants and inline metadata nest no deeper than this, so that code may recurse over them. */
enum { IR_MAX_NESTING = 512 };

/* Where an entity stands in the module's text. The writer copies it from there, unless `size` is 0. */
typedef struct {
    uint32_t at, size;
} IrSpan;
