#include "object/dwarf/scan.h"

#include <dwarf.h>
#include <inttypes.h>

enum { LARGEST_ABBREVIATION_CODE = 1 << 16, MOST_ATTRIBUTES = 256 };

/* A value's size is its number of bytes, or one of these. */
enum { SIZE_LEB = -1, SIZE_STRING = -2, SIZE_BLOCK = -3, SIZE_BLOCK1 = -4, SIZE_BLOCK2 = -5, SIZE_BLOCK4 = -6 };
enum { SIZE_UNKNOWN = -7 };

struct EntryShape {
    unsigned tag;
    bool has_children, has_code;
    ARRAY(int) sizes; /* neighbours of fixed size are added up */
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

/* Of the current entry, which is the first with its abbreviation. NULL on damage. */
static const EntryShape *learn_shape(EntryScan *scan, uint64_t code)
{
    Dwarf_Die entry = entry_scan_at(scan, scan->offset);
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
        if (size >= 0 && shape->sizes.count && ARRAY_LAST(&shape->sizes) >= 0)
            ARRAY_LAST(&shape->sizes) += size;
        else
            ARRAY_PUSH(scan->arena, &shape->sizes, size);
    }
    while (scan->shapes.count <= code)
        ARRAY_PUSH(scan->arena, &scan->shapes, NULL);
    return scan->shapes.items[code] = shape;
}

/* What is left of a value after the part that tells its size. */
static uint64_t read_size(Cursor *cursor, int size, bool big_endian)
{
    switch (size) {
    case SIZE_LEB:
        while (cursor_u8(cursor) >= 0x80)
            continue;
        return 0;
    case SIZE_STRING:
        return strnlen((const char *)cursor->at, cursor_left(cursor)) + 1;
    case SIZE_BLOCK:
        return cursor_uleb(cursor);
    case SIZE_BLOCK1:
        return cursor_u8(cursor);
    case SIZE_BLOCK2:
        return big_endian ? __builtin_bswap16(cursor_u16(cursor)) : cursor_u16(cursor);
    default:
        return big_endian ? __builtin_bswap32(cursor_u32(cursor)) : cursor_u32(cursor);
    }
}

EntryScan entry_scan_start(Dwarf_Die *unit, Arena *arena)
{
    EntryScan scan = {
        .cursor = cursor_over(BYTES("")), .unit = *unit, .dwarf = dwarf_cu_getdwarf(unit->cu), .arena = arena};
    Dwarf_Off start = scan.offset = dwarf_dieoffset(unit);
    Dwarf_Die last;
    /* libdw hands out the end that the header claims, so the last byte is looked up to see that it is there. */
    scan.cursor.failed = dwarf_next_unit(scan.dwarf, start - dwarf_cuoffset(unit), &scan.end_offset, NULL,
                                         &scan.version, NULL, &scan.address_size, &scan.offset_size, NULL, NULL) != 0 ||
                         scan.end_offset <= start || !dwarf_offdie(scan.dwarf, scan.end_offset - 1, &last) ||
                         last.cu != unit->cu;
    if (!scan.cursor.failed)
        scan.cursor = cursor_over(bytes_make(unit->addr, scan.end_offset - start));
    scan.big_endian = elf_getident(dwarf_getelf(scan.dwarf), NULL)[EI_DATA] == ELFDATA2MSB;
    return scan;
}

bool entry_scan_next(EntryScan *scan)
{
    Cursor cursor = scan->cursor;
    scan->depth += scan->has_children;
    /* A zero ends a list of children. */
    for (; cursor_left(&cursor) && *cursor.at == 0; cursor.at++)
        scan->depth -= scan->depth > 0;
    if (cursor.failed || !cursor_left(&cursor))
        return false;
    scan->offset = scan->end_offset - cursor_left(&cursor);
    uint64_t code = cursor_uleb(&cursor);
    const EntryShape *shape = code < scan->shapes.count ? scan->shapes.items[code] : NULL;
    if (!shape && !(shape = learn_shape(scan, code))) {
        scan->cursor.failed = true;
        return false;
    }
    ARRAY_EACH (size, &shape->sizes)
        cursor_take(&cursor, *size >= 0 ? (uint64_t)*size : read_size(&cursor, *size, scan->big_endian), 1);
    scan->cursor = cursor;
    scan->tag = shape->tag;
    scan->has_children = shape->has_children;
    scan->has_code = shape->has_code;
    return !cursor.failed;
}

bool entry_scan_finish(const EntryScan *scan, Error *err)
{
    return !scan->cursor.failed ||
           error_set(err, "damaged debug info: the entry at offset 0x%" PRIx64 " cannot be read", scan->offset);
}
