/* Attributes that keep one function's code out of another. */
#include "ir/call.h"
#include "passes/inline/model.h"

static const AttrKind kinds_that_must_agree[] = {
    ATTR_SANITIZE_ADDRESS,
    ATTR_SANITIZE_THREAD,
    ATTR_SANITIZE_TYPE,
    ATTR_SANITIZE_MEMORY,
    ATTR_SANITIZE_HWADDRESS,
    ATTR_SANITIZE_MEMTAG,
    ATTR_SANITIZE_NUMERICAL_STABILITY,
    ATTR_SANITIZE_REALTIME,
    ATTR_SANITIZE_REALTIME_BLOCKING,
    ATTR_SAFESTACK,
    ATTR_SHADOWCALLSTACK,
    ATTR_NOPROFILE,
};

static const char *const strings_that_must_agree[] = {"use-sample-profile", "sign-return-address",
                                                      "sign-return-address-key", "branch-protection-pauth-lr"};

typedef struct {
    CostModel *model;
    Arena *arena; /* for the wording */
    const AttrSet *caller, *callee;
} Pair;

static const Bytes no_conflict = {0};

static Bytes only_one_has(const Pair *pair, bool callee_has_it, Bytes name)
{
    return arena_printf(pair->arena, "only the %s has %.*s", callee_has_it ? "callee" : "caller", BYTES_ARG(name));
}

static Bytes values_differ(const Pair *pair, Bytes key, Bytes in_caller, Bytes in_callee)
{
    return arena_printf(pair->arena, "%.*s is \"%.*s\" in the callee and \"%.*s\" in the caller", BYTES_ARG(key),
                        BYTES_ARG(in_callee), BYTES_ARG(in_caller));
}

static Bytes string_conflict(const Pair *pair, Bytes key)
{
    const Attr *in_caller = attr_find_string(pair->caller, key), *in_callee = attr_find_string(pair->callee, key);
    if (!in_caller != !in_callee)
        return only_one_has(pair, in_callee != NULL, key);
    if (in_caller && !bytes_equal(in_caller->text, in_callee->text))
        return values_differ(pair, key, in_caller->text, in_callee->text);
    return no_conflict;
}

static Bytes missing_feature(const Pair *pair, Bytes name)
{
    return arena_printf(pair->arena, "only the callee has target feature %.*s", BYTES_ARG(name));
}

/* The last mention counts. */
static bool feature_is_on(Bytes changes, Bytes name)
{
    bool is_on = false;
    while (changes.size) {
        Bytes change = bytes_split(&changes, ',');
        if (change.size && bytes_equal(bytes_after(change, 1), name))
            is_on = change.data[0] == '+';
    }
    return is_on;
}

/* For machines whose features imply nothing as far as we know. Front ends list the implied ones too. */
static Bytes listed_feature_conflict(const Pair *pair, const Target *caller, const Target *callee)
{
    for (Bytes changes = callee->features; changes.size;) {
        Bytes name = bytes_after(bytes_split(&changes, ','), 1);
        if (feature_is_on(callee->features, name) && !feature_is_on(caller->features, name))
            return missing_feature(pair, name);
    }
    bool is_generic = !callee->cpu.size || bytes_starts_with(callee->cpu, BYTES("generic"));
    return is_generic ? no_conflict : string_conflict(pair, BYTES("target-cpu"));
}

static Bytes configuration_conflict(const Pair *pair)
{
    Bytes conflict = string_conflict(pair, BYTES("target-cpu"));
    return conflict.size ? conflict : string_conflict(pair, BYTES("target-features"));
}

static Bytes target_conflict(const Pair *pair, const Target *caller, const Target *callee)
{
    if (caller->machine == MACHINE_NONE)
        return configuration_conflict(pair);
    if (caller->machine != MACHINE_X86)
        return listed_feature_conflict(pair, caller, callee);
    const char *missing = x86_missing(&caller->x86, &callee->x86);
    return missing ? missing_feature(pair, bytes_of(missing)) : no_conflict;
}

/* A builtin that `strict` forbids and `lax` allows. */
static const Attr *extra_no_builtin(const AttrSet *strict, const AttrSet *lax)
{
    if (attr_find_string(lax, BYTES("no-builtins")))
        return NULL;
    for (uint32_t i = 0; strict && i < strict->count; i++) {
        const Attr *attr = &strict->items[i];
        if (attr->kind == ATTR_STRING && bytes_starts_with(attr->key, BYTES("no-builtin")) &&
            !attr_find_string(lax, attr->key))
            return attr;
    }
    return NULL;
}

/* A mode is "output,input", or one word for both. A dynamic callee takes whatever the caller has. */
static bool denormals_fit(Bytes in_caller, Bytes in_callee)
{
    for (int part = 0; part < 2; part++) {
        Bytes caller_rest = in_caller, callee_rest = in_callee;
        Bytes caller_mode = bytes_split(&caller_rest, ','), callee_mode = bytes_split(&callee_rest, ',');
        if (!bytes_equal(caller_mode, callee_mode) && !bytes_equal(callee_mode, BYTES("dynamic")))
            return false;
        in_caller = caller_rest.size ? caller_rest : caller_mode;
        in_callee = callee_rest.size ? callee_rest : callee_mode;
    }
    return true;
}

/* What denormal_fpenv says for all types or for float, as the string attributes that it replaced would. */
static Bytes denormal_mode(const Pair *pair, const AttrSet *attrs, Bytes key, bool of_float, Bytes otherwise)
{
    static const char *const names[] = {"ieee", "preserve-sign", "positive-zero", "dynamic"};
    const Attr *attr = attr_find(attrs, ATTR_DENORMAL_FPENV);
    if (!attr)
        return attr_text_or(attrs, key, otherwise);
    uint64_t mode = attr->number >> (of_float ? DENORMAL_MODE_BITS : 0) & DENORMAL_MODE_MASK;
    return arena_printf(pair->arena, "%s,%s", names[mode & DENORMALS_DYNAMIC], names[mode >> DENORMALS_BITS]);
}

static Bytes denormal_conflict(const Pair *pair)
{
    const Bytes keys[] = {BYTES("denormal-fp-math"), BYTES("denormal-fp-math-f32")};
    Bytes in_caller = BYTES("ieee"), in_callee = in_caller;
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        in_caller = denormal_mode(pair, pair->caller, keys[i], i, in_caller);
        in_callee = denormal_mode(pair, pair->callee, keys[i], i, in_callee);
        if (!denormals_fit(in_caller, in_callee))
            return values_differ(pair, keys[i], in_caller, in_callee);
    }
    return no_conflict;
}

static Bytes attribute_conflict(const Pair *pair)
{
    const Attr *builtin = extra_no_builtin(pair->callee, pair->caller);
    if (builtin)
        return only_one_has(pair, true, builtin->key);
    if (!pair->model->options->caller_superset_nobuiltin && (builtin = extra_no_builtin(pair->caller, pair->callee)))
        return only_one_has(pair, false, builtin->key);
    for (size_t i = 0; i < COUNT_OF(kinds_that_must_agree); i++) {
        AttrKind kind = kinds_that_must_agree[i];
        if (attr_has(pair->caller, kind) != attr_has(pair->callee, kind))
            return only_one_has(pair, attr_has(pair->callee, kind), bytes_of(attr_name(kind)));
    }
    if (attr_has(pair->callee, ATTR_STRICTFP) && !attr_has(pair->caller, ATTR_STRICTFP))
        return only_one_has(pair, true, bytes_of(attr_name(ATTR_STRICTFP)));
    Bytes conflict = denormal_conflict(pair);
    for (size_t i = 0; !conflict.size && i < COUNT_OF(strings_that_must_agree); i++)
        conflict = string_conflict(pair, bytes_of(strings_that_must_agree[i]));
    return conflict;
}

static bool passes_only_scalars(const IrInst *call)
{
    for (uint32_t i = 0; i <= call->call->argument_count; i++) {
        const IrType *type = i ? ir_operand(call, i - 1)->type : call->value.type;
        if (type->kind == TYPE_VECTOR || ir_type_is_aggregate(type))
            return false;
    }
    return true;
}

/* With more features, the callee's own calls could pass vectors in other registers than their targets expect. */
static Bytes convention_conflict(CostModel *model, const IrFunction *caller, const IrFunction *callee)
{
    Pair pair = {model, &model->scratch, caller->attrs.function, callee->attrs.function};
    IR_EACH_BLOCK (block, callee) {
        IR_EACH_INST (inst, block) {
            if (!ir_is_call(inst) || ir_callee(inst)->kind == VALUE_ASM ||
                ir_called_intrinsic(inst) != INTRINSIC_NONE || passes_only_scalars(inst))
                continue;
            if (!ir_called_function(inst) || configuration_conflict(&pair).size)
                return BYTES("the caller has more target features, and the callee passes a vector or aggregate");
        }
    }
    return no_conflict;
}

static Bytes remembered_conflict(CostModel *model, const IrFunction *caller, const IrFunction *callee)
{
    Pair pair = {model, &model->module->arena, caller->attrs.function, callee->attrs.function};
    MapValue *by_caller = int_map_put(&model->arena, &model->conflicts, (uintptr_t)pair.callee, NULL);
    if (!by_caller->pointer)
        by_caller->pointer = ARENA_NEW(&model->arena, IntMap);
    MapValue *known = int_map_put(&model->arena, by_caller->pointer, (uintptr_t)pair.caller, NULL);
    if (!known->pointer) {
        Bytes conflict = no_conflict;
        if (!model->options->ignore_target_compatibility)
            conflict = target_conflict(&pair, target_of(&model->targets, caller), target_of(&model->targets, callee));
        if (!conflict.size)
            conflict = attribute_conflict(&pair);
        known->pointer = ARENA_COPY(&model->arena, Bytes, &conflict, 1);
    }
    return *(const Bytes *)known->pointer;
}

Bytes model_find_conflict(CostModel *model, const IrFunction *caller, const IrFunction *callee)
{
    Bytes conflict = remembered_conflict(model, caller, callee);
    const Target *outer = target_of(&model->targets, caller), *inner = target_of(&model->targets, callee);
    if (conflict.size || model->options->ignore_target_compatibility ||
        memcmp(&outer->x86, &inner->x86, sizeof outer->x86) == 0)
        return conflict;
    return convention_conflict(model, caller, callee);
}
