#include "ir/bitcode/attr_text.h"

#include "ir/constant.h"
#include "ir/text/write.h"

typedef struct {
    uint32_t bits;
    const char *name;
} NamedBits;

/* A name takes its bits away from those after it. False if some bits have no name. */
static bool append_names(const NamedBits *names, uint64_t bits, const char *separator, Buffer *out)
{
    for (const char *before = ""; names->name; names++) {
        if ((bits & names->bits) == names->bits) {
            buffer_printf(out, "%s%s", before, names->name);
            bits &= ~(uint64_t)names->bits;
            before = separator;
        }
    }
    return bits == 0;
}

static bool append_allocation_kind(uint64_t bits, Buffer *out)
{
    static const NamedBits names[] = {{1, "alloc"},   {2, "realloc"},  {4, "free"}, {8, "uninitialized"},
                                      {16, "zeroed"}, {32, "aligned"}, {0}};
    buffer_char(out, '"');
    bool known = append_names(names, bits, ",", out);
    buffer_char(out, '"');
    return known;
}

static bool append_float_classes(uint64_t bits, Buffer *out)
{
    static const NamedBits names[] = {
        {0x3ff, "all"},
        {0x3, "nan"},
        {0x1, "snan"},
        {0x2, "qnan"},
        {0x204, "inf"},
        {0x4, "ninf"},
        {0x200, "pinf"},
        {0x60, "zero"},
        {0x20, "nzero"},
        {0x40, "pzero"},
        {0x90, "sub"},
        {0x10, "nsub"},
        {0x80, "psub"},
        {0x108, "norm"},
        {0x8, "nnorm"},
        {0x100, "pnorm"},
        {0},
    };
    return bits && append_names(names, bits, " ", out);
}

static bool append_captured(uint64_t bits, Buffer *out)
{
    static const NamedBits names[] = {
        {3, "address"}, {1, "address_is_null"}, {12, "provenance"}, {4, "read_provenance"}, {0}};
    if (!bits)
        buffer_text(out, "none");
    return append_names(names, bits, ", ", out);
}

static bool append_captures(uint64_t number, Buffer *out)
{
    uint64_t returned = number & 15, otherwise = number >> 4;
    if ((otherwise || otherwise == returned) && !append_captured(otherwise, out))
        return false;
    if (otherwise == returned)
        return true;
    buffer_text(out, otherwise ? ", ret: " : "ret: ");
    return append_captured(returned, out);
}

/* Two bits for each location. The top byte is 1 if errno has a place among them. */
static bool append_memory(uint64_t number, const Release *release, Buffer *out)
{
    static const char *const accesses[] = {"none", "read", "write", "readwrite"};
    static const char *const locations[] = {"argmem", "inaccessiblemem", "errnomem",
                                            NULL,     "target_mem0",     "target_mem1"};
    uint64_t version = number >> 56, bits = number << 8 >> 8;
    uint32_t other = version ? 3 : 2, count = version && release->target_memory_locations ? 6 : other + 1;
    if (version > 1 || bits >> 2 * count)
        return false;
    uint64_t usual = bits >> 2 * other & 3;
    size_t start = out->size;
    if (usual || !bits)
        buffer_text(out, accesses[usual]);
    for (uint32_t i = 0; i < count; i++, bits >>= 2)
        if ((bits & 3) != usual)
            buffer_printf(out, "%s%s: %s", out->size > start ? ", " : "", locations[i], accesses[bits & 3]);
    return true;
}

bool attr_text_from_number(AttrKind kind, uint64_t number, const Release *release, Buffer *out)
{
    enum { UNWIND_SYNCHRONOUS = 1, UNWIND_ASYNCHRONOUS };
    switch (kind) {
    case ATTR_ALLOCKIND:
        return append_allocation_kind(number, out);
    case ATTR_ALLOCSIZE:
    case ATTR_VSCALE_RANGE:
        buffer_decimal(out, number >> 32);
        if (kind == ATTR_VSCALE_RANGE || (uint32_t)number != UINT32_MAX)
            buffer_printf(out, ",%u", (uint32_t)number);
        return true;
    case ATTR_CAPTURES:
        return append_captures(number, out);
    case ATTR_MEMORY:
        return append_memory(number, release, out);
    case ATTR_NOFPCLASS:
        return append_float_classes(number, out);
    case ATTR_UWTABLE:
        if (number == UNWIND_SYNCHRONOUS)
            buffer_text(out, "sync");
        return number == UNWIND_SYNCHRONOUS || number == UNWIND_ASYNCHRONOUS;
    default:
        return false;
    }
}

static void append_bound(const IrValue *bound, Buffer *out)
{
    if (bound->type->width == 1)
        buffer_signed_decimal(out, ir_int_signed(bound));
    else
        ir_value_text(bound, NULL, out);
}

void attr_text_bounds(const IrValue *low, const IrValue *high, Buffer *out)
{
    append_bound(low, out);
    buffer_text(out, ", ");
    append_bound(high, out);
}
