/* Section 6.2 of DWARF 5, which for these purposes also describes versions 2 to 4. */
#include "object/dwarf/lines.h"

#include "support/cursor.h"
#include "support/search.h"

#include <dwarf.h>

typedef struct {
    uint8_t address_step, line_range, first_special;
    int8_t line_base;
    Bytes operand_counts; /* of the standard opcodes */
} Header;

typedef struct {
    uint64_t address;
    SourcePosition position;
} Row;

typedef struct {
    const U64Array *addresses;
    SourcePosition *out;
    Row row, previous;
    bool is_in_sequence;
    size_t next; /* the first address that the sequence has not passed */
} Machine;

/* Leaves `code` over the opcodes. */
static Header read_header(Cursor *code)
{
    uint64_t size = cursor_u32(code);
    bool is_wide = size == UINT32_MAX;
    *code = cursor_over(cursor_bytes(code, is_wide ? cursor_u64(code) : size));
    uint16_t version = cursor_u16(code);
    cursor_bytes(code, version >= 5 ? 2 : 0); /* the sizes of addresses and segments */
    Cursor fields = cursor_over(cursor_bytes(code, is_wide ? cursor_u64(code) : cursor_u32(code)));
    Header header = {cursor_u8(&fields)};
    cursor_bytes(&fields, version >= 4 ? 2 : 1); /* operations in an instruction, and the default of is_stmt */
    header.line_base = (int8_t)cursor_u8(&fields);
    header.line_range = cursor_u8(&fields);
    header.first_special = cursor_u8(&fields);
    header.operand_counts = cursor_bytes(&fields, header.first_special - 1U);
    code->failed |= fields.failed || header.line_range == 0 || version < 2 || version > 5;
    return header;
}

/* A row holds up to the address of the next one. */
static inline void add_row(Machine *m)
{
    const U64Array *addresses = m->addresses;
    if (!m->is_in_sequence) {
        LOWER_BOUND(first, addresses->count, addresses->items[first] < m->row.address);
        m->next = first;
        m->is_in_sequence = true;
    }
    for (; m->next < addresses->count && addresses->items[m->next] < m->row.address; m->next++)
        m->out[m->next] = m->previous.position;
    m->previous = m->row;
}

static void run_extended(Machine *m, Bytes operation)
{
    Cursor operands = cursor_over(operation);
    uint8_t opcode = cursor_u8(&operands);
    if (opcode == DW_LNE_end_sequence) {
        add_row(m);
        m->row = (Row){.position.line = 1};
        m->is_in_sequence = false;
    } else if (opcode == DW_LNE_set_address) {
        m->row.address = cursor_left(&operands) == sizeof(uint32_t) ? cursor_u32(&operands) : cursor_u64(&operands);
        if (address_is_discarded(m->row.address)) {
            m->is_in_sequence = true;
            m->next = m->addresses->count;
        }
    }
}

/* The low 32 bits of a signed number. */
static uint32_t read_signed(Cursor *code)
{
    const uint8_t *first = code->at;
    uint64_t bits = cursor_uleb(code), width = 7 * (uint64_t)(code->at - first);
    return (uint32_t)(width && width < 32 && bits >> (width - 1) ? bits | UINT64_MAX << width : bits);
}

static inline void run_standard(Machine *m, const Header *header, uint8_t opcode, Cursor *code)
{
    switch (opcode) {
    case 0:
        run_extended(m, cursor_bytes(code, cursor_uleb(code)));
        break;
    case DW_LNS_copy:
        add_row(m);
        break;
    case DW_LNS_advance_pc:
        m->row.address += cursor_uleb(code) * header->address_step;
        break;
    case DW_LNS_advance_line:
        m->row.position.line += read_signed(code);
        break;
    case DW_LNS_set_column:
        m->row.position.column = (uint16_t)cursor_uleb(code); /* IR has no wider columns */
        break;
    case DW_LNS_const_add_pc:
        m->row.address += (UINT8_MAX - header->first_special) / header->line_range * (uint64_t)header->address_step;
        break;
    case DW_LNS_fixed_advance_pc:
        m->row.address += cursor_u16(code);
        break;
    default:
        for (uint8_t left = (uint8_t)header->operand_counts.data[opcode - 1]; left > 0; left--)
            cursor_uleb(code);
    }
}

bool line_program_find(Bytes program, const U64Array *addresses, SourcePosition *out, Error *err)
{
    Cursor code = cursor_over(program);
    Header header = read_header(&code);
    Machine machine = {addresses, out, .row.position.line = 1};
    while (!code.failed && cursor_left(&code)) {
        uint8_t opcode = cursor_u8(&code);
        if (opcode < header.first_special) {
            run_standard(&machine, &header, opcode, &code);
            continue;
        }
        uint8_t step = opcode - header.first_special;
        machine.row.address += step / header.line_range * (uint64_t)header.address_step;
        machine.row.position.line += (uint32_t)(header.line_base + step % header.line_range);
        add_row(&machine);
    }
    return !code.failed || error_set(err, "damaged debug info: a line table cannot be read");
}
