/* What a summary says about the vtables that a module defines, for a link that devirtualizes the calls of others. */
#pragma once

#include "ir/module.h"

typedef struct {
    const IrGlobal *function; /* or an alias of one */
    uint64_t offset;
} VtableSlot;

typedef ARRAY(VtableSlot) VtableSlots;

/* By offset. None unless the variable is a constant with !type. */
VtableSlots vtable_slots(const IrGlobal *variable, Arena *arena);

/* An object of the class may point at this offset in the variable. */
typedef struct {
    Bytes class_name;
    const IrGlobal *variable;
    uint64_t offset;
} ClassVtable;

typedef ARRAY(ClassVtable) ClassVtables;

/* By name, for the classes that other modules can name. */
ClassVtables class_vtables(const IrModule *module, Arena *arena);
