#include "passes/inline/target.h"

#include "ir/constant.h"

static uint32_t x86_vector_bits(const X86Tables *tables, const Target *target)
{
    /* With AVX-512's shorter forms at hand, tunings prefer them. */
    if (x86_has(tables, &target->x86, BYTES("avx512f")) && !x86_has(tables, &target->x86, BYTES("avx512vl")))
        return 512;
    if (x86_has(tables, &target->x86, BYTES("avx")))
        return 256;
    return x86_has(tables, &target->x86, BYTES("sse2")) ? 128 : 0;
}

static void configure_x86(Targets *targets, const IrFunction *function, Target *target)
{
    if (!targets->x86)
        targets->x86 = x86_tables_create(&targets->arena);
    Bytes triple = function->global.module->triple;
    target->machine = MACHINE_X86;
    target->x86 = x86_features(targets->x86, target->word_bits == 64, target->cpu,
                               attr_text_or(function->attrs.function, BYTES("tune-cpu"), BYTES("")), target->features);
    target->vector_bits = x86_vector_bits(targets->x86, target);
    if (target->soft_float)
        x86_add(targets->x86, &target->x86, BYTES("soft-float"));
    target->soft_float = x86_has(targets->x86, &target->x86, BYTES("soft-float"));
    target->has_jump_tables &= !x86_has(targets->x86, &target->x86, BYTES("retpoline-indirect-branches")) &&
                               !x86_has(targets->x86, &target->x86, BYTES("lvi-cfi"));
    target->is_position_independent =
        bytes_contains(triple, BYTES("-apple-")) || bytes_contains(triple, BYTES("-windows"));
}

const Target *target_of(Targets *targets, const IrFunction *function)
{
    Target *target = pointer_map_get(&targets->by_attrs, function->attrs.function);
    if (target)
        return target;
    target = ARENA_ARRAY(&targets->arena, Target, 1);
    *target = (Target){
        .layout = targets->layout,
        .cpu = attr_text_or(function->attrs.function, BYTES("target-cpu"), BYTES("")),
        .features = attr_text_or(function->attrs.function, BYTES("target-features"), BYTES("")),
        .word_bits = ir_pointer_bits(targets->layout, 0),
        .vector_bits = 128,
        .soft_float = attr_is_true(function->attrs.function, BYTES("use-soft-float")),
        .has_jump_tables = !attr_is_true(function->attrs.function, BYTES("no-jump-tables")),
    };
    Bytes triple = function->global.module->triple, arch = bytes_split(&triple, '-');
    if (bytes_in_list(arch, "x86_64 x86_64h amd64 i386 i486 i586 i686")) {
        target->word_bits = arch.data[0] == 'i' ? 32 : 64;
        configure_x86(targets, function, target);
    } else if (bytes_starts_with(arch, BYTES("aarch64")) || bytes_starts_with(arch, BYTES("arm64"))) {
        target->machine = MACHINE_AARCH64;
    } else if (arch.size && !bytes_equal(arch, BYTES("unknown"))) {
        target->machine = MACHINE_OTHER;
    }
    pointer_map_set(&targets->arena, &targets->by_attrs, function->attrs.function, target);
    return target;
}

bool target_lowers_to_call(const IrFunction *callee)
{
    if (callee->intrinsic != INTRINSIC_NONE)
        return false;
    Bytes name = callee->global.name;
    if (ir_linkage_is_local(callee->global.linkage) || name.size < 3 || name.size > sizeof "copysign" ||
        !strchr("acefklprst", name.data[0]))
        return true;
    const char *in_all_precisions =
        "copysign fabs fmin fmax sin cos tan asin acos atan atan2 sinh cosh tanh sqrt exp10 pow exp2";
    bool has_precision = bytes_ends_with(name, BYTES("f")) || bytes_ends_with(name, BYTES("l"));
    return !bytes_in_list(bytes_first(name, name.size - has_precision), in_all_precisions) &&
           !bytes_in_list(name, "floor floorf ceil round ffs ffsl abs labs llabs");
}

/* The distance between the least and the greatest case, saturating. */
static uint64_t case_spread(const IrInst *inst)
{
    int64_t least = INT64_MAX, greatest = INT64_MIN;
    for (uint32_t i = 2; i < inst->operand_count; i += 2) {
        const IrValue *value = ir_operand(inst, i);
        int64_t low = ir_int_signed(value);
        if (value->type->width > 64 && ((const IrNumber *)value)->words[1] != (low < 0 ? UINT64_MAX : 0))
            return UINT64_MAX - 1;
        least = MIN(least, low);
        greatest = MAX(greatest, low);
    }
    return MIN((uint64_t)greatest - (uint64_t)least, UINT64_MAX - 1);
}

/* Whether a mask for each target beats comparisons. */
static bool suits_bit_tests(const IrInst *inst, uint32_t cases)
{
    static const uint32_t least_cases[] = {UINT32_MAX, 3, 5, 6};
    const IrValue *targets[COUNT_OF(least_cases) - 1];
    size_t count = 0;
    for (uint32_t i = 3; i < inst->operand_count; i += 2) {
        size_t at = 0;
        while (at < count && targets[at] != ir_operand(inst, i))
            at++;
        if (at == COUNT_OF(targets))
            return false;
        targets[at] = ir_operand(inst, i);
        count = MAX(count, at + 1);
    }
    return cases >= least_cases[count];
}

SwitchLowering target_lower_switch(const Target *target, const IrInst *inst, bool for_size)
{
    uint32_t cases = inst->operand_count / 2 - 1;
    if (target->machine == MACHINE_NONE || !cases)
        return (SwitchLowering){cases, 0};
    uint64_t range = case_spread(inst) + 1;
    if (range <= ir_index_bits(target->layout, 0) && suits_bit_tests(inst, cases))
        return (SwitchLowering){1, 0};
    bool wants_large_tables =
        target->machine == MACHINE_AARCH64 && !ir_function_has_attr(inst->block->function, ATTR_MINSIZE);
    uint32_t least_cases = wants_large_tables ? 10 : 4, least_density = for_size ? 40 : 10;
    if (target->has_jump_tables && cases >= least_cases && range <= UINT32_MAX &&
        (uint64_t)cases * 100 >= range * least_density)
        return (SwitchLowering){1, (uint32_t)range};
    return (SwitchLowering){cases, 0};
}
