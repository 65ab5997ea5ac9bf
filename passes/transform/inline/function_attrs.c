/* The caller's function attributes once it holds the callee's code. */
#include "passes/transform/inline_call.h"

typedef struct {
    IrModule *module;
    const AttrSet *caller, *callee;
} Merger;

static void merge_switches(Merger *merger)
{
    /* Liberties stay only if both functions take them. */
    static const Bytes liberties[] = {
        BYTES_INIT("less-precise-fpmad"),      BYTES_INIT("no-infs-fp-math"), BYTES_INIT("no-nans-fp-math"),
        BYTES_INIT("no-signed-zeros-fp-math"), BYTES_INIT("unsafe-fp-math"),  BYTES_INIT("approx-func-fp-math"),
    };
    for (size_t i = 0; i < COUNT_OF(liberties); i++)
        if (attr_is_true(merger->caller, liberties[i]) && !attr_is_true(merger->callee, liberties[i]))
            merger->caller = attr_add_string(merger->module, merger->caller, liberties[i], BYTES("false"));
    if (!attr_has(merger->callee, ATTR_MUSTPROGRESS))
        merger->caller = attr_remove(merger->module, merger->caller, ATTR_MUSTPROGRESS);

    static const Bytes demands[] = {BYTES_INIT("no-jump-tables"), BYTES_INIT("profile-sample-accurate")};
    for (size_t i = 0; i < COUNT_OF(demands); i++)
        if (attr_is_true(merger->callee, demands[i]))
            merger->caller = attr_add_string(merger->module, merger->caller, demands[i], BYTES("true"));
    static const AttrKind kinds[] = {ATTR_NOIMPLICITFLOAT, ATTR_SPECULATIVE_LOAD_HARDENING, ATTR_NULL_POINTER_IS_VALID};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (attr_has(merger->callee, kinds[i]))
            merger->caller = attr_add_kind(merger->module, merger->caller, kinds[i]);
}

static const AttrKind protectors[] = {ATTR_NONE, ATTR_SSP, ATTR_SSPSTRONG, ATTR_SSPREQ};

static size_t protection_level(const AttrSet *attrs)
{
    size_t level = COUNT_OF(protectors) - 1;
    while (level && !attr_has(attrs, protectors[level]))
        level--;
    return level;
}

/* A caller without a stack protector has opted out of it. */
static void merge_protection(Merger *merger)
{
    size_t own = protection_level(merger->caller), needed = protection_level(merger->callee);
    if (own && needed > own)
        merger->caller = attr_add_kind(merger->module, attr_remove(merger->module, merger->caller, protectors[own]),
                                       protectors[needed]);
}

static uint64_t number_in(const Attr *attr)
{
    uint64_t number;
    return bytes_parse_u64(attr->text, 10, &number) ? number : 0;
}

static void merge_numbers(Merger *merger)
{
    const Attr *own, *needed = attr_find_string(merger->callee, BYTES("probe-stack"));
    if (needed && !attr_find_string(merger->caller, needed->key))
        merger->caller = attr_add(merger->module, merger->caller, *needed);

    needed = attr_find_string(merger->callee, BYTES("stack-probe-size"));
    if (needed && (!(own = attr_find_string(merger->caller, needed->key)) || number_in(own) > number_in(needed)))
        merger->caller = attr_add(merger->module, merger->caller, *needed);

    /* Without this attribute, a function may need any width. */
    own = attr_find_string(merger->caller, BYTES("min-legal-vector-width"));
    if (own && !(needed = attr_find_string(merger->callee, own->key)))
        merger->caller = attr_remove_string(merger->module, merger->caller, own->key);
    else if (own && number_in(own) < number_in(needed))
        merger->caller = attr_add(merger->module, merger->caller, *needed);
}

void inline_merge_attributes(IrFunction *caller, const IrFunction *callee)
{
    Merger merger = {caller->global.module, caller->attrs.function, callee->attrs.function};
    if (merger.caller == merger.callee)
        return;
    merge_switches(&merger);
    merge_protection(&merger);
    merge_numbers(&merger);
    ir_function_set_attrs(caller, merger.caller);
}
