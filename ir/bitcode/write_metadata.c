/* The module's metadata. Every node is numbered here, also one that a single body uses; a body has only its own values.
 * The order is: strings, constants, the nodes that are kept from bitcode, and the others. */
#include "ir/bitcode/module_draft.h"

void draft_metadata_users(ModuleDraft *m)
{
    Draft *d = &m->d;
    size_t start = d->words.count;
    ARRAY_EACH (named, &d->module->named_metadata) {
        draft_text_record(d, BC_MD_NAME, (*named)->name);
        ARRAY_EACH (node, &(*named)->nodes)
            draft_word(d, draft_node(d, *node));
        draft_record(d, BC_MD_NAMED_NODE);
    }
    IR_EACH_GLOBAL (global, d->module) {
        const IrFunction *function = ir_as_function(&global->value);
        if (global->removed || !global->attachments || (function && ir_has_body(function)))
            continue;
        draft_word(d, draft_constant(d, &global->value));
        draft_attachments(d, global->attachments);
        draft_record(d, BC_MD_GLOBAL_DECL_ATTACHMENT);
    }
    m->named_metadata = draft_since(d, start);
    ARRAY_EACH (plan, &m->bodies) {
        start = d->words.count;
        draft_attachments(d, plan->function->global.attachments);
        if (plan->function->global.attachments)
            draft_record(d, BC_MD_ATTACHMENT);
        plan->attachments = draft_since(d, start);
    }
}

typedef struct {
    uint32_t entry;
    DraftSpan record;
    bool is_distinct, is_reached;
} DraftedNode;

typedef ARRAY(DraftedNode) DraftedNodes;

/* Until a node has its number, its entry holds its place in the result. */
static DraftedNodes draft_nodes(Draft *d)
{
    DraftedNodes nodes = {0};
    for (uint32_t i = 0; i < d->entries.count; i++) {
        if (d->entries.items[i].kind != ENTRY_NODE)
            continue;
        d->entries.items[i].number = (uint32_t)nodes.count;
        size_t start = d->words.count;
        const MdContent *content = md_peek(d->module, d->entries.items[i].object, &d->scratch);
        draft_node_record(d, content);
        ARRAY_PUSH(d->arena, &nodes, (DraftedNode){i, draft_since(d, start), content->distinct});
        arena_reset(&d->scratch);
    }
    return nodes;
}

/* The next node that the record mentions from word `*at` on and that has not been reached, or NULL. */
static DraftedNode *next_unreached(const Draft *d, const DraftedNodes *nodes, uint32_t *at, uint32_t end)
{
    for (; *at < end; *at += (uint32_t)draft_word_size(&d->words.items[*at])) {
        uint32_t word = d->words.items[*at];
        const DraftEntry *entry = word & TAG_GAP && gap_source(word) == GAP_ENTRY ? draft_entry_at(d, word) : NULL;
        if (entry && entry->kind == ENTRY_NODE && !nodes->items[entry->number].is_reached)
            return &nodes->items[entry->number];
    }
    return NULL;
}

/* LLVM's reader needs a temporary node wherever a uniqued one mentions a later one. So the distinct nodes come first,
 * and each of the rest after those that it mentions. */
static U32Array order_nodes(const Draft *d, const DraftedNodes *nodes)
{
    typedef struct {
        DraftedNode *node;
        uint32_t at;
    } Visit;
    U32Array order = {0};
    ARRAY(Visit) stack = {0};
    ARRAY_EACH (node, nodes)
        if ((node->is_reached = node->is_distinct))
            ARRAY_PUSH(d->arena, &order, (uint32_t)(node - nodes->items));
    ARRAY_EACH (root, nodes) {
        for (DraftedNode *next = root->is_reached ? NULL : root; next || stack.count;) {
            if (next) {
                next->is_reached = true;
                ARRAY_PUSH(d->arena, &stack, (Visit){next, next->record.start});
            }
            Visit *top = &ARRAY_LAST(&stack);
            if (!(next = next_unreached(d, nodes, &top->at, top->node->record.end)))
                ARRAY_PUSH(d->arena, &order, (uint32_t)(ARRAY_POP(&stack).node - nodes->items));
        }
    }
    return order;
}

static void draft_wrapped_constants(ModuleDraft *m)
{
    Draft *d = &m->d;
    U32Array wrapped = draft_entries_of(d, ENTRY_WRAPPED);
    size_t start = d->words.count;
    ARRAY_EACH (index, &wrapped) {
        const IrValue *constant = d->entries.items[*index].object;
        d->entries.items[*index].number = m->metadata_count++;
        draft_type(d, constant->type);
        draft_word(d, draft_constant(d, constant));
        draft_record(d, BC_MD_VALUE);
    }
    m->wrapped = draft_since(d, start);
}

void draft_metadata_nodes(ModuleDraft *m)
{
    Draft *d = &m->d;
    DraftedNodes nodes = draft_nodes(d);
    U32Array order = order_nodes(d, &nodes);
    m->kept = kept_nodes_choose(d);

    kept_nodes_number_strings(&m->kept, &m->metadata_count);
    m->strings = draft_entries_of(d, ENTRY_STRING);
    ARRAY_EACH (index, &m->strings)
        d->entries.items[*index].number = m->metadata_count++;
    m->string_count = m->metadata_count;
    draft_wrapped_constants(m);
    kept_nodes_number(&m->kept, d, &m->metadata_count);
    ARRAY_RESERVE(d->arena, &m->nodes, order.count);
    ARRAY_EACH (place, &order) {
        d->entries.items[nodes.items[*place].entry].number = m->metadata_count++;
        ARRAY_PUSH(d->arena, &m->nodes, nodes.items[*place].record);
    }
}
