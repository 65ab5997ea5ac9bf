/* Identified structs must not contain themselves, nor nest without bound: layout code recurses over them. */
#include "ir/verify.h"

#include <stdlib.h>

/* The depth of `type` by value, or more than `room` if it is deeper than that. */
static uint32_t value_depth(const IrType *type, uint32_t room, IntMap *known)
{
    if (!ir_type_is_aggregate(type))
        return 0;
    const MapValue *found = int_map_find(known, (uintptr_t)type);
    if (found || room == 0)
        return found ? (uint32_t)found->number : 1;
    uint32_t deepest = type->element ? value_depth(type->element, room - 1, known) : 0;
    for (uint32_t i = 0; i < type->member_count && deepest < room; i++) {
        uint32_t depth = value_depth(type->members[i], room - 1, known);
        deepest = MAX(deepest, depth);
    }
    int_map_put(NULL, known, (uintptr_t)type, NULL)->number = deepest + 1;
    return deepest + 1;
}

bool ir_check_structs(const IrModule *module, Error *err)
{
    IntMap known = {0};
    const IrType *faulty = NULL;
    for (size_t i = 0; i < module->structs.count && !faulty; i++)
        if (value_depth(module->structs.items[i], IR_MAX_NESTING, &known) > IR_MAX_NESTING)
            faulty = module->structs.items[i];
    free(known.entries);
    return !faulty || error_set(err, "%s: the type %%%.*s contains itself, or nests more than %d deep", module->path,
                                BYTES_ARG(faulty->name), IR_MAX_NESTING);
}
