/* Questions about the globals of a module that both its summary and its back end ask. */
#pragma once

#include "ir/module.h"

/* The functions, variables, aliases and ifuncs that have not been removed, in that order. */
IrGlobalArray module_globals(const IrModule *module, Arena *arena);

/* Other modules can only refer to what has a name. Each gets "anon.", `tag` and a number. */
void module_name_anonymous_globals(IrModule *module, uint64_t tag);

/* Sets `listed[id]` for the globals in an array such as llvm.used. */
void module_mark_listed(const IrModule *module, Bytes array_name, bool *listed);

/* The function, variable or ifunc behind any aliases, casts and offsets. NULL if there is none. */
IrGlobal *global_base_object(const IrGlobal *global);

/* Each module that uses it has a copy, and none compares its address, so the output need not export it. */
bool global_can_auto_hide(const IrGlobal *global, const Release *release);

/* The linker emits nothing for it. */
static inline bool global_is_undefined_for_linker(const IrGlobal *global)
{
    return global->linkage == LINKAGE_AVAILABLE_EXTERNALLY || ir_is_declaration(global);
}
