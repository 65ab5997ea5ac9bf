#include "ir/bitcode/module_draft.h"

static Bytes text_of(const DraftEntry *entry)
{
    return bytes_make(entry->object, entry->size);
}

/* LLVM numbers the kinds of attachments as it meets them, and prints by those numbers. It assumes the first two scopes.
 */
static void enter_first_names(Draft *d)
{
    if (d->writer->input)
        ARRAY_EACH (kind, &d->writer->input->attachment_kinds)
            if (kind->kind > ATTACH_IMPLICIT_REF)
                draft_text_entry(d, ENTRY_ATTACHMENT_KIND, kind->name);
    draft_text_entry(d, ENTRY_SYNC_SCOPE, BYTES("singlethread"));
    draft_text_entry(d, ENTRY_SYNC_SCOPE, BYTES(""));
}

static void draft_names(Draft *d, EntryKind kind, BitcodeBlockId block)
{
    U32Array names = draft_entries_of(d, kind);
    size_t entered = draft_enter(d, block);
    for (uint32_t number = 0; number < names.count; number++) {
        DraftEntry *entry = &d->entries.items[names.items[number]];
        entry->number = number;
        if (kind == ENTRY_ATTACHMENT_KIND)
            draft_number(d, number);
        draft_text_record(d, kind == ENTRY_ATTACHMENT_KIND ? BC_MD_KIND : BC_TABLE_ENTRY, text_of(entry));
    }
    draft_leave(d, entered);
}

static uint32_t number_of_global(ModuleDraft *m, const IrGlobal *global)
{
    if (global->removed)
        draft_fail(&m->d, "@%.*s was deleted but is still used", BYTES_ARG(global->name));
    return global->removed ? 0 : m->global_numbers[global->value.id];
}

typedef struct {
    uint32_t entry;
    const IrFunction *user; /* NULL for one of the module's constants */
} AddressUse;

typedef ARRAY(AddressUse) AddressUses;

/* Gives the body's entries their numbers, if it has them itself or they are globals, and else a place among the
 * module's. */
static void collect_entries(ModuleDraft *m, const BodyPlan *plan, AddressUses *addresses)
{
    Draft *d = &m->d;
    for (DraftEntry *entry = plan->body->entries; entry < plan->body->entries + plan->body->entry_count; entry++) {
        if (entry->kind == ENTRY_GLOBAL)
            entry->number = number_of_global(m, entry->object);
        else if (entry->kind >= ENTRY_STRING)
            entry->number = gap_index(draft_text_entry(d, entry->kind, text_of(entry)));
        else if (entry->kind > ENTRY_GLOBAL)
            entry->number = gap_index(draft_entry(d, entry->kind, entry->object));
        if (entry->kind == ENTRY_BLOCK)
            ARRAY_PUSH(d->arena, addresses, (AddressUse){entry->number, plan->function});
    }
}

typedef struct {
    BodyPlan *plan;
    IntMap blocks; /* by label */
} AddressedBody;

static void number_address(ModuleDraft *m, AddressUse use, AddressedBody *bodies)
{
    Draft *d = &m->d;
    DraftEntry *entry = &d->entries.items[use.entry];
    const IrBlockAddress *address = entry->object;
    const IrFunction *owner = address->function;
    AddressedBody *body = &bodies[owner->global.value.id];
    if (body->plan && !body->blocks.count)
        for (uint32_t i = 0; i < body->plan->body->block_count; i++)
            int_map_put(d->arena, &body->blocks, body->plan->body->labels[i], NULL)->number = i;
    const MapValue *block = int_map_find(&body->blocks, address_label(address));
    if (!block || !body->plan || block->number == 0)
        return draft_fail(d, "a block address names the entry or no block of @%.*s", BYTES_ARG(owner->global.name));
    entry->number = (uint32_t)block->number;

    uint32_t user = use.user ? number_of_global(m, &use.user->global) : 0;
    AddressTime time = use.user == owner                                         ? ADDRESS_WITHIN_BODY
                       : !use.user || user < number_of_global(m, &owner->global) ? ADDRESS_BEFORE_BODY
                                                                                 : ADDRESS_UNSEEN;
    MapValue *earliest = int_map_put(d->arena, &m->address_times, address_key(owner, entry->number), NULL);
    earliest->number = MAX(earliest->number, (uint64_t)time);
    U32Array *users = &body->plan->address_users;
    if (use.user && use.user != owner && (!users->count || ARRAY_LAST(users) != user))
        ARRAY_PUSH(d->arena, users, user);
}

static void number_globals_and_blocks(ModuleDraft *m, AddressUses *addresses)
{
    Draft *d = &m->d;
    for (size_t i = 0; i < d->entries.count; i++) {
        DraftEntry *entry = &d->entries.items[i];
        if (entry->kind == ENTRY_GLOBAL)
            entry->number = number_of_global(m, entry->object);
        else if (entry->kind == ENTRY_CONSTANT && ((const IrValue *)entry->object)->kind == VALUE_BLOCK_ADDRESS)
            ARRAY_PUSH(d->arena, addresses, (AddressUse){gap_index(draft_entry(d, ENTRY_BLOCK, entry->object))});
    }
    if (!addresses->count)
        return;
    AddressedBody *bodies = ARENA_ZEROED(d->arena, AddressedBody, d->module->global_limit);
    ARRAY_EACH (plan, &m->bodies)
        bodies[plan->function->global.value.id].plan = plan;
    ARRAY_EACH (use, addresses)
        number_address(m, *use, bodies);
}

/* Each step may add entries for the later ones. */
void module_draft_fill(ModuleDraft *m)
{
    Draft *d = &m->d;
    ARRAY_EACH (function, &d->module->functions)
        if ((*function)->retired)
            ARRAY_PUSH(d->arena, &m->bodies, (BodyPlan){*function, (*function)->retired});
    enter_first_names(d);
    draft_globals(m);
    m->globals = draft_since(d, 0);
    draft_metadata_users(m);
    AddressUses addresses = {0};
    ARRAY_EACH (plan, &m->bodies)
        collect_entries(m, plan, &addresses);
    draft_metadata_nodes(m);

    size_t start = d->words.count;
    m->value_count = draft_constant_block(d, m->value_count);
    m->constants = draft_since(d, start);
    draft_attr_blocks(d);
    m->attributes = draft_since(d, m->constants.end);
    m->type_count = draft_type_block(d);
    m->types = draft_since(d, m->attributes.end);
    draft_names(d, ENTRY_ATTACHMENT_KIND, BLOCK_METADATA_KINDS);
    draft_names(d, ENTRY_BUNDLE_TAG, BLOCK_BUNDLE_TAGS);
    draft_names(d, ENTRY_SYNC_SCOPE, BLOCK_SYNC_SCOPES);
    m->names = draft_since(d, m->types.end);
    number_globals_and_blocks(m, &addresses);

    uint32_t *numbers = ARENA_ARRAY(d->arena, uint32_t, d->entries.count);
    for (size_t i = 0; i < d->entries.count; i++)
        numbers[i] = d->entries.items[i].number;
    m->numbers = numbers;
    if (d->words.count > UINT32_MAX || (d->writer->input && d->writer->input->node_total > MAX_PAYLOAD))
        draft_fail(d, "the module is too large to be written as bitcode");
}
