/* A function block: load_body.c in reverse. */
#include "ir/bitcode/write_body.h"

#include "support/sort.h"

/* Guesses that spare most bodies from growing their arrays. */
enum { WORDS_PER_VALUE = 8, SPARE_ENTRIES = 16, VALUES_PER_ENTRY = 4 };

/* Returns the number of blocks. */
static uint32_t number_locals(BodyDraft *b)
{
    b->inst_numbers = ARENA_ARRAY(b->d.arena, uint32_t, b->function->value_limit);
    b->block_numbers = ARENA_ARRAY(b->d.arena, uint32_t, b->function->block_limit);
    uint32_t blocks = 0, results = 0;
    IR_EACH_BLOCK (block, b->function) {
        b->block_numbers[block->value.id] = blocks++;
        IR_EACH_INST (inst, block) {
            b->inst_numbers[inst->value.id] = results;
            results += inst->value.type->kind != TYPE_VOID;
        }
    }
    return blocks;
}

/* An instruction that has more to it than its record. */
typedef struct {
    const IrInst *inst;
    uint32_t position;
} Annotated;

typedef ARRAY(Annotated) AnnotatedList;

static AnnotatedList draft_code(BodyDraft *b)
{
    Draft *d = &b->d;
    AnnotatedList annotated = {0};
    const MdNode *location = NULL;
    uint32_t position = 0;
    IR_EACH_BLOCK (block, b->function) {
        IR_EACH_INST (inst, block) {
            draft_instruction(b, inst);
            if (inst->location && inst->location == location)
                draft_record(d, BC_BODY_DEBUG_LOC_AGAIN);
            else if (inst->location)
                draft_location(d, location = inst->location);
            IR_EACH_RECORD (record, inst)
                draft_debug_record(b, record);
            if (inst->attachments || inst->name.size)
                ARRAY_PUSH(d->arena, &annotated, (Annotated){inst, position});
            position++;
        }
    }
    return annotated;
}

/* For a value of the body, or a constant that it mentions. */
static Gap absolute(BodyDraft *b, const IrValue *value, uint32_t first_inst)
{
    if (!ir_is_local(value))
        return draft_constant(&b->d, value);
    draft_require(&b->d, value->kind != VALUE_BLOCK, "a label as metadata");
    return gap_for(GAP_LOCAL_VALUE, value->kind == VALUE_INST ? first_inst + b->inst_numbers[value->id] : value->id);
}

static void draft_local_metadata(BodyDraft *b, uint32_t first_inst)
{
    Draft *d = &b->d;
    size_t entered = draft_enter(d, BLOCK_METADATA);
    ARRAY_EACH (item, &b->metadata) {
        if (item->value) {
            draft_type(d, item->value->type);
            draft_word(d, absolute(b, item->value, first_inst));
        }
        for (uint32_t i = 0; item->list && i < item->list->count; i++)
            draft_word(d, draft_wrapped_value(b, item->list->values[i].value));
        draft_record(d, item->value ? BC_MD_VALUE : BC_MD_ARG_LIST);
    }
    draft_leave(d, entered);
}

static void draft_name(BodyDraft *b, const IrValue *value, Bytes name, uint32_t first_inst)
{
    if (!name.size)
        return;
    if (value->kind == VALUE_BLOCK)
        draft_number(&b->d, b->block_numbers[value->id]);
    else
        draft_word(&b->d, absolute(b, value, first_inst));
    draft_text_record(&b->d, value->kind == VALUE_BLOCK ? BC_NAME_BLOCK : BC_NAME_VALUE, name);
}

static void draft_names(BodyDraft *b, const AnnotatedList *annotated, uint32_t first_inst)
{
    size_t entered = draft_enter(&b->d, BLOCK_VALUE_NAMES);
    for (uint32_t i = 0; i < b->function->argument_count; i++)
        draft_name(b, &b->function->arguments[i].value, b->function->arguments[i].name, first_inst);
    IR_EACH_BLOCK (block, b->function)
        draft_name(b, &block->value, block->name, first_inst);
    ARRAY_EACH (item, annotated)
        draft_name(b, &item->inst->value, item->inst->name, first_inst);
    draft_leave(&b->d, entered);
}

static void draft_inst_attachments(Draft *d, const AnnotatedList *annotated)
{
    ARRAY_EACH (item, annotated) {
        if (!item->inst->attachments)
            continue;
        draft_number(d, item->position);
        draft_attachments(d, item->inst->attachments);
        draft_record(d, BC_MD_ATTACHMENT);
    }
}

/* By the label of a block whose address the body mentions: the number + 1 of the first block that does. */
static void note_addresses(const BodyDraft *b, const IrValue *operand, const IrBlock *user, IntMap *first_users)
{
    const IrBlockAddress *address = (const IrBlockAddress *)operand;
    if (operand->kind == VALUE_BLOCK_ADDRESS && address->function == b->function) {
        MapValue *slot = int_map_put(b->d.arena, first_users, address_label(address), NULL);
        slot->number = slot->number ? slot->number : b->block_numbers[user->value.id] + 1;
    }
    for (uint32_t i = 0; operand->kind >= VALUE_AGGREGATE && i < ir_const_part_count(operand); i++)
        note_addresses(b, ir_const_part(operand, i), user, first_users);
}

static IntMap first_users_of_addresses(const BodyDraft *b)
{
    IntMap first_users = {0};
    if (!b->d.module->dialect.lazy_block_addresses || !__atomic_load_n(&b->function->block_addresses, __ATOMIC_ACQUIRE))
        return first_users;
    IR_EACH_BLOCK (block, b->function)
        IR_EACH_INST (inst, block)
            for (uint32_t i = 0; i < inst->operand_count; i++)
                note_addresses(b, ir_operand(inst, i), block, &first_users);
    return first_users;
}

/* Reading puts the use from the last block first. The order of a block's uses is that of its predecessors, which
 * decides where counters go; no pass of ours depends on the order of other uses. */
static U32Array list_use_orders(const BodyDraft *b)
{
    Arena *arena = b->d.arena;
    IntMap first_users = first_users_of_addresses(b);
    U32Array orders = {0};
    U64Array uses = {0}; /* how far the user's block is from the end, then the use's place in the list */
    IR_EACH_BLOCK (block, b->function) {
        bool in_order = true;
        uses.count = 0;
        IR_EACH_USE (use, &block->value) {
            uint64_t key = (uint64_t)~b->block_numbers[use->user->block->value.id] << 32 | uses.count;
            in_order &= !uses.count || ARRAY_LAST(&uses) < key;
            ARRAY_PUSH(arena, &uses, key);
        }
        if (in_order)
            continue;
        sort_u64(uses.items, uses.count);
        const MapValue *first_user = int_map_find(&first_users, block_label(block));
        UseOrder order = {b->block_numbers[block->value.id], (uint32_t)uses.count, 0};
        ARRAY_EACH (use, &uses)
            order.newer_than_address += !first_user || (uint32_t)(~*use >> 32) >= first_user->number - 1;
        ARRAY_PUSH(arena, &orders, order.block);
        ARRAY_PUSH(arena, &orders, order.count);
        ARRAY_PUSH(arena, &orders, order.newer_than_address);
        ARRAY_EACH (use, &uses)
            ARRAY_PUSH(arena, &orders, (uint32_t)*use);
    }
    return orders;
}

static void *pack(char **at, const void *data, size_t size)
{
    *at += size;
    return size ? memcpy(*at - size, data, size) : *at;
}

static RetiredBody *pack_body(const BodyDraft *b, RetiredBody body)
{
    const Draft *d = &b->d;
    U32Array orders = list_use_orders(b);
    size_t label_size = body.block_count * sizeof(uint64_t), entry_size = d->entries.count * sizeof(DraftEntry);
    RetiredBody *packed =
        checked_malloc(sizeof body + label_size + entry_size + (d->words.count + orders.count) * sizeof(uint32_t));
    uint64_t *labels = (uint64_t *)(packed + 1);
    IR_EACH_BLOCK (block, b->function)
        labels[b->block_numbers[block->value.id]] = block_label(block);
    char *at = (char *)labels + label_size;
    body.labels = labels;
    body.entries = pack(&at, d->entries.items, entry_size);
    body.entry_count = (uint32_t)d->entries.count;
    body.words = pack(&at, d->words.items, d->words.count * sizeof(uint32_t));
    body.use_orders = pack(&at, orders.items, orders.count * sizeof(uint32_t));
    body.use_order_size = (uint32_t)orders.count;
    *packed = body;
    return packed;
}

void *bitcode_retire_body(void *state, IrFunction *function, Error *err)
{
    Arena arena = {0};
    BodyDraft b = {{state, function->global.module, &arena}, function};
    Draft *d = &b.d;
    size_t entries = SPARE_ENTRIES + function->value_limit / VALUES_PER_ENTRY;
    ARRAY_RESERVE(&arena, &d->words, (size_t)function->value_limit * WORDS_PER_VALUE);
    ARRAY_RESERVE(&arena, &d->entries, entries);
    int_map_reserve(&arena, &d->by_object, entries);

    RetiredBody body = {.block_count = number_locals(&b)};
    AnnotatedList annotated = draft_code(&b);
    body.code = draft_since(d, 0);
    draft_number(d, body.block_count);
    draft_record(d, BC_BODY_BLOCK_COUNT);
    body.first_inst = draft_constant_block(d, function->argument_count);
    draft_local_metadata(&b, body.first_inst);
    body.head = draft_since(d, body.code.end);
    draft_names(&b, &annotated, body.first_inst);
    body.names = draft_since(d, body.head.end);
    draft_inst_attachments(d, &annotated);
    body.attachments = draft_since(d, body.names.end);
    ARRAY_EACH (entry, &d->entries)
        if (entry->kind == ENTRY_INST)
            entry->number = body.first_inst + b.inst_numbers[((const IrValue *)entry->object)->id];

    RetiredBody *retired = d->fault ? NULL : pack_body(&b, body);
    if (!retired)
        error_set(err, "%s: %s, in @%.*s", d->module->path, d->fault, BYTES_ARG(function->global.name));
    arena_free(&d->scratch);
    arena_free(&arena);
    return retired;
}
