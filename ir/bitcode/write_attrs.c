/* Attribute groups and lists: load_attrs.c in reverse. */
#include "ir/bitcode/draft.h"

#include "ir/bitcode/attr_codes.h"

static bool same_list(const void *object, const void *key)
{
    const AttrList *a = object, *b = key;
    bool same = a->function == b->function && a->result == b->result && a->parameter_count == b->parameter_count;
    for (uint32_t i = 0; same && i < a->parameter_count; i++)
        same = a->parameters[i] == b->parameters[i];
    return same;
}

static void *copy_list(Arena *arena, const void *key)
{
    AttrList *list = ARENA_COPY(arena, AttrList, key, 1);
    list->parameters = ARENA_COPY(arena, const AttrSet *, list->parameters, list->parameter_count);
    return list;
}

Gap draft_attr_list(Draft *d, const AttrList *list)
{
    AttrList key = *list;
    while (key.parameter_count && !key.parameters[key.parameter_count - 1])
        key.parameter_count--;
    if (!key.function && !key.result && !key.parameter_count)
        return 0;
    uint64_t hash = hash_mix_pointer(hash_mix_pointer(0, key.function), key.result);
    for (uint32_t i = 0; i < key.parameter_count; i++)
        hash = hash_mix_pointer(hash, key.parameters[i]);
    return draft_entry(d, ENTRY_ATTR_LIST, intern(d->writer->attr_lists, hash, &key, same_list, copy_list));
}

static void draft_terminated(Draft *d, Bytes text)
{
    if (text.size && memchr(text.data, 0, text.size))
        draft_require(d, false, "an attribute with a NUL character");
    draft_text(d, text);
    draft_number(d, 0);
}

static void draft_bounds(Draft *d, const Attr *attr)
{
    uint32_t count = ir_const_part_count(attr->bounds);
    if (attr->kind != ATTR_RANGE)
        draft_number(d, count / 2);
    draft_number(d, attr->bounds->type->element->width);
    for (uint32_t i = 0; i < count; i += 2)
        draft_range(d, ir_const_part(attr->bounds, i), ir_const_part(attr->bounds, i + 1));
}

static AttrForm form_of(const Attr *attr, const Release *release)
{
    if (attr->kind == ATTR_STRING)
        return attr->text.size ? ATTR_FORM_KEY_AND_TEXT : ATTR_FORM_KEY;
    if (attr->bounds)
        return attr->kind == ATTR_RANGE ? ATTR_FORM_RANGE : ATTR_FORM_RANGE_LIST;
    if (attr_argument(attr->kind) == ATTR_TAKES_NONE ||
        (attr->kind == ATTR_UWTABLE && !release->unwind_tables_have_kinds) ||
        (attr->kind == ATTR_DEAD_ON_RETURN && !release->dead_on_return_has_size))
        return ATTR_FORM_PLAIN;
    return attr->type ? ATTR_FORM_TYPE : ATTR_FORM_NUMBER;
}

static void draft_attribute(Draft *d, const Attr *attr)
{
    const Release *release = &d->module->dialect;
    AttrForm form = form_of(attr, release);
    draft_number(d, form);
    if (attr->kind == ATTR_STRING) {
        draft_terminated(d, attr->key);
        if (attr->text.size)
            draft_terminated(d, attr->text);
        return;
    }
    uint64_t code = bitcode_attr_code(attr->kind, release), number = attr->number;
    bool is_implied = !number || number == (attr->kind == ATTR_UWTABLE ? UNWIND_ASYNC : ATTR_WHOLE_OBJECT);
    if (!code || (form == ATTR_FORM_PLAIN && !is_implied) ||
        (attr->kind == ATTR_MEMORY && !bitcode_pack_memory(&number, release))) {
        Bytes name = attr->kind == ATTR_UNKNOWN ? attr->key : bytes_of(attr_name(attr->kind));
        draft_require(
            d, false,
            arena_printf(d->arena, "%s attribute '%.*s'", code ? "this form of the" : "the", BYTES_ARG(name)).data);
    }
    draft_number(d, code);
    if (form == ATTR_FORM_NUMBER)
        draft_number(d, number);
    else if (form == ATTR_FORM_TYPE)
        draft_type(d, attr->type);
    else if (attr->bounds)
        draft_bounds(d, attr);
}

/* Groups are numbered from 1. `numbers` has them by the set's entry and the position. */
static void draft_group(Draft *d, IntMap *numbers, const AttrSet *set, uint32_t position, U32Array *list)
{
    if (!set)
        return;
    MapValue *slot =
        int_map_put(d->arena, numbers, (uint64_t)draft_entry(d, ENTRY_ATTR_GROUP, set) << 32 | position, NULL);
    if (!slot->number) {
        slot->number = numbers->count;
        draft_number(d, slot->number);
        draft_number(d, position);
        for (uint32_t i = 0; i < set->count; i++)
            draft_attribute(d, &set->items[i]);
        draft_record(d, BC_ATTRIBUTE_GROUP);
    }
    ARRAY_PUSH(d->arena, list, (uint32_t)slot->number);
}

void draft_attr_blocks(Draft *d)
{
    U32Array lists = draft_entries_of(d, ENTRY_ATTR_LIST), groups = {0}; /* a 0 ends the groups of each list */
    IntMap numbers = {0};
    size_t entered = draft_enter(d, BLOCK_ATTRIBUTE_GROUPS);
    for (uint32_t number = 0; number < lists.count; number++) {
        DraftEntry *entry = &d->entries.items[lists.items[number]];
        const AttrList *list = entry->object;
        entry->number = number;
        draft_group(d, &numbers, list->function, ATTR_POSITION_FUNCTION, &groups);
        draft_group(d, &numbers, list->result, ATTR_POSITION_RESULT, &groups);
        for (uint32_t i = 0; i < list->parameter_count; i++)
            draft_group(d, &numbers, list->parameters[i], ATTR_POSITION_FIRST_PARAMETER + i, &groups);
        ARRAY_PUSH(d->arena, &groups, 0);
    }
    draft_leave(d, entered);
    entered = draft_enter(d, BLOCK_ATTRIBUTE_LISTS);
    ARRAY_EACH (group, &groups) {
        if (*group)
            draft_number(d, *group);
        else
            draft_record(d, BC_ATTRIBUTE_LIST);
    }
    draft_leave(d, entered);
}
