#include "ir/load.h"

#include "ir/module.h"
#include "support/memory.h"

const IrInst ir_blank_inst = {.value.kind = VALUE_INST};

IrValue *ir_load_placeholder(IrFunction *function, const IrType *type)
{
    IrArgument *placeholder = ARENA_NEW(&function->arena, IrArgument);
    *placeholder = (IrArgument){{.kind = VALUE_ARGUMENT, .id = IR_NO_NUMBER, .type = type}, function};
    return &placeholder->value;
}

static void relink_in_order(IrValue *value, IrUse *const *uses, uint32_t count)
{
    IrUse **link = &value->uses;
    for (uint32_t i = 0; i < count; i++) {
        if (!uses[i])
            continue;
        *link = uses[i];
        uses[i]->link = link;
        link = &uses[i]->next;
    }
    *link = NULL;
}

bool ir_load_order_uses(IrValue *value, const uint32_t *order, uint32_t count)
{
    /* LLVM does not count the uses by metadata, so those go after the ordered ones. */
    uint32_t total = count, position = 0, debug = count;
    for (const IrUse *use = value->uses; use; use = use->next)
        total += !use->user;
    IrUse **placed = checked_calloc(total, sizeof(IrUse *));
    bool ok = true;
    for (IrUse *use = value->uses; use && ok; use = use->next) {
        ok = !use->user || (position < count && order[position] < count && !placed[order[position]]);
        if (ok)
            placed[use->user ? order[position++] : debug++] = use;
    }
    if (ok)
        relink_in_order(value, placed, total);
    free(placed);
    return ok;
}

bool ir_load_set_release(IrModule *module, uint32_t number, Error *err)
{
    if (module->release_origin == RELEASE_FROM_USER || number == 0)
        return true;
    if (number > NEWEST_RELEASE)
        return error_set(err,
                         "IR from LLVM %u, but only LLVM %d to %d are supported; --llvm-version=%d applies the rules "
                         "of %d, which may give other counters and hashes",
                         number, OLDEST_RELEASE, NEWEST_RELEASE, NEWEST_RELEASE, NEWEST_RELEASE);
    module->release = release_traits(number);
    module->release_origin = RELEASE_FROM_INPUT;
    return true;
}
