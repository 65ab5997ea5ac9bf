/* From drafts to bits. */
#include "ir/bitcode/module_draft.h"

static inline uint64_t fill_gap(const Encoder *e, const uint32_t *numbers, Gap gap)
{
    const ModuleDraft *m = e->m;
    uint32_t index = gap_index(gap);
    GapSource source = gap_source(gap);
    uint32_t number = source == GAP_ENTRY ? numbers[index]
                      : source == GAP_KEPT_NODE
                          ? m->kept.node_numbers[index]
                          : index + (source == GAP_LOCAL_VALUE ? m->value_count : m->metadata_count);
    GapForm form = gap % GAP_FORMS;
    if (form <= FORM_PLUS_ONE)
        return (uint64_t)number + form;
    return form == FORM_RELATIVE ? e->next_value - number : bit_encode_signed((int64_t)e->next_value - number);
}

static void encode_words(Encoder *e, const uint32_t *words, DraftSpan span, const uint32_t *numbers)
{
    const uint32_t *end = words + span.end;
    ARRAY_RESERVE(NULL, &e->record, span.end - span.start);
    uint64_t *operands = e->record.items;
    size_t count = 0;
    for (const uint32_t *word = words + span.start; word < end; word++) {
        uint32_t tag = *word % (1 << TAG_BITS), payload = *word >> TAG_BITS;
        if (tag == TAG_NUMBER) {
            operands[count++] = payload;
        } else if (tag >= TAG_GAP) {
            operands[count++] = fill_gap(e, numbers, *word);
        } else if (tag == TAG_RECORD || tag == TAG_VALUE) {
            if (e->starts)
                ARRAY_PUSH(NULL, e->starts, bit_write_position(e->w));
            bit_write_record(e->w, payload, operands, count);
            e->next_value += tag == TAG_VALUE;
            count = 0;
        } else if (tag == TAG_LOCATION) {
            kept_location_write(&e->kept, payload, e->w);
        } else if (tag == TAG_ENTER) {
            bit_write_enter(e->w, payload, &e->m->catalogs[payload]);
        } else if (tag == TAG_LEAVE) {
            bit_write_leave(e->w);
        } else if (tag == TAG_WIDE) {
            operands[count++] = word[1] | (uint64_t)word[2] << 32;
            word += draft_word_size(word) - 1;
        } else {
            ARRAY_RESERVE(NULL, &e->record, count + word[1] + (size_t)(end - word));
            operands = e->record.items;
            for (uint32_t i = 0; i < word[1]; i++)
                operands[count++] = ((const uint8_t *)(word + 2))[i];
            word += draft_word_size(word) - 1;
        }
    }
}

void encode_span(Encoder *e, DraftSpan span)
{
    encode_words(e, e->m->d.words.items, span, e->m->numbers);
}

static void number_entries(Encoder *e, const RetiredBody *body)
{
    ARRAY_RESERVE(NULL, &e->numbers, body->entry_count);
    for (uint32_t i = 0; i < body->entry_count; i++) {
        DraftEntry entry = body->entries[i];
        e->numbers.items[i] = entry.kind < ENTRY_GLOBAL    ? e->m->value_count + entry.number
                              : entry.kind == ENTRY_GLOBAL ? entry.number
                                                           : e->m->numbers[entry.number];
    }
}

/* The address takes the last place among the uses. */
static void encode_use_order(Encoder *e, const IrFunction *function, UseOrder order, const uint32_t *places)
{
    const MapValue *time = int_map_find(&e->m->address_times, address_key(function, order.block));
    uint32_t address_at = time && time->number == ADDRESS_WITHIN_BODY ? order.newer_than_address : order.count;
    bool is_listed = time && time->number != ADDRESS_UNSEEN && e->m->d.module->dialect.addresses_use_blocks;
    e->record.count = 0;
    for (uint32_t i = 0; i <= order.count; i++) {
        if (i == address_at && is_listed)
            ARRAY_PUSH(NULL, &e->record, order.count);
        ARRAY_PUSH(NULL, &e->record, i < order.count ? places[i] : order.block);
    }
    bit_write_record(e->w, BC_USE_LIST_BLOCK, e->record.items, e->record.count);
}

static void encode_use_orders(Encoder *e, const BodyPlan *plan)
{
    bit_write_enter(e->w, BLOCK_USE_LISTS, NULL);
    for (const uint32_t *at = plan->body->use_orders, *end = at + plan->body->use_order_size; at < end;) {
        UseOrder order;
        memcpy(&order, at, sizeof order);
        at += sizeof order / sizeof *at;
        encode_use_order(e, plan->function, order, at);
        at += order.count;
    }
    bit_write_leave(e->w);
}

/* Lets a reader that loads only some bodies resolve the addresses. */
static void encode_address_users(Encoder *e, const U32Array *users)
{
    e->record.count = 0;
    ARRAY_EACH (user, users)
        ARRAY_PUSH(NULL, &e->record, *user);
    bit_write_record(e->w, BC_BODY_BLOCKADDR_USERS, e->record.items, e->record.count);
}

static bool is_empty(DraftSpan span)
{
    return span.start == span.end;
}

void encode_body(Encoder *e, const BodyPlan *plan)
{
    const RetiredBody *body = plan->body;
    const ModuleDraft *m = e->m;
    number_entries(e, body);
    e->next_value = m->value_count + body->first_inst;
    bit_write_enter(e->w, BLOCK_FUNCTION, &m->catalogs[BLOCK_FUNCTION]);
    encode_words(e, body->words, body->head, e->numbers.items);
    encode_words(e, body->words, body->code, e->numbers.items);
    if (plan->address_users.count && m->d.module->dialect.lazy_block_addresses)
        encode_address_users(e, &plan->address_users);
    encode_words(e, body->words, body->names, e->numbers.items);
    if (!is_empty(plan->attachments) || !is_empty(body->attachments)) {
        bit_write_enter(e->w, BLOCK_ATTACHMENTS, &m->catalogs[BLOCK_ATTACHMENTS]);
        encode_span(e, plan->attachments);
        encode_words(e, body->words, body->attachments, e->numbers.items);
        bit_write_leave(e->w);
    }
    if (body->use_order_size)
        encode_use_orders(e, plan);
    bit_write_leave(e->w);
}
