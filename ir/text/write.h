/* Writing a module as text, in the dialect of its input. What is untouched is copied from the input. */
#pragma once

#include "ir/module.h"

IrWriter text_writer(void);
