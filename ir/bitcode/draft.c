#include "ir/bitcode/draft.h"

void draft_fail(Draft *d, const char *format, ...)
{
    if (d->fault)
        return;
    va_list arguments;
    va_start(arguments, format);
    d->fault = arena_vprintf(d->arena, format, arguments).data;
    va_end(arguments);
}

static Gap add_entry(Draft *d, DraftEntry entry)
{
    if (d->entries.count > MAX_PAYLOAD)
        draft_fail(d, "there are more types, constants and nodes than the limit of %d", MAX_PAYLOAD);
    ARRAY_PUSH(d->arena, &d->entries, entry);
    return gap_for(GAP_ENTRY, d->entries.count - 1);
}

Gap draft_entry(Draft *d, EntryKind kind, const void *object)
{
    MapValue *slot = int_map_put(d->arena, &d->by_object, (uintptr_t)object * ENTRY_KIND_COUNT + kind, NULL);
    if (!slot->number)
        slot->number = add_entry(d, (DraftEntry){object, 0, kind});
    return (Gap)slot->number;
}

Gap draft_text_entry(Draft *d, EntryKind kind, Bytes text)
{
    BytesMap *map = &d->by_text[kind - ENTRY_STRING];
    const MapValue *found = bytes_map_find(map, text);
    if (found)
        return (Gap)found->number;
    /* The entry outlives a body, and the scratch memory of a node. */
    text = ir_module_keep(d->module, text);
    Gap gap = add_entry(d, (DraftEntry){text.data, (uint32_t)text.size, kind});
    bytes_map_put(d->arena, map, text, NULL)->number = gap;
    return gap;
}

U32Array draft_entries_of(const Draft *d, EntryKind kind)
{
    U32Array indices = {0};
    for (uint32_t i = 0; i < d->entries.count; i++)
        if (d->entries.items[i].kind == kind)
            ARRAY_PUSH(d->arena, &indices, i);
    return indices;
}

void draft_text(Draft *d, Bytes text)
{
    if (!text.size)
        return;
    size_t count = (text.size + 3) / 4;
    draft_word(d, TAG_TEXT);
    draft_word(d, (uint32_t)text.size);
    ARRAY_RESERVE(d->arena, &d->words, d->words.count + count);
    memcpy(d->words.items + d->words.count, text.data, text.size);
    d->words.count += count;
}

void draft_operands(Draft *d, const DraftOperand *operands, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (operands[i].gap)
            draft_word(d, operands[i].gap);
        else
            draft_number(d, operands[i].number);
    }
}
