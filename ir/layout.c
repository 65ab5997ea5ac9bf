#include "ir/layout.h"

#include "ir/constant.h"
#include "ir/triple.h"
#include "support/search.h"

typedef struct {
    uint64_t bits;
    uint64_t abi, preferred;
    bool sized, scalable;
} Measure;

typedef struct {
    Measure measure;
    uint64_t offsets[];
} StructLayout;

/* Identified structs may nest without limit, and in bad input even hold themselves. */
enum { MAX_LAYOUT_DEPTH = 2 * IR_MAX_NESTING };

static const Measure unsized = {.abi = 1, .preferred = 1};

static void set_rule(IrLayout *layout, IrLayoutRules *rules, IrLayoutRule rule)
{
    size_t at = 0;
    while (at < rules->count && rules->items[at].key < rule.key)
        at++;
    if (at == rules->count || rules->items[at].key != rule.key) {
        ARRAY_PUSH(&layout->arena, rules, rule);
        memmove(rules->items + at + 1, rules->items + at, (rules->count - at - 1) * sizeof rule);
    }
    rules->items[at] = rule;
}

/* The next number of a part such as "270:32:32", or `fallback`. */
static uint32_t next_number(Bytes *part, uint32_t fallback)
{
    uint64_t number;
    return bytes_parse_u64(bytes_split(part, ':'), 10, &number) && number <= IR_MAX_ADDRESS_SPACE ? (uint32_t)number
                                                                                                  : fallback;
}

static uint32_t next_alignment(Bytes *part, uint32_t fallback)
{
    uint32_t bytes = next_number(part, fallback * 8) / 8;
    return bytes && !(bytes & (bytes - 1)) ? bytes : 1;
}

static IrLayoutRule read_rule(Bytes part)
{
    IrLayoutRule rule = {.key = next_number(&part, 0)};
    rule.abi = next_alignment(&part, 1);
    rule.preferred = next_alignment(&part, rule.abi);
    return rule;
}

static void read_pointer_rule(IrLayout *layout, Bytes part)
{
    bool non_integral = false;
    while (bytes_consume(&part, BYTES("u")) || bytes_consume(&part, BYTES("e")))
        non_integral = true;
    IrLayoutRule rule = {.key = next_number(&part, 0)};
    rule.pointer_bits = next_number(&part, 0);
    rule.abi = next_alignment(&part, 1);
    rule.preferred = next_alignment(&part, rule.abi);
    rule.index_bits = next_number(&part, rule.pointer_bits);
    if (!rule.index_bits || rule.index_bits > rule.pointer_bits || rule.pointer_bits > IR_MAX_INT_WIDTH)
        return;
    set_rule(layout, &layout->pointers, rule);
    if (non_integral)
        ARRAY_PUSH(&layout->arena, &layout->non_integral_spaces, rule.key);
}

static void read_part(IrLayout *layout, Bytes part)
{
    Bytes rest = bytes_after(part, 1);
    switch (part.size ? part.data[0] : 0) {
    case 'E':
    case 'e':
        layout->big_endian = part.data[0] == 'E';
        break;
    case 'A':
        layout->alloca_address_space = next_number(&rest, 0);
        break;
    case 'S':
        layout->stack_alignment = next_number(&rest, 0) / 8;
        break;
    case 'F':
        layout->function_pointers_follow_functions = bytes_starts_with(rest, BYTES("n"));
        rest = bytes_after(rest, 1);
        layout->function_pointer_alignment = next_alignment(&rest, 1);
        break;
    case 'p':
        read_pointer_rule(layout, rest);
        break;
    case 'i':
        set_rule(layout, &layout->integers, read_rule(rest));
        break;
    case 'f':
        set_rule(layout, &layout->floats, read_rule(rest));
        break;
    case 'v':
        set_rule(layout, &layout->vectors, read_rule(rest));
        break;
    case 'a':
        layout->aggregate = read_rule(rest);
        break;
    case 'n': {
        U32Array *list = bytes_consume(&rest, BYTES("i:")) ? &layout->non_integral_spaces : &layout->native_widths;
        while (rest.size)
            ARRAY_PUSH(&layout->arena, list, next_number(&rest, 0));
        break;
    }
    }
}

static void read_parts(IrLayout *layout, Bytes text)
{
    while (text.size)
        read_part(layout, bytes_split(&text, '-'));
}

void ir_layout_init(IrLayout *layout, IrModule *module)
{
    *layout = (IrLayout){.module = module};
    read_parts(layout, BYTES("p:64:64-a:0:64-i1:8-i8:8-i16:16-i32:32-i64:32:64-f16:16-f32:32-f64:64-f128:128"));
    bool is_inferred = !module->data_layout.size && module->release.infers_data_layout;
    read_parts(layout, is_inferred ? triple_data_layout(module->triple) : module->data_layout);
}

void ir_layout_free(IrLayout *layout)
{
    arena_free(&layout->arena);
}

static const IrLayoutRule *exact_rule(const IrLayoutRules *rules, uint64_t key)
{
    for (size_t i = 0; i < rules->count; i++)
        if (rules->items[i].key == key)
            return &rules->items[i];
    return NULL;
}

static const IrLayoutRule *pointer_rule(const IrLayout *layout, uint32_t address_space)
{
    const IrLayoutRule *rule = exact_rule(&layout->pointers, address_space);
    return rule ? rule : layout->pointers.items;
}

/* That of the next wider integer, or else of the widest. */
static const IrLayoutRule *integer_rule(const IrLayout *layout, uint32_t bits)
{
    const IrLayoutRule *rule = layout->integers.items;
    while (rule->key < bits && rule != &ARRAY_LAST(&layout->integers))
        rule++;
    return rule;
}

static uint64_t align_up(uint64_t size, uint64_t alignment)
{
    return (size + alignment - 1) & ~(alignment - 1);
}

static uint64_t allocated_bytes(Measure measure)
{
    return align_up((measure.bits + 7) / 8, measure.abi);
}

/* Without a rule, the alignment is the size rounded up to a power of two. */
static Measure ruled(uint64_t bits, const IrLayoutRule *rule)
{
    uint64_t natural = 1;
    while (!rule && natural < (bits + 7) / 8)
        natural *= 2;
    return (Measure){bits, rule ? rule->abi : natural, rule ? rule->preferred : natural, true, false};
}

static Measure measure_type(IrLayout *layout, const IrType *type, uint32_t depth);

static const StructLayout *struct_layout(IrLayout *layout, const IrType *type, uint32_t depth)
{
    StructLayout *result = pointer_map_get(&layout->structs, type);
    if (result)
        return result;
    result = arena_zeroed(&layout->arena, sizeof *result + type->member_count * sizeof(uint64_t));
    result->measure = unsized;
    pointer_map_set(&layout->arena, &layout->structs, type, result);

    Measure whole = {.abi = 1, .sized = !type->is_opaque};
    uint64_t size = 0;
    for (uint32_t i = 0; i < type->member_count; i++) {
        Measure field = measure_type(layout, type->members[i], depth + 1);
        uint64_t alignment = type->is_packed ? 1 : field.abi;
        result->offsets[i] = align_up(size, alignment);
        size = result->offsets[i] + allocated_bytes(field);
        whole.abi = MAX(whole.abi, alignment);
        whole.sized &= field.sized;
        whole.scalable |= field.scalable;
    }
    whole.bits = align_up(size, whole.abi) * 8;
    whole.preferred = MAX(whole.abi, layout->aggregate.preferred);
    if (!type->is_packed)
        whole.abi = MAX(whole.abi, layout->aggregate.abi);
    if (whole.sized)
        result->measure = whole;
    return result;
}

static Measure measure_type(IrLayout *layout, const IrType *type, uint32_t depth)
{
    if (depth > MAX_LAYOUT_DEPTH)
        return unsized;
    switch (type->kind) {
    case TYPE_INT:
        return ruled(type->width, integer_rule(layout, type->width));
    case TYPE_POINTER: {
        const IrLayoutRule *rule = pointer_rule(layout, type->address_space);
        return ruled(rule->pointer_bits, rule);
    }
    case TYPE_STRUCT:
        return struct_layout(layout, type, depth)->measure;
    case TYPE_ARRAY: {
        Measure measure = measure_type(layout, type->element, depth + 1);
        measure.bits = allocated_bytes(measure) * 8 * type->length;
        return measure;
    }
    case TYPE_VECTOR: {
        uint64_t bits = measure_type(layout, type->element, depth + 1).bits * type->length;
        Measure measure = ruled(bits, exact_rule(&layout->vectors, bits));
        measure.scalable = type->is_scalable;
        return measure;
    }
    case TYPE_X86_MMX:
        return ruled(64, exact_rule(&layout->vectors, 64));
    case TYPE_X86_AMX:
        return (Measure){8192, 64, 64, true, false};
    default: {
        uint32_t bits = ir_type_scalar_bits(type);
        return bits ? ruled(bits, exact_rule(&layout->floats, bits)) : unsized;
    }
    }
}

bool ir_type_is_sized(IrLayout *layout, const IrType *type)
{
    return measure_type(layout, type, 0).sized;
}

bool ir_type_is_scalable(IrLayout *layout, const IrType *type)
{
    return measure_type(layout, type, 0).scalable;
}

uint64_t ir_size_in_bits(IrLayout *layout, const IrType *type)
{
    return measure_type(layout, type, 0).bits;
}

uint64_t ir_store_size(IrLayout *layout, const IrType *type)
{
    return (ir_size_in_bits(layout, type) + 7) / 8;
}

uint64_t ir_alloc_size(IrLayout *layout, const IrType *type)
{
    return allocated_bytes(measure_type(layout, type, 0));
}

uint64_t ir_abi_alignment(IrLayout *layout, const IrType *type)
{
    return measure_type(layout, type, 0).abi;
}

uint64_t ir_preferred_alignment(IrLayout *layout, const IrType *type)
{
    return measure_type(layout, type, 0).preferred;
}

uint64_t ir_field_offset(IrLayout *layout, const IrType *structure, uint32_t field)
{
    return struct_layout(layout, structure, 0)->offsets[field];
}

uint32_t ir_field_at(IrLayout *layout, const IrType *structure, uint64_t offset)
{
    const uint64_t *offsets = struct_layout(layout, structure, 0)->offsets;
    LOWER_BOUND(next, structure->member_count, offsets[next] <= offset);
    return next ? (uint32_t)next - 1 : 0;
}

uint32_t ir_pointer_bits(const IrLayout *layout, uint32_t address_space)
{
    return pointer_rule(layout, address_space)->pointer_bits;
}

uint32_t ir_index_bits(const IrLayout *layout, uint32_t address_space)
{
    return pointer_rule(layout, address_space)->index_bits;
}

static bool is_listed(const U32Array *list, uint32_t number)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i] == number)
            return true;
    return false;
}

bool ir_is_native_width(const IrLayout *layout, uint32_t bits)
{
    return is_listed(&layout->native_widths, bits);
}

bool ir_is_non_integral(const IrLayout *layout, const IrType *type)
{
    type = ir_type_scalar(type);
    return type->kind == TYPE_POINTER && is_listed(&layout->non_integral_spaces, type->address_space);
}

bool ir_alloca_size(IrLayout *layout, const IrInst *alloca, uint64_t *size)
{
    const IrValue *count = ir_operand(alloca, 0);
    Measure element = measure_type(layout, alloca->subject, 0);
    return count->kind == VALUE_INT && count->type->width <= 64 && element.sized && !element.scalable &&
           !__builtin_mul_overflow(allocated_bytes(element), ir_int_value(count), size);
}

bool ir_alloca_is_static(const IrInst *alloca)
{
    return ir_operand(alloca, 0)->kind == VALUE_INT && !(alloca->flags & IR_INALLOCA) && alloca->block &&
           !alloca->block->previous;
}
