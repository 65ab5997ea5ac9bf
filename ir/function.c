#include "ir/function.h"

#include "ir/constant.h"
#include "ir/module.h"

#include <assert.h>
#include <stdlib.h>

void ir_function_set_attrs(IrFunction *function, const AttrSet *attrs)
{
    if (function->attrs.function != attrs)
        ir_global_touch(&function->global);
    function->attrs.function = attrs;
}

void ir_body_clear(IrFunction *function, IrBodyState state)
{
    arena_free(&function->arena);
    free(function->retired);
    function->retired = NULL;
    __atomic_store_n(&function->state, state, __ATOMIC_RELAXED);
    function->first = function->last = NULL;
    function->value_limit = function->argument_count;
    function->block_limit = function->name_suffix = 0;
    function->edited = function->spans_stale = function->names_indexed = function->is_skimmed = false;
    function->has_skipped_comments = false;
    function->names = (BytesMap){0};
    for (uint32_t i = 0; i < function->argument_count; i++)
        function->arguments[i].value.uses = NULL;
}

void ir_body_begin(IrFunction *function)
{
    ir_body_clear(function, BODY_LOADED);
    ir_global_touch(&function->global);
    function->edited = function->spans_stale = true;
}

void ir_body_delete(IrFunction *function)
{
    ir_body_clear(function, BODY_NONE);
    ir_global_touch(&function->global);
}

bool ir_body_load(IrFunction *function, Error *err)
{
    assert(!function->is_skimmed);
    if (function->state != BODY_UNLOADED)
        return true;
    const IrLoader *loader = &function->global.module->loader;
    ir_body_clear(function, BODY_LOADED);
    if (!loader->load_body(loader->state, function, err)) {
        ir_body_clear(function, BODY_UNLOADED);
        return false;
    }
    function->edited = false;
    ir_renumber(function);
    return true;
}

bool ir_body_skim(IrFunction *function)
{
    assert(function->state == BODY_UNLOADED);
    const IrModule *module = function->global.module;
    if (!module->loader.skim_body || (module->writer.write && !module->writer.copies_text))
        return false;
    ir_body_clear(function, BODY_LOADED);
    function->is_skimmed = true;
    if (!module->loader.skim_body(module->loader.state, function)) {
        ir_body_clear(function, BODY_UNLOADED);
        return false;
    }
    function->edited = false;
    uint32_t blocks = 0;
    IR_EACH_BLOCK (block, function)
        block->value.id = blocks++;
    return true;
}

void ir_body_release(IrFunction *function)
{
    if (function->state == BODY_LOADED && !function->edited)
        ir_body_clear(function, BODY_UNLOADED);
}

bool ir_body_try_retire(IrFunction *function, Error *err)
{
    if (function->state != BODY_LOADED)
        return true;
    const IrWriter *writer = &function->global.module->writer;
    void *retired = NULL;
    if (writer->retire_body && !(retired = writer->retire_body(writer->state, function, err)))
        return false;
    ir_body_clear(function, BODY_RETIRED);
    function->retired = retired;
    return true;
}

void ir_body_retire(IrFunction *function)
{
    Error later;
    ir_body_try_retire(function, &later);
}

bool ir_body_glance(const IrFunction *function, IrMentionVisitor *visit, void *context)
{
    const IrLoader *loader = &function->global.module->loader;
    return loader->glance && loader->glance(loader->state, function, visit, context);
}

void ir_renumber(IrFunction *function)
{
    assert(!function->is_skimmed);
    uint32_t values = function->argument_count, blocks = 0;
    IR_EACH_BLOCK (block, function) {
        block->value.id = blocks++;
        IR_EACH_INST (inst, block)
            inst->value.id = values++;
    }
    function->value_limit = values;
    function->block_limit = blocks;
}

IrInst *ir_first_non_phi(const IrBlock *block)
{
    IrInst *inst = block->first;
    while (inst && ir_opcode(inst) == OP_PHI)
        inst = inst->next;
    return inst;
}

IrInst *ir_insertion_point(const IrBlock *block)
{
    IrInst *inst = ir_first_non_phi(block);
    return inst && ir_is_eh_pad(inst) ? inst->next : inst;
}

static bool is_address_of(const IrBlockAddress *address, const IrBlock *block)
{
    return address->name.size ? bytes_equal(address->name, block->name) : address->origin == block->origin;
}

IrBlockAddress *ir_block_address(const IrBlock *block)
{
    IrBlockAddress *address = __atomic_load_n(&block->function->block_addresses, __ATOMIC_ACQUIRE);
    while (address && !is_address_of(address, block))
        address = address->next;
    return address;
}

IrBlock *ir_addressed_block(const IrBlockAddress *address)
{
    IR_EACH_BLOCK (block, address->function)
        if (is_address_of(address, block))
            return block;
    return NULL;
}
