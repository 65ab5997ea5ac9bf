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

typedef enum {
    ATTR_TAKES_NONE,
    ATTR_TAKES_TYPE,
    ATTR_TAKES_NUMBER, /* a count of bytes; dead_on_return may have ATTR_WHOLE_OBJECT */
    ATTR_TAKES_BITS,   /* a number too, packed as described below */
    ATTR_TAKES_BOUNDS,
    ATTR_TAKES_TEXT,
} AttrArgument;

typedef struct {
    AttrKind kind;
    uint64_t number;
    const IrType *type;
    const IrValue *bounds; /* see attr_bounds */
    Bytes key;
    Bytes text; /* a string's value, or whatever an unknown attribute has between parentheses */
} Attr;

/* The numbers of the attributes that take bits:
 *   allockind      alloc, realloc, free, uninitialized, zeroed, aligned, from the lowest bit up
 *   allocsize      a pair: the argument that gives the size, and that for the count or else UINT32_MAX
 *   captures       an IrCapture for the result, and above it one for everything else
 *   denormal_fpenv an IrDenormals for results and above it one for operands; then the same two for float alone
 *   memory         an IrAccess for each IrMemoryLocation. Those that a release lacks have the access of MEMORY_OTHER.
 *   nofpclass      the classes of llvm.is.fpclass
 *   uwtable        an IrUnwindTable
 *   vscale_range   a pair: the least and the greatest */
enum { ATTR_PAIR_SHIFT = 32, CAPTURE_BITS = 4, ACCESS_BITS = 2, ALL_ALLOCATION_KINDS = 63, ALL_FLOAT_CLASSES = 1023 };

#define ATTR_WHOLE_OBJECT UINT64_MAX

typedef enum { DENORMALS_IEEE, DENORMALS_PRESERVE_SIGN, DENORMALS_POSITIVE_ZERO, DENORMALS_DYNAMIC } IrDenormals;
enum {
    DENORMALS_BITS = 2,
    DENORMAL_MODE_BITS = 2 * DENORMALS_BITS,
    DENORMAL_MODE_MASK = (1 << DENORMAL_MODE_BITS) - 1
};

typedef enum { UNWIND_SYNC = 1, UNWIND_ASYNC } IrUnwindTable;
typedef enum { ACCESS_NONE, ACCESS_READ, ACCESS_WRITE, ACCESS_ANY } IrAccess;

typedef enum {
    MEMORY_ARGUMENTS,
    MEMORY_INACCESSIBLE,
    MEMORY_ERRNO,
    MEMORY_OTHER,
    MEMORY_TARGET_0,
    MEMORY_TARGET_1,
    MEMORY_LOCATION_COUNT
} IrMemoryLocation;

/* What a callee may do with a pointer. */
typedef enum {
    CAPTURE_NULLNESS = 1,
    CAPTURE_ADDRESS = 2 | CAPTURE_NULLNESS,
    CAPTURE_READ_PROVENANCE = 4,
    CAPTURE_PROVENANCE = 8 | CAPTURE_READ_PROVENANCE,
    CAPTURE_ALL = CAPTURE_ADDRESS | CAPTURE_PROVENANCE,
} IrCapture;

static inline IrAccess memory_access(uint64_t memory, unsigned location)
{
    return (IrAccess)(memory >> ACCESS_BITS * location & ACCESS_ANY);
}

static inline uint64_t memory_with_access(uint64_t memory, unsigned location, IrAccess access)
{
    return memory ^ (uint64_t)(memory_access(memory, location) ^ access) << ACCESS_BITS * location;
}

static inline uint64_t memory_everywhere(IrAccess access)
{
    return ((UINT64_C(1) << ACCESS_BITS * MEMORY_LOCATION_COUNT) - 1) / ACCESS_ANY * access;
}

/* One constant for `count` integers of one type: the low and the high bound of each range. See ir_const_part. */
const IrValue *attr_bounds(IrModule *module, IrValue *const *bounds, uint32_t count);

typedef struct {
    uint64_t present[2]; /* a bit for each AttrKind */
    uint32_t count;
    uint32_t group; /* its number in the input; else IR_NO_NUMBER, and the writer's to use */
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
