/* Writing a module, in any format. */
#pragma once

#include "ir/module.h"

typedef enum { IR_FORMAT_TEXT, IR_FORMAT_BITCODE } IrFormat;

/* Comes before any body is retired, and so before the passes. */
void ir_choose_writer(IrModule *module, IrFormat format);

/* Retires every body, so no pass may follow. The caller commits or discards `output`. */
bool ir_write(IrModule *module, Output *output, Error *err);
