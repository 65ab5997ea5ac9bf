#include "ir/attr.h"

#include "ir/constant.h"
#include "ir/module.h"
#include "support/sort.h"

_Static_assert(ATTR_STRING < 128, "AttrSet.present has a bit for each kind");

static const struct {
    const char *name;
    AttrArgument argument;
} kinds[ATTR_STRING + 1] = {
    {NULL, ATTR_TAKES_NONE},
#define ATTR(constant, spelling, argument) {spelling, ATTR_TAKES_##argument},
#include "ir/attrs.def"
    {NULL, ATTR_TAKES_TEXT},
    {NULL, ATTR_TAKES_TEXT},
};

const char *attr_name(AttrKind kind)
{
    return kinds[kind].name;
}

AttrArgument attr_argument(AttrKind kind)
{
    return kinds[kind].argument;
}

const IrValue *attr_bounds(IrModule *module, IrValue *const *bounds, uint32_t count)
{
    return ir_const_compound(module, VALUE_AGGREGATE, ir_type_array(module, bounds[0]->type, count), bounds, count);
}

static inline bool attr_less(const Attr *a, const Attr *b)
{
    return a->kind != b->kind ? a->kind < b->kind : bytes_compare(a->key, b->key) < 0;
}

DEFINE_STABLE_SORT(sort_attrs, Attr, attr_less)

typedef struct {
    const Attr *items;
    size_t count;
} AttrRun;

static bool same_attrs(const void *object, const void *key)
{
    const AttrSet *set = object;
    const AttrRun *run = key;
    if (set->count != run->count)
        return false;
    for (size_t i = 0; i < run->count; i++) {
        const Attr *a = &set->items[i], *b = &run->items[i];
        if (a->kind != b->kind || a->number != b->number || a->type != b->type || a->bounds != b->bounds ||
            !bytes_equal(a->key, b->key) || !bytes_equal(a->text, b->text))
            return false;
    }
    return true;
}

static void *copy_attrs(Arena *arena, const void *key)
{
    const AttrRun *run = key;
    AttrSet *set = arena_zeroed(arena, sizeof(AttrSet) + run->count * sizeof(Attr));
    set->count = (uint32_t)run->count;
    set->group = IR_NO_NUMBER;
    for (size_t i = 0; i < run->count; i++) {
        Attr attr = run->items[i];
        attr.key = attr.key.size ? arena_bytes(arena, attr.key) : (Bytes){0};
        attr.text = attr.text.size ? arena_bytes(arena, attr.text) : (Bytes){0};
        set->items[i] = attr;
        set->present[attr.kind / 64] |= UINT64_C(1) << (attr.kind % 64);
    }
    return set;
}

const AttrSet *attr_set(IrModule *module, Attr *items, size_t count)
{
    if (count == 0)
        return NULL;
    sort_attrs(items, count);
    AttrRun run = {items, 0};
    uint64_t hash = 0;
    for (size_t i = 0; i < count; i++) {
        const Attr *attr = &items[i];
        if (i + 1 < count && !attr_less(attr, attr + 1))
            continue;
        hash = hash_mix(hash, attr->kind + (attr->number << 8) + (uintptr_t)attr->type + (uintptr_t)attr->bounds);
        if (attr->key.size | attr->text.size)
            hash = hash_mix(hash + hash_bytes(attr->key), hash_bytes(attr->text));
        if (run.count != i)
            items[run.count] = *attr;
        run.count++;
    }
    return intern(module->attr_sets, hash, &run, same_attrs, copy_attrs);
}

/* `set` without the attribute at `omitted`, and with `more`. */
static const AttrSet *rebuild(IrModule *module, const AttrSet *set, const Attr *omitted, const Attr *more,
                              size_t more_count)
{
    size_t count = 0, old_count = set ? set->count : 0;
    Attr *items = checked_malloc((old_count + more_count) * sizeof(Attr));
    for (size_t i = 0; i < old_count; i++)
        if (&set->items[i] != omitted)
            items[count++] = set->items[i];
    for (size_t i = 0; i < more_count; i++)
        items[count++] = more[i];
    const AttrSet *result = attr_set(module, items, count);
    free(items);
    return result;
}

const AttrSet *attr_add(IrModule *module, const AttrSet *set, Attr attr)
{
    return rebuild(module, set, NULL, &attr, 1);
}

const AttrSet *attr_add_kind(IrModule *module, const AttrSet *set, AttrKind kind)
{
    return attr_has(set, kind) ? set : attr_add(module, set, (Attr){.kind = kind});
}

const AttrSet *attr_add_string(IrModule *module, const AttrSet *set, Bytes key, Bytes text)
{
    return attr_add(module, set, (Attr){.kind = ATTR_STRING, .key = key, .text = text});
}

const AttrSet *attr_union(IrModule *module, const AttrSet *set, const AttrSet *more)
{
    if (!set || !more || set == more)
        return set ? set : more;
    return rebuild(module, set, NULL, more->items, more->count);
}

const AttrSet *attr_remove(IrModule *module, const AttrSet *set, AttrKind kind)
{
    const Attr *found = attr_find(set, kind);
    return found ? rebuild(module, set, found, NULL, 0) : set;
}

const AttrSet *attr_remove_string(IrModule *module, const AttrSet *set, Bytes key)
{
    const Attr *found = attr_find_string(set, key);
    return found ? rebuild(module, set, found, NULL, 0) : set;
}

const Attr *attr_find(const AttrSet *set, AttrKind kind)
{
    if (!attr_has(set, kind))
        return NULL;
    const Attr *attr = set->items;
    while (attr->kind != kind)
        attr++;
    return attr;
}

const Attr *attr_find_string(const AttrSet *set, Bytes key)
{
    for (uint32_t i = set ? set->count : 0; i > 0 && set->items[i - 1].kind == ATTR_STRING; i--)
        if (bytes_equal(set->items[i - 1].key, key))
            return &set->items[i - 1];
    return NULL;
}

Bytes attr_text_or(const AttrSet *set, Bytes key, Bytes otherwise)
{
    const Attr *attr = attr_find_string(set, key);
    return attr ? attr->text : otherwise;
}

bool attr_is_true(const AttrSet *set, Bytes key)
{
    return bytes_equal(attr_text_or(set, key, BYTES("")), BYTES("true"));
}

bool attr_as_int(const Attr *attr, int32_t *out)
{
    if (!attr)
        return false;
    Bytes digits = attr->text;
    bool negative = bytes_consume(&digits, BYTES("-"));
    uint64_t magnitude;
    if (!bytes_parse_u64(digits, 10, &magnitude) || magnitude > (uint64_t)INT32_MAX + negative)
        return false;
    *out = (int32_t)(negative ? -(int64_t)magnitude : (int64_t)magnitude);
    return true;
}

void attr_list_set_parameter(Arena *arena, AttrList *list, uint32_t index, const AttrSet *set)
{
    uint32_t count = MAX(list->parameter_count, index + 1);
    const AttrSet **parameters = ARENA_ARRAY(arena, const AttrSet *, count);
    for (uint32_t i = 0; i < count; i++)
        parameters[i] = i == index ? set : attr_list_parameter(list, i);
    list->parameters = parameters;
    list->parameter_count = count;
}
