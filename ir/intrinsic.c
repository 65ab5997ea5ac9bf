#include "ir/intrinsic.h"

static const Bytes names[] = {
#define INTRINSIC(constant, name, properties) [INTRINSIC_##constant] = BYTES_INIT(name),
#include "ir/intrinsics.def"
};

const uint32_t ir_intrinsic_properties[] = {
    [INTRINSIC_OTHER] = MAY_THROW,
#define INTRINSIC(constant, name, properties) [INTRINSIC_##constant] = (properties),
#include "ir/intrinsics.def"
};

/* Whether a suffix such as "p0.i64" or "sl_i32s" names a type, unlike the "inline" of llvm.memcpy.inline. */
static bool starts_with_type(Bytes suffix)
{
    Bytes first = bytes_split(&suffix, '.');
    for (size_t i = 0; i < first.size; i++)
        if (first.data[i] == '_' || (first.data[i] >= '0' && first.data[i] <= '9'))
            return true;
    return first.size == 0;
}

IrIntrinsic ir_intrinsic_named(Bytes name)
{
    if (!bytes_consume(&name, BYTES("llvm.")))
        return INTRINSIC_NONE;
    for (size_t i = INTRINSIC_OTHER + 1; i < COUNT_OF(names); i++) {
        Bytes rest = name;
        if (bytes_consume(&rest, names[i]) &&
            (rest.size == 0 || (bytes_consume(&rest, BYTES(".")) && starts_with_type(rest))))
            return (IrIntrinsic)i;
    }
    return INTRINSIC_OTHER;
}

bool ir_intrinsic_implies(IrIntrinsic intrinsic, AttrKind kind)
{
    if (kind == ATTR_NOUNWIND)
        return intrinsic != INTRINSIC_NONE && !ir_intrinsic_is(intrinsic, MAY_THROW);
    return ir_intrinsic_is(intrinsic, kind == ATTR_COLD ? IS_COLD : kind == ATTR_NORETURN ? NEVER_RETURNS : 0);
}
