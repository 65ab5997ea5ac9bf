/* Attributes. Sets are immutable and interned, so equal sets are the same pointer; NULL is the empty set.
 * Any thread may make one. */
#pragma once

#include "ir/fwd.h"
#include "support/arena.h"

typedef enum {
    ATTR_NONE,
#define ATTR(constant, spelling, argument) ATTR_##constant,
#include "ir/attrs.def"
    ATTR_UNKNOWN, /* a keyword of some other release, kept in `key` */
    ATTR_STRING,  /* "key" or "key"="text" */
} AttrKind;

typedef enum { ATTR_TAKES_NONE, ATTR_TAKES_TYPE, ATTR_TAKES_NUMBER, ATTR_TAKES_TEXT } AttrArgument;

typedef struct {
    AttrKind kind;
    uint64_t number; /* in bytes, for alignments too */
    const IrType *type;
    Bytes key;
    Bytes text; /* a string's value, or what stands between the parentheses: "argmem: read", "i32 0, 5" */
} Attr;

typedef struct {
    uint64_t present[2]; /* a bit for each AttrKind */
    uint32_t count;
    uint32_t group; /* its #N as function attributes, or IR_NO_NUMBER until the writer gives it one */
    Attr items[];   /* sorted by kind, then key */
} AttrSet;

typedef struct {
    const AttrSet *function, *result;
    const AttrSet **parameters; /* may be shared between lists: see attr_list_set_parameter */
    uint32_t parameter_count;   /* may be less than the number of parameters */
} AttrList;

const char *attr_name(AttrKind kind);
AttrArgument attr_argument(AttrKind kind);

/* Sorts `items` in place; of two with the same kind and key, the later wins. Text is copied. */
const AttrSet *attr_set(IrModule *module, Attr *items, size_t count);

/* Each replaces an attribute of the same kind and key. */
const AttrSet *attr_add(IrModule *module, const AttrSet *set, Attr attr);
const AttrSet *attr_add_kind(IrModule *module, const AttrSet *set, AttrKind kind);
const AttrSet *attr_add_string(IrModule *module, const AttrSet *set, Bytes key, Bytes text);
const AttrSet *attr_union(IrModule *module, const AttrSet *set, const AttrSet *more);

const AttrSet *attr_remove(IrModule *module, const AttrSet *set, AttrKind kind);
const AttrSet *attr_remove_string(IrModule *module, const AttrSet *set, Bytes key);

static inline bool attr_has(const AttrSet *set, AttrKind kind)
{
    return set && (set->present[kind / 64] >> (kind % 64) & 1);
}

/* NULL if absent. */
const Attr *attr_find(const AttrSet *set, AttrKind kind);
const Attr *attr_find_string(const AttrSet *set, Bytes key);

/* The value of a string attribute. */
Bytes attr_text_or(const AttrSet *set, Bytes key, Bytes otherwise);
bool attr_is_true(const AttrSet *set, Bytes key);
/* False, with `out` unchanged, unless the value is a decimal number that fits. Accepts NULL. */
bool attr_as_int(const Attr *attr, int32_t *out);

static inline const AttrSet *attr_list_parameter(const AttrList *list, uint32_t index)
{
    return index < list->parameter_count ? list->parameters[index] : NULL;
}

/* Gives the list an array of its own in `arena`. */
void attr_list_set_parameter(Arena *arena, AttrList *list, uint32_t index, const AttrSet *set);
