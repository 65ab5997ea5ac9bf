/* Opening a module, whatever its format. */
#pragma once

#include "ir/module.h"

typedef struct {
    uint32_t release; /* 0: take it from the input */
    uint32_t threads; /* 0: one per core */
} IrReadOptions;

/* Reads everything but bodies and metadata, which load on demand. NULL on failure. "-" is standard input. */
IrModule *ir_read_file(const char *path, IrReadOptions options, Error *err);

/* The same on a copy of `contents`; `name` is for messages. */
IrModule *ir_read_bytes(const char *name, Bytes contents, IrReadOptions options, Error *err);
