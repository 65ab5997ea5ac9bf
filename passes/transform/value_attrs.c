#include "passes/transform/value_attrs.h"

static bool fits(AttrKind kind, const IrType *type)
{
    switch (kind) {
    case ATTR_ALLOCALIGN:
    case ATTR_SIGNEXT:
    case ATTR_ZEROEXT:
        return type->kind == TYPE_INT;
    case ATTR_RANGE:
        return false; /* it spells the old type */
    case ATTR_ALIGN:
        return ir_type_scalar(type)->kind == TYPE_POINTER;
    case ATTR_NOFPCLASS:
        return ir_type_is_float(ir_type_scalar(type));
    case ATTR_NOUNDEF:
        return type->kind != TYPE_VOID;
    case ATTR_ALLOCPTR:
    case ATTR_CAPTURES:
    case ATTR_DEAD_ON_RETURN:
    case ATTR_DEAD_ON_UNWIND:
    case ATTR_DEREFERENCEABLE:
    case ATTR_DEREFERENCEABLE_OR_NULL:
    case ATTR_INITIALIZES:
    case ATTR_NEST:
    case ATTR_NOALIAS:
    case ATTR_NOCAPTURE:
    case ATTR_NONNULL:
    case ATTR_READNONE:
    case ATTR_READONLY:
    case ATTR_SWIFTERROR:
    case ATTR_WRITABLE:
    case ATTR_WRITEONLY:
        return type->kind == TYPE_POINTER;
    default:
        return attr_argument(kind) != ATTR_TAKES_TYPE || type->kind == TYPE_POINTER;
    }
}

const AttrSet *value_attrs_fit(IrModule *module, const AttrSet *attrs, const IrType *type)
{
    const AttrSet *kept = attrs;
    for (uint32_t i = 0; attrs && i < attrs->count; i++)
        if (attrs->items[i].kind < ATTR_UNKNOWN && !fits(attrs->items[i].kind, type))
            kept = attr_remove(module, kept, attrs->items[i].kind);
    return kept;
}
