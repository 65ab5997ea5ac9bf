#include "passes/sample/probe.h"

#include "ir/call.h"
#include "ir/constant.h"
#include "ir/debug.h"
#include "ir/edit.h"
#include "passes/discriminator.h"

#define DESCRIPTORS BYTES("llvm.pseudo_probe_desc")

enum { INDEX_ARGUMENT = 1, FACTOR_ARGUMENT = 3 };

static bool block_probe_of(const IrInst *call, Probe *probe)
{
    if (call->call->argument_count <= FACTOR_ARGUMENT)
        return false;
    const IrValue *index = ir_operand(call, INDEX_ARGUMENT), *factor = ir_operand(call, FACTOR_ARGUMENT);
    if (index->kind != VALUE_INT || factor->kind != VALUE_INT)
        return false;
    *probe = (Probe){(uint32_t)ir_int_value(index), ir_location_discriminator(call->location),
                     (float)ir_int_value(factor) / (float)UINT64_MAX};
    return true;
}

bool probe_of(const IrInst *inst, Probe *probe)
{
    if (!ir_is_call(inst))
        return false;
    if (ir_is_intrinsic_call(inst))
        return ir_called_intrinsic(inst) == INTRINSIC_PSEUDOPROBE && block_probe_of(inst, probe);
    uint32_t packed = ir_location_discriminator(inst->location);
    *probe = (Probe){discriminator_probe_index(packed), 0, discriminator_probe_factor(packed)};
    return discriminator_is_probe(packed);
}

uint64_t probe_share(uint64_t count, float factor)
{
    float share = (float)count * factor;
    return share < (float)UINT64_MAX ? (uint64_t)share : UINT64_MAX;
}

static void set_discriminator(IrInst *inst, uint32_t discriminator)
{
    IrFunction *function = inst->block->function;
    IrModule *module = function->global.module;
    IrLocation location = ir_location(inst->location);
    MdField file = md_get(location.scope, KEY_FILE);
    /* Only the innermost discriminator counts, so they are not nested. The limit guards against a cycle. */
    for (int depth = 0; depth < UINT8_MAX && md_as_number(md_get(location.scope, KEY_DISCRIMINATOR)); depth++)
        location.scope = md_as_node(md_get(location.scope, KEY_SCOPE));
    MdField fields[] = {md_keyed(KEY_SCOPE, md_node_field(location.scope)), md_keyed(KEY_FILE, file),
                        md_keyed(KEY_DISCRIMINATOR, md_number_field(discriminator))};
    location.scope = md_uniqued(module, DI_LEXICAL_BLOCK_FILE, fields, COUNT_OF(fields));
    ir_attach(function, inst, ATTACH_DBG, ir_location_node(module, location, false));
}

void probe_set_call_factor(IrInst *call, float factor)
{
    uint32_t packed = ir_location_discriminator(call->location);
    if (discriminator_is_probe(packed))
        set_discriminator(call, discriminator_with_factor(packed, factor));
}

bool probe_read_checksums(const IrModule *module, IntMap *checksums, Arena *arena)
{
    const IrNamedMetadata *descriptors = ir_find_named_metadata(module, DESCRIPTORS);
    if (!descriptors)
        return false;
    int_map_reserve(arena, checksums, descriptors->nodes.count);
    ARRAY_EACH (node, &descriptors->nodes) {
        bool added;
        MapValue *checksum = int_map_put(arena, checksums, md_as_number(md_at(*node, 0)), &added);
        if (added)
            checksum->number = md_as_number(md_at(*node, 1));
    }
    return true;
}

void probe_strip_function(IrFunction *function)
{
    IR_EACH_BLOCK (block, function) {
        IR_EACH_INST_SAFE (inst, block) {
            uint32_t packed = ir_is_call(inst) ? ir_location_discriminator(inst->location) : 0;
            if (ir_called_intrinsic(inst) == INTRINSIC_PSEUDOPROBE)
                ir_erase(inst);
            else if (discriminator_is_probe(packed))
                set_discriminator(inst, discriminator_without_probe(packed));
        }
    }
}

void probe_strip_descriptors(IrModule *module)
{
    const IrNamedMetadata *descriptors = ir_find_named_metadata(module, DESCRIPTORS);
    size_t kept = 0;
    ARRAY_EACH (named, &module->named_metadata)
        if (*named != descriptors)
            module->named_metadata.items[kept++] = *named;
    module->named_metadata.count = kept;
}
