#include "lto/summary/vtables.h"

#include "ir/constant.h"
#include "ir/layout.h"
#include "lto/summary/globals.h"
#include "support/sort.h"

typedef struct {
    IrLayout layout;
    Arena *arena;
    VtableSlots slots;
} SlotFinder;

/* An entry of a relative vtable is trunc (sub (ptrtoint (dso_local_equivalent @f), the vtable's address)). */
static const IrValue *target_of(const IrValue *entry)
{
    static const IrOpcode path[] = {OP_TRUNC, OP_SUB, OP_PTRTOINT};
    for (size_t i = 0; i < COUNT_OF(path) && ir_as_op(entry, path[i]); i++)
        entry = ir_const_part(entry, 0);
    return ir_strip_pointer_casts(entry->kind == VALUE_DSO_LOCAL_EQUIVALENT ? ir_const_part(entry, 0) : entry);
}

static void find_slots(SlotFinder *f, const IrValue *constant, uint64_t offset)
{
    const IrType *type = constant->type;
    for (uint32_t i = 0; constant->kind == VALUE_AGGREGATE && i < ir_const_part_count(constant); i++)
        find_slots(f, ir_const_part(constant, i),
                   offset + (type->kind == TYPE_STRUCT ? ir_field_offset(&f->layout, type, i)
                                                       : i * ir_alloc_size(&f->layout, type->element)));
    const IrGlobal *target = ir_as_global(target_of(constant)), *base = target ? global_base_object(target) : NULL;
    if (base && base->value.kind == VALUE_FUNCTION && !bytes_equal(target->name, BYTES("__cxa_pure_virtual")))
        ARRAY_PUSH(f->arena, &f->slots, (VtableSlot){target, offset});
}

VtableSlots vtable_slots(const IrGlobal *variable, Arena *arena)
{
    SlotFinder f = {.arena = arena};
    if (variable->is_constant && variable->initializer && md_attached(variable->attachments, ATTACH_TYPE)) {
        ir_layout_init(&f.layout, variable->module);
        find_slots(&f, variable->initializer, 0);
        ir_layout_free(&f.layout);
    }
    return f.slots;
}

#define NAME_LESS(a, b) (bytes_compare((a)->class_name, (b)->class_name) < 0)
DEFINE_STABLE_SORT(sort_by_class, ClassVtable, NAME_LESS)

ClassVtables class_vtables(const IrModule *module, Arena *arena)
{
    ClassVtables vtables = {0};
    ARRAY_EACH (variable, &module->variables) {
        if ((*variable)->removed || !(*variable)->initializer)
            continue;
        for (const MdAttachment *type = (*variable)->attachments; type; type = type->next)
            if (type->kind == ATTACH_TYPE && md_at(type->node, 1).kind == MD_STRING)
                ARRAY_PUSH(
                    arena, &vtables,
                    (ClassVtable){md_as_text(md_at(type->node, 1)), *variable, md_as_number(md_at(type->node, 0))});
    }
    sort_by_class(vtables.items, vtables.count);
    return vtables;
}
