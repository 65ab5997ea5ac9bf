/* Makes the copy's source locations say where it was inlined. */
#include "passes/transform/inline/site.h"

/* Bounds the walk through damaged input, whose chains may be cycles. */
enum { MAX_CHAIN = 1 << 16, MAX_LOOP_NESTING = 8 };

typedef struct {
    InlineSite *site;
    MdNode *call_location, *root; /* the root is a distinct copy, which tells this call from others on its line */
    IntMap links;                 /* the copy of each inlinedAt node */
    IntMap locations;
    ARRAY(MdNode *) chain;
} Relocator;

static MdNode *chain_link(IrModule *module, const MdNode *original, MdNode *outer)
{
    IrLocation at = ir_location(original);
    return ir_location_node(module, (IrLocation){at.line, at.column, at.scope, outer}, true);
}

/* A copy of an inlinedAt chain that ends at the call. */
static MdNode *extended_chain(Relocator *relocator, MdNode *link)
{
    InlineSite *site = relocator->site;
    MdNode *outer = NULL;
    for (; link && !(outer = pointer_map_get(&relocator->links, link)) && relocator->chain.count < MAX_CHAIN;
         link = md_as_node(md_get(link, KEY_INLINED_AT)))
        ARRAY_PUSH(site->scratch, &relocator->chain, link);
    if (!outer)
        outer = relocator->root;
    while (relocator->chain.count) {
        link = ARRAY_POP(&relocator->chain);
        outer = chain_link(site->module, link, outer);
        pointer_map_set(site->scratch, &relocator->links, link, outer);
    }
    return outer;
}

static MdNode *relocate(Relocator *relocator, const MdNode *original)
{
    MapValue *slot = int_map_put(relocator->site->scratch, &relocator->locations, (uintptr_t)original, NULL);
    if (!slot->pointer) {
        IrLocation location = ir_location(original);
        location.inlined_at = extended_chain(relocator, location.inlined_at);
        slot->pointer = ir_location_node(relocator->site->module, location, false);
    }
    return slot->pointer;
}

/* A loop's node names where it starts and ends; so may the nodes for the loops that transformations will make of it. */
static MdNode *relocate_loop(Relocator *relocator, MdNode *node, uint32_t depth)
{
    if (md_is(node, DI_LOCATION))
        return relocate(relocator, node);
    if (!md_is(node, MD_TUPLE) || !md_count(node) || depth > MAX_LOOP_NESTING)
        return node;
    uint32_t count = md_count(node);
    bool names_itself = md_as_node(md_at(node, 0)) == node, changed = false;
    MdField *fields = ARENA_COPY(relocator->site->scratch, MdField, md_content(node)->fields, count);
    for (uint32_t i = names_itself; i < count; i++) {
        MdNode *part = md_as_node(fields[i]);
        if (part && (depth == 0 || !md_content(part)->distinct))
            fields[i].node = relocate_loop(relocator, part, depth + 1);
        changed |= part && fields[i].node != part;
    }
    if (names_itself && (changed || depth == 0))
        return inline_self_node(relocator->site->module, fields, count);
    return changed ? md_tuple(relocator->site->module, fields, count) : node;
}

static void drop_debug_info(IrInst *inst)
{
    IR_EACH_RECORD (record, inst)
        ir_record_drop(record);
    inst->records = NULL;
    if (ir_is_debug_call(inst))
        ir_erase(inst);
}

void inline_rebuild_locations(InlineSite *site)
{
    if (!site->call->location)
        return;
    Relocator relocator = {site};
    relocator.root = chain_link(site->module, site->call->location, ir_location(site->call->location).inlined_at);
    bool flattens = attr_find_string(site->caller->attrs.function, BYTES("no-inline-line-tables"));
    /* Code without debug info of its own, and all code if there are to be no inline tables, counts as the call. */
    if (flattens || !md_attached(site->callee->global.attachments, ATTACH_DBG))
        relocator.call_location = surgery_plain_location(site->module, site->call->location);
    EACH_NEW_BLOCK (block, site) {
        IR_EACH_INST_SAFE (inst, block) {
            MdNode *loop = md_attached(inst->attachments, ATTACH_LOOP);
            if (loop)
                ir_attach(site->caller, inst, ATTACH_LOOP, relocate_loop(&relocator, loop, 0));
            if (inst->location && !flattens)
                inst->location = relocate(&relocator, inst->location);
            else if (relocator.call_location && !inline_is_fixed_alloca(inst) &&
                     ir_called_intrinsic(inst) != INTRINSIC_PSEUDOPROBE)
                inst->location = relocator.call_location;
            if (flattens)
                drop_debug_info(inst);
            IR_EACH_RECORD (record, inst)
                record->location = relocate(&relocator, record->location);
        }
    }
}
