/* Attributes of arguments and results. */
#pragma once

#include "ir/module.h"

/* Without the attributes that a value of this type cannot have. */
const AttrSet *value_attrs_fit(IrModule *module, const AttrSet *attrs, const IrType *type);
