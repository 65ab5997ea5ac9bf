#include "ir/intrinsic.h"

enum { COLD = 1, NORETURN = 2, THROWS = 4 };

static const struct {
    Bytes name;
    unsigned implied;
} intrinsics[] = {
    [INTRINSIC_OTHER] = {{0}, THROWS},
#define INTRINSIC(constant, name, implied) {BYTES_INIT(name), implied},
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
    for (size_t i = INTRINSIC_OTHER + 1; i < COUNT_OF(intrinsics); i++) {
        Bytes rest = name;
        if (bytes_consume(&rest, intrinsics[i].name) &&
            (rest.size == 0 || (bytes_consume(&rest, BYTES(".")) && starts_with_type(rest))))
            return (IrIntrinsic)i;
    }
    return INTRINSIC_OTHER;
}

bool ir_intrinsic_implies(IrIntrinsic intrinsic, AttrKind kind)
{
    unsigned implied = intrinsics[intrinsic].implied;
    if (kind == ATTR_NOUNWIND)
        return intrinsic != INTRINSIC_NONE && !(implied & THROWS);
    return (kind == ATTR_COLD && implied & COLD) || (kind == ATTR_NORETURN && implied & NORETURN);
}
