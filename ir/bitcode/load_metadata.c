/* Metadata by number: the module's nodes, references to them, named metadata and attachments. */
#include "ir/bitcode/loader.h"

#include <inttypes.h>

/* Returns the first of them. */
static MdNode *create_nodes(BitcodeLoader *loader, uint32_t scope, const U32Array *places, size_t *next)
{
    IrModule *module = loader->module;
    MdNode *first = &module->nodes[*next];
    ARRAY_EACH (place, places) {
        size_t index = (*next)++;
        module->nodes[index] =
            (MdNode){(uintptr_t)module | 1, index < module->node_count ? (uint32_t)index : IR_NO_NUMBER, {*place, 0}};
        loader->scope_of_node[index] = scope;
    }
    return first;
}

/* Expressions get no number, so that they are printed in place. */
void bitcode_create_nodes(BitcodeLoader *loader)
{
    IrModule *module = loader->module;
    BitcodeScope *scopes = loader->scopes;
    size_t scope_count = loader->outline.bodies.count + 1, expression_count = 0;
    for (size_t i = 0; i < scope_count; i++) {
        module->node_count += scopes[i].node_places.count;
        expression_count += scopes[i].expression_places.count;
    }
    loader->node_total = module->node_count + expression_count;
    module->nodes = ARENA_ARRAY(&loader->arena, MdNode, loader->node_total);
    loader->scope_of_node = ARENA_ARRAY(&loader->arena, uint32_t, loader->node_total);
    size_t next_node = 0, next_expression = module->node_count;
    for (uint32_t i = 0; i < scope_count; i++) {
        scopes[i].nodes = create_nodes(loader, i, &scopes[i].node_places, &next_node);
        scopes[i].expressions = create_nodes(loader, i, &scopes[i].expression_places, &next_expression);
    }
}

/* Finds the scope that has `*number`, and makes the number count from that scope's start. */
static const BitcodeScope *owner_of(const BitcodeLoader *loader, const BitcodeScope *scope, uint64_t *number)
{
    const BitcodeScope *module = loader->scopes;
    uint64_t shared = module->string_count + module->slots.count;
    if (*number < shared || scope == module)
        return module;
    *number -= shared;
    return scope;
}

const MetadataSlot *bitcode_slot(const BitcodeLoader *loader, const BitcodeScope **scope, uint64_t number)
{
    *scope = owner_of(loader, *scope, &number);
    number -= (*scope)->string_count;
    return number < (*scope)->slots.count ? &(*scope)->slots.items[number] : NULL;
}

MdField bitcode_metadata(const BitcodeLoader *loader, const BitcodeScope *scope, BitReader *r, uint64_t number)
{
    uint64_t index = number;
    scope = owner_of(loader, scope, &index);
    if (index < scope->string_count) {
        const uint32_t *starts = &scope->string_starts[index];
        return md_string_field(bytes_make(scope->characters + starts[0], starts[1] - starts[0]));
    }
    index -= scope->string_count;
    if (index >= scope->slots.count || scope->slots.items[index].kind == SLOT_LIST) {
        bit_fail(r, "undefined metadata %" PRIu64, number);
        return md_node_field(NULL);
    }
    MetadataSlot slot = scope->slots.items[index];
    if (slot.kind == SLOT_VALUE)
        return md_value_field(bitcode_constant(loader, r, scope->numbers.items[slot.index + 1]));
    return md_node_field(&(slot.kind == SLOT_NODE ? scope->nodes : scope->expressions)[slot.index]);
}

MdNode *bitcode_node(const BitcodeLoader *loader, const BitcodeScope *scope, BitReader *r, uint64_t number)
{
    MdNode *node = md_as_node(bitcode_metadata(loader, scope, r, number));
    if (!node)
        bit_fail(r, "metadata %" PRIu64 " is not a node", number);
    return node;
}

MdAttachment *bitcode_attachments(const BitcodeLoader *loader, const BitcodeScope *scope, BitReader *r, uint32_t first,
                                  Arena *arena)
{
    MdAttachment *list = NULL, **end = &list;
    for (uint32_t i = first; i < r->count && bit_need(r, (uint64_t)i + 2); i += 2) {
        if (r->operands[i] >= loader->attachment_kinds.count) {
            bit_fail(r, "undefined metadata kind %" PRIu64, r->operands[i]);
            break;
        }
        AttachmentKind kind = loader->attachment_kinds.items[r->operands[i]];
        *end = ARENA_ARRAY(arena, MdAttachment, 1);
        **end = (MdAttachment){NULL, kind.kind, kind.name, bitcode_node(loader, scope, r, r->operands[i + 1])};
        end = &(*end)->next;
    }
    return list;
}

static void attach_to_global(BitcodeLoader *loader, BitReader *r)
{
    IrGlobal *global = ir_as_global(bitcode_constant(loader, r, r->operands[0]));
    if (global)
        global->attachments = bitcode_attachments(loader, loader->scopes, r, 1, &loader->module->arena);
    else
        bit_fail(r, "an attachment belongs to no global");
}

void bitcode_read_named_metadata(BitcodeLoader *loader, BitReader *r)
{
    const BitcodeScope *scope = loader->scopes;
    Bytes name = {0};
    ARRAY_EACH (place, &scope->later_records) {
        if (!bit_record_at(r, scope->base + *place))
            return;
        if (r->code == BC_MD_NAME) {
            name = bit_text(r, 0, &loader->arena);
        } else if (r->code == BC_MD_GLOBAL_DECL_ATTACHMENT) {
            attach_to_global(loader, r);
        } else if (name.size || bit_fail(r, "named metadata has no name")) {
            IrNamedMetadata *named = ir_named_metadata(loader->module, name);
            for (uint32_t i = 0; i < r->count; i++)
                ARRAY_PUSH(&loader->module->arena, &named->nodes, bitcode_node(loader, scope, r, r->operands[i]));
            name.size = 0;
        }
    }
}
