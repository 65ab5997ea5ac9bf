/* The names of local values, kept unique as LLVM keeps them. */
#include "ir/edit.h"

#include "ir/module.h"

/* LLVM's limit for local names. */
enum { LONGEST_NAME = 1024 };

static void index_name(IrFunction *function, IrValue *value, Bytes name)
{
    if (name.size)
        bytes_map_put(&function->arena, &function->names, name, NULL)->pointer = value;
}

static void index_names(IrFunction *function)
{
    function->names_indexed = true;
    for (uint32_t i = 0; i < function->argument_count; i++)
        index_name(function, &function->arguments[i].value, function->arguments[i].name);
    IR_EACH_BLOCK (block, function) {
        index_name(function, &block->value, block->name);
        IR_EACH_INST (inst, block)
            index_name(function, &inst->value, inst->name);
    }
}

/* `base` with the next number. A number that does not fit shortens `base`, and is passed over. */
static Bytes numbered_name(IrFunction *function, Bytes *base)
{
    char digits[10], *end = digits + sizeof digits, *first = end;
    for (uint32_t number = ++function->name_suffix; number; number /= 10)
        *--first = (char)('0' + number % 10);
    size_t digit_count = (size_t)(end - first);
    if (base->size + digit_count > LONGEST_NAME) {
        base->size = LONGEST_NAME - digit_count;
        return numbered_name(function, base);
    }
    char *name = arena_alloc(&function->arena, base->size + digit_count);
    memcpy(name, base->data, base->size);
    memcpy(name + base->size, first, digit_count);
    return bytes_make(name, base->size + digit_count);
}

static Bytes claim(IrFunction *function, IrValue *value, Bytes wanted)
{
    if (!function->names_indexed)
        index_names(function);
    wanted = bytes_first(wanted, LONGEST_NAME);
    Bytes name = bytes_map_get(&function->names, wanted) ? numbered_name(function, &wanted)
                                                         : arena_bytes(&function->arena, wanted);
    MapValue *slot;
    while ((slot = bytes_map_put(&function->arena, &function->names, name, NULL))->pointer)
        name = numbered_name(function, &wanted);
    slot->pointer = value;
    return name;
}

void ir_set_name(IrFunction *function, IrValue *value, Bytes name)
{
    IrInst *inst = ir_as_inst(value);
    IrBlock *block = ir_as_block(value);
    Bytes *own = inst ? &inst->name : block ? &block->name : &ir_as_argument(value)->name;
    if (bytes_equal(*own, name))
        return;
    if (value->uses || (inst ? inst->block != NULL : !block || ir_block_is_placed(block)))
        ir_invalidate_spans(function);
    MapValue *old = own->size ? bytes_map_find(&function->names, *own) : NULL;
    if (old && old->pointer == value)
        old->pointer = NULL;
    *own = (Bytes){0};
    if (name.size)
        *own = claim(function, value, name);
    if (inst) {
        inst->source.size = 0;
    } else if (!block) {
        *own = ir_module_keep(function->global.module, *own);
        ir_global_touch(&function->global);
    }
}
