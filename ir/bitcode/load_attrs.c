/* Attribute groups, each of which belongs to one position of a function, and the lists that combine them. */
#include "ir/bitcode/loader.h"

#include "ir/bitcode/attr_codes.h"

#include <inttypes.h>

enum { MAX_POSITION = 1 << 20 };

typedef struct {
    uint32_t position;
    const AttrSet *attrs;
} Group;

typedef struct {
    const BitcodeLoader *loader;
    BitReader *r;
    uint32_t next;
} GroupReader;

static uint64_t take(GroupReader *g)
{
    return bit_need(g->r, (uint64_t)g->next + 1) ? g->r->operands[g->next++] : 0;
}

static Bytes take_string(GroupReader *g)
{
    uint32_t first = g->next;
    while (take(g))
        continue;
    return bit_text_between(g->r, first, g->next - 1, g->r->arena);
}

static const IrValue *take_bounds(GroupReader *g, uint64_t ranges)
{
    uint64_t width = take(g);
    if (ranges == 0 || ranges > g->r->count)
        return NULL;
    IrValue **bounds = ARENA_ARRAY(g->r->arena, IrValue *, 2 * ranges);
    for (uint64_t i = 0; i < ranges; i++)
        bitcode_read_range(g->loader->module, g->r, width, &g->next, &bounds[2 * i]);
    return attr_bounds(g->loader->module, bounds, (uint32_t)(2 * ranges));
}

/* False if the attribute cannot have this number. */
static bool take_number(GroupReader *g, Attr *attr)
{
    uint64_t number = attr->number = take(g);
    switch (attr->kind) {
    case ATTR_ALIGN:
    case ATTR_ALIGNSTACK:
        return __builtin_popcountll(number) == 1;
    case ATTR_ALLOCKIND:
        return number <= ALL_ALLOCATION_KINDS;
    case ATTR_CAPTURES:
        return !(number >> 2 * CAPTURE_BITS) && !(number & ~(number << 1) & 0xaa); /* a whole implies its part */
    case ATTR_DENORMAL_FPENV:
        return !(number >> 2 * DENORMAL_MODE_BITS);
    case ATTR_MEMORY:
        return bitcode_unpack_memory(&attr->number, &g->loader->module->dialect);
    case ATTR_NOFPCLASS:
        return number && number <= ALL_FLOAT_CLASSES;
    case ATTR_UWTABLE:
        return number == UNWIND_SYNC || number == UNWIND_ASYNC;
    default:
        return attr_argument(attr->kind) == ATTR_TAKES_NUMBER || attr_argument(attr->kind) == ATTR_TAKES_BITS;
    }
}

/* False if the form does not suit the attribute. */
static bool take_argument(GroupReader *g, uint64_t form, Attr *attr)
{
    switch (form) {
    case ATTR_FORM_PLAIN:
        attr->number = attr->kind == ATTR_UWTABLE          ? UNWIND_ASYNC
                       : attr->kind == ATTR_DEAD_ON_RETURN ? ATTR_WHOLE_OBJECT
                                                           : 0;
        return attr_argument(attr->kind) == ATTR_TAKES_NONE || attr->number;
    case ATTR_FORM_NUMBER:
        return take_number(g, attr);
    case ATTR_FORM_TYPE:
        attr->type = bitcode_type(g->loader, g->r, take(g));
        return attr_argument(attr->kind) == ATTR_TAKES_TYPE;
    case ATTR_FORM_RANGE:
    case ATTR_FORM_RANGE_LIST:
        attr->bounds = take_bounds(g, form == ATTR_FORM_RANGE ? 1 : take(g));
        return attr->bounds && attr->kind == (form == ATTR_FORM_RANGE ? ATTR_RANGE : ATTR_INITIALIZES);
    default:
        return false;
    }
}

static Attr take_attribute(GroupReader *g)
{
    uint64_t form = take(g);
    Attr attr = {.kind = ATTR_STRING};
    if (form == ATTR_FORM_KEY || form == ATTR_FORM_KEY_AND_TEXT) {
        attr.key = take_string(g);
        if (form == ATTR_FORM_KEY_AND_TEXT)
            attr.text = take_string(g);
        return attr;
    }
    uint64_t code = take(g);
    attr.kind = bitcode_attr_kind(code);
    if (attr.kind == ATTR_NONE)
        bit_fail(g->r, "unknown attribute %" PRIu64, code);
    else if (!take_argument(g, form, &attr))
        bit_fail(g->r, "attribute %s has an invalid argument", attr_name(attr.kind));
    return attr;
}

static void read_groups(const BitcodeLoader *loader, BitReader *r, IntMap *groups)
{
    GroupReader g = {loader, r};
    ARRAY(Attr) attrs = {0};
    while (bit_next_record(r) && (r->code == BC_ATTRIBUTE_GROUP || bit_fail_unknown(r))) {
        g.next = 0;
        uint64_t number = take(&g), position = take(&g);
        if (position > MAX_POSITION && position != ATTR_POSITION_FUNCTION)
            bit_fail(r, "attributes for parameter %" PRIu64, position);
        for (attrs.count = 0; g.next < r->count && !r->fault;)
            ARRAY_PUSH(r->arena, &attrs, take_attribute(&g));
        if (r->fault)
            break;
        Group group = {(uint32_t)position, attr_set(loader->module, attrs.items, attrs.count)};
        int_map_put(r->arena, groups, number, NULL)->pointer = ARENA_COPY(r->arena, Group, &group, 1);
    }
}

static AttrList read_list(BitcodeLoader *loader, BitReader *r, const IntMap *groups)
{
    AttrList list = {0};
    for (uint32_t i = 0; i < r->count; i++) {
        const MapValue *found = int_map_find(groups, r->operands[i]);
        if (!found) {
            bit_fail(r, "undefined attribute group %" PRIu64, r->operands[i]);
            return list;
        }
        uint32_t position = ((const Group *)found->pointer)->position;
        if (position != ATTR_POSITION_FUNCTION)
            list.parameter_count = MAX(list.parameter_count, position);
    }
    list.parameters = ARENA_ZEROED(&loader->arena, const AttrSet *, list.parameter_count);
    for (uint32_t i = 0; i < r->count; i++) {
        const Group *group = int_map_find(groups, r->operands[i])->pointer;
        if (group->position == ATTR_POSITION_FUNCTION)
            list.function = group->attrs;
        else if (group->position == ATTR_POSITION_RESULT)
            list.result = group->attrs;
        else
            list.parameters[group->position - ATTR_POSITION_FIRST_PARAMETER] = group->attrs;
    }
    return list;
}

void bitcode_read_attributes(BitcodeLoader *loader, BitReader *groups, BitReader *lists)
{
    IntMap by_number = {0};
    read_groups(loader, groups, &by_number);
    /* Each parameter takes bits in some function type or call, so the file's size bounds what the lists need. */
    uint64_t budget = (uint64_t)lists->stream->bytes.size * 8;
    while (bit_next_record(lists) && (lists->code == BC_ATTRIBUTE_LIST || bit_fail_unknown(lists))) {
        ARRAY_PUSH(&loader->arena, &loader->attribute_lists, read_list(loader, lists, &by_number));
        if (__builtin_sub_overflow(budget, ARRAY_LAST(&loader->attribute_lists).parameter_count, &budget))
            bit_fail(lists, "attributes for more parameters than the file can hold");
    }
}

AttrList bitcode_attribute_list(const BitcodeLoader *loader, BitReader *r, uint64_t number)
{
    if (number - 1 < loader->attribute_lists.count)
        return loader->attribute_lists.items[number - 1];
    if (number)
        bit_fail(r, "undefined attribute list %" PRIu64, number);
    return (AttrList){0};
}
