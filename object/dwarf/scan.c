#include "object/dwarf/scan.h"

#include "support/cursor.h"

#include <dwarf.h>
#include <inttypes.h>

enum { LARGEST_ABBREVIATION_CODE = 1 << 16, MOST_ATTRIBUTES = 256 };

/* A value's size is its number of bytes, or one of these. */
enum { SIZE_LEB = -1, SIZE_STRING = -2, SIZE_BLOCK = -3, SIZE_BLOCK1 = -4, SIZE_BLOCK2 = -5, SIZE_BLOCK4 = -6 };
enum { SIZE_UNKNOWN = -7 };

typedef struct {
    uint32_t fixed_before;
    int size;
} VaryingValue;

struct EntryShape {
    unsigned tag;
    bool has_children, has_code;
    bool is_shown;
    ARRAY(VaryingValue) varying;
    uint32_t fixed_size; /* of the values after the last of those */
};

static int form_size(const EntryScan *scan, unsigned form)
{
    switch (form) {
    case DW_FORM_flag_present:
    case DW_FORM_implicit_const:
        return 0;
    case DW_FORM_data1:
    case DW_FORM_flag:
    case DW_FORM_ref1:
    case DW_FORM_strx1:
    case DW_FORM_addrx1:
        return 1;
    case DW_FORM_data2:
    case DW_FORM_ref2:
    case DW_FORM_strx2:
    case DW_FORM_addrx2:
        return 2;
    case DW_FORM_strx3:
    case DW_FORM_addrx3:
        return 3;
    case DW_FORM_data4:
    case DW_FORM_ref4:
    case DW_FORM_ref_sup4:
    case DW_FORM_strx4:
    case DW_FORM_addrx4:
        return 4;
    case DW_FORM_data8:
    case DW_FORM_ref8:
    case DW_FORM_ref_sup8:
    case DW_FORM_ref_sig8:
        return 8;
    case DW_FORM_data16:
        return 16;
    case DW_FORM_addr:
        return scan->address_size;
    case DW_FORM_ref_addr:
        return scan->version == 2 ? scan->address_size : scan->offset_size;
    case DW_FORM_strp:
    case DW_FORM_strp_sup:
    case DW_FORM_line_strp:
    case DW_FORM_sec_offset:
    case DW_FORM_GNU_ref_alt:
    case DW_FORM_GNU_strp_alt:
        return scan->offset_size;
    case DW_FORM_sdata:
    case DW_FORM_udata:
    case DW_FORM_ref_udata:
    case DW_FORM_strx:
    case DW_FORM_addrx:
    case DW_FORM_loclistx:
    case DW_FORM_rnglistx:
    case DW_FORM_GNU_addr_index:
    case DW_FORM_GNU_str_index:
        return SIZE_LEB;
    case DW_FORM_string:
        return SIZE_STRING;
    case DW_FORM_block:
    case DW_FORM_exprloc:
        return SIZE_BLOCK;
    case DW_FORM_block1:
        return SIZE_BLOCK1;
    case DW_FORM_block2:
        return SIZE_BLOCK2;
    case DW_FORM_block4:
        return SIZE_BLOCK4;
    default:
        return SIZE_UNKNOWN;
    }
}

Dwarf_Die entry_scan_at(const EntryScan *scan, Dwarf_Off offset)
{
    Dwarf_Die entry = scan->unit;
    dwarf_offdie(scan->dwarf, offset, &entry);
    return entry;
}

/* Of the first entry with its abbreviation. NULL on damage. */
static const EntryShape *learn_shape(EntryScan *scan, Dwarf_Off offset, uint64_t code)
{
    Dwarf_Die entry = entry_scan_at(scan, offset);
    int tag = dwarf_tag(&entry);
    if (tag == DW_TAG_invalid || code > LARGEST_ABBREVIATION_CODE)
        return NULL;
    EntryShape *shape = ARENA_NEW(scan->arena, EntryShape);
    shape->tag = (unsigned)tag;
    shape->has_children = dwarf_haschildren(&entry) > 0;
    unsigned attribute, form;
    for (size_t i = 0; dwarf_getabbrevattr(entry.abbrev, i, &attribute, &form, NULL) == 0; i++) {
        int size = form_size(scan, form);
        if (size == SIZE_UNKNOWN || i == MOST_ATTRIBUTES)
            return NULL;
        shape->has_code |= attribute == DW_AT_high_pc || attribute == DW_AT_ranges;
        if (size < 0)
            ARRAY_PUSH(scan->arena, &shape->varying, (VaryingValue){shape->fixed_size, size});
        shape->fixed_size = size < 0 ? 0 : shape->fixed_size + (uint32_t)size;
    }
    shape->is_shown = shape->has_children || shape->has_code || tag == TAG_ANNOTATION;
    while (scan->shapes.count <= code)
        ARRAY_PUSH(scan->arena, &scan->shapes, NULL);
    return scan->shapes.items[code] = shape;
}

/* Not a Cursor, whose checks would double the time: `at` may run past `size`, and is compared before each read. */
static inline uint64_t read_leb(const uint8_t *data, size_t size, size_t *at)
{
    uint8_t byte = data[(*at)++];
    uint64_t number = byte & 0x7f;
    for (unsigned shift = 7; byte >= 0x80 && *at < size; shift += 7) {
        byte = data[(*at)++];
        number |= (uint64_t)(byte & 0x7f) << shift % 64;
    }
    return number;
}

static size_t size_of_rare_value(Bytes rest, int kind, bool big_endian)
{
    Cursor cursor = cursor_over(rest);
    switch (kind) {
    case SIZE_STRING:
        return strnlen(rest.data, rest.size) + 1;
    case SIZE_BLOCK1:
        return 1 + (size_t)cursor_u8(&cursor);
    case SIZE_BLOCK2:
        return 2 + (size_t)(big_endian ? __builtin_bswap16(cursor_u16(&cursor)) : cursor_u16(&cursor));
    default:
        return 4 + (size_t)(big_endian ? __builtin_bswap32(cursor_u32(&cursor)) : cursor_u32(&cursor));
    }
}

/* Where the entry whose values start at `at` ends: past the unit if it is damaged. */
static inline size_t skip_values(const EntryScan *scan, const EntryShape *shape, size_t at)
{
    const uint8_t *data = (const uint8_t *)scan->entries.data;
    size_t size = scan->entries.size;
    for (size_t i = 0; i < shape->varying.count; i++) {
        int kind = shape->varying.items[i].size;
        if ((at += shape->varying.items[i].fixed_before) >= size)
            return size + 1;
        if (kind == SIZE_LEB || kind == SIZE_BLOCK) {
            uint64_t number = read_leb(data, size, &at);
            at += kind == SIZE_BLOCK ? MIN(number, size) : 0;
        } else {
            at += size_of_rare_value(bytes_after(scan->entries, at), kind, scan->big_endian);
        }
    }
    return at + shape->fixed_size;
}

EntryScan entry_scan_start(Dwarf_Die *unit, Arena *arena)
{
    EntryScan scan = {.unit = *unit, .dwarf = dwarf_cu_getdwarf(unit->cu), .arena = arena};
    Dwarf_Off start = scan.offset = scan.first_offset = dwarf_dieoffset(unit), end;
    Dwarf_Die last;
    /* libdw hands out the end that the header claims, so the last byte is looked up to see that it is there. */
    scan.failed = dwarf_next_unit(scan.dwarf, start - dwarf_cuoffset(unit), &end, NULL, &scan.version, NULL,
                                  &scan.address_size, &scan.offset_size, NULL, NULL) != 0 ||
                  end <= start || !dwarf_offdie(scan.dwarf, end - 1, &last) || last.cu != unit->cu;
    scan.entries = bytes_make(unit->addr, scan.failed ? 0 : end - start);
    scan.big_endian = elf_getident(dwarf_getelf(scan.dwarf), NULL)[EI_DATA] == ELFDATA2MSB;
    return scan;
}

bool entry_scan_next(EntryScan *scan)
{
    unsigned depth = scan->depth + scan->has_children;
    for (size_t at = scan->next, size = scan->entries.size; at < size;) {
        size_t start = at;
        uint64_t code = read_leb((const uint8_t *)scan->entries.data, size, &at);
        if (code == 0) { /* the end of a list of children */
            depth -= depth > 0;
            continue;
        }
        const EntryShape *shape = code < scan->shapes.count ? scan->shapes.items[code] : NULL;
        shape = shape ? shape : learn_shape(scan, scan->first_offset + start, code);
        at = shape ? skip_values(scan, shape, at) : size + 1;
        if (at <= size && !shape->is_shown)
            continue;
        scan->offset = scan->first_offset + start;
        if ((scan->failed = at > size))
            break;
        scan->next = at;
        scan->depth = depth;
        scan->tag = shape->tag;
        scan->has_children = shape->has_children;
        scan->has_code = shape->has_code;
        return true;
    }
    return false;
}

bool entry_scan_finish(const EntryScan *scan, Error *err)
{
    return !scan->failed ||
           error_set(err, "damaged debug info: the entry at offset 0x%" PRIx64 " cannot be read", scan->offset);
}
