/* Alias scopes of the copy's own, and the metadata that it inherits from the call. */
#include "passes/transform/inline/site.h"

#include "ir/effects.h"

/* A list holds scopes, and a scope its domain. */
enum { MAX_SCOPE_DEPTH = 4 };

MdNode *inline_self_node(IrModule *module, MdField *fields, uint32_t count)
{
    MdNode *node = md_reserve(module);
    fields[0] = md_node_field(node);
    md_define(module, node, MD_TUPLE, true, fields, count);
    return node;
}

/* Sets of scopes are short, except in a few cases that a table serves. */
static MdNode *unique_members(InlineSite *site, MdField *fields, uint32_t count)
{
    IntMap seen = {0};
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t at = 0;
        if (count > 32)
            at = int_set_add(site->scratch, &seen, fields[i].number) ? kept : 0;
        else
            while (at < kept && fields[at].number != fields[i].number)
                at++;
        if (at == kept)
            fields[kept++] = fields[i];
    }
    return md_tuple(site->module, fields, kept);
}

MdNode *inline_concatenate(InlineSite *site, MdNode *first, MdNode *second)
{
    if (!first || !second)
        return first ? first : second;
    uint32_t first_count = md_count(first), second_count = md_count(second);
    MdField *fields = ARENA_ARRAY(site->scratch, MdField, first_count + second_count);
    memcpy(fields, md_content(first)->fields, first_count * sizeof *fields);
    memcpy(fields + first_count, md_content(second)->fields, second_count * sizeof *fields);
    return unique_members(site, fields, first_count + second_count);
}

/* Scopes and domains that name themselves are anonymous, and each inlining gets its own. Named ones stay. */
static MdNode *clone_scope(InlineSite *site, IntMap *clones, MdNode *node, uint32_t depth)
{
    MdNode *clone = pointer_map_get(clones, node);
    if (clone || depth > MAX_SCOPE_DEPTH || !md_is(node, MD_TUPLE))
        return clone ? clone : node;
    uint32_t count = md_count(node);
    bool is_anonymous = md_as_node(md_at(node, 0)) == node, changed = false;
    MdField *fields = ARENA_COPY(site->scratch, MdField, md_content(node)->fields, count);
    for (uint32_t i = is_anonymous; i < count; i++) {
        MdNode *part = md_as_node(fields[i]);
        if (part)
            fields[i].node = clone_scope(site, clones, part, depth + 1);
        changed |= part && fields[i].node != part;
    }
    clone = is_anonymous ? inline_self_node(site->module, fields, count)
            : changed    ? md_tuple(site->module, fields, count)
                         : node;
    pointer_map_set(site->scratch, clones, node, clone);
    return clone;
}

void inline_clone_scopes(InlineSite *site)
{
    IntMap clones = {0};
    EACH_NEW_BLOCK (block, site) {
        IR_EACH_INST (inst, block) {
            for (MdAttachment *attachment = inst->attachments; attachment; attachment = attachment->next)
                if (attachment->kind == ATTACH_ALIAS_SCOPE || attachment->kind == ATTACH_NOALIAS)
                    attachment->node = clone_scope(site, &clones, attachment->node, 0);
            if (ir_called_intrinsic(inst) != INTRINSIC_EXPERIMENTAL_NOALIAS_SCOPE_DECL ||
                ir_operand(inst, 0)->kind != VALUE_METADATA)
                continue;
            MdField *list = &((IrMdValue *)ir_operand(inst, 0))->operand.field;
            if (md_as_node(*list))
                list->node = clone_scope(site, &clones, list->node, 0);
        }
    }
}

/* One access group is an empty node, and several are a list of those. */
static MdNode *unite_access_groups(InlineSite *site, MdNode *own, MdNode *inherited)
{
    if (!own || own == inherited)
        return inherited;
    MdField first = md_node_field(own), second = md_node_field(inherited);
    return inline_concatenate(site, md_count(own) ? own : md_tuple(site->module, &first, 1),
                              md_count(inherited) ? inherited : md_tuple(site->module, &second, 1));
}

static void inherit(InlineSite *site, MdAttachmentKind kind)
{
    MdNode *inherited = ir_attached(site->call, kind);
    IntMap joined = {0};
    for (IrBlock *block = site->entry; block && inherited; block = block->next) {
        IR_EACH_INST (inst, block) {
            if (!ir_may_read(inst) && !ir_may_write(inst))
                continue;
            MdNode *own = ir_attached(inst, kind);
            MapValue *slot = int_map_put(site->scratch, &joined, (uintptr_t)own, NULL);
            if (!slot->pointer)
                slot->pointer =
                    (kind == ATTACH_ACCESS_GROUP ? unite_access_groups : inline_concatenate)(site, own, inherited);
            ir_attach(site->caller, inst, kind, slot->pointer);
        }
    }
}

void inline_pass_on_metadata(InlineSite *site)
{
    static const MdAttachmentKind kinds[] = {ATTACH_MEM_PARALLEL_LOOP_ACCESS, ATTACH_ACCESS_GROUP, ATTACH_ALIAS_SCOPE,
                                             ATTACH_NOALIAS};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        inherit(site, kinds[i]);
}
