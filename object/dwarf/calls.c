#include "object/dwarf/calls.h"

#include "object/dwarf/scan.h"
#include "support/search.h"

#include <dwarf.h>
#include <limits.h>

/* A function, or an inlined copy of one, that covers some of the addresses. */
typedef struct Scope {
    const struct Scope *caller, *outer; /* the caller of a function that is not inlined is NULL */
    unsigned depth;
    Bytes symbol;
    uint32_t first_line;
    SourcePosition call;
} Scope;

typedef struct {
    const U64Array *addresses;
    DwarfCalls *out;
    Arena *arena, scratch;
    Bytes line_programs;
    const Scope **innermost;   /* for each address, in the current unit */
    SourcePosition *positions; /* likewise */
    U32Array in_unit, covered; /* positions of addresses */
} Search;

/* Lists the positions of the addresses that the entry covers and no earlier unit did. */
static bool covers_any(Search *s, Dwarf_Die *entry, U32Array *covered)
{
    const U64Array *addresses = s->addresses;
    covered->count = 0;
    Dwarf_Addr base, start, end;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(entry, next, &base, &start, &end)) > 0;) {
        LOWER_BOUND(at, addresses->count, addresses->items[at] < start);
        for (; !address_is_discarded(start) && at < addresses->count && addresses->items[at] < end; at++)
            if (s->out[at].frames.count == 0 && covered->count < addresses->count)
                ARRAY_PUSH(s->arena, covered, (uint32_t)at);
    }
    return covered->count > 0;
}

static const Scope *enter_scope(Search *s, const EntryScan *scan, const Scope *outer)
{
    Dwarf_Die entry = entry_scan_at(scan, scan->offset);
    if (!covers_any(s, &entry, &s->covered))
        return outer;
    Scope *scope = ARENA_NEW(&s->scratch, Scope);
    *scope = (Scope){scan->tag == DW_TAG_subprogram ? NULL : outer, outer, scan->depth, dwarf_entry_symbol(&entry),
                     (uint32_t)dwarf_entry_number(&entry, DW_AT_decl_line)};
    if (scope->caller)
        scope->call = (SourcePosition){(uint32_t)dwarf_entry_number(&entry, DW_AT_call_line),
                                       (uint32_t)dwarf_entry_number(&entry, DW_AT_call_column)};
    ARRAY_EACH (at, &s->covered)
        s->innermost[*at] = scope;
    return scope;
}

static bool find_scopes(Search *s, Dwarf_Die *unit, Error *err)
{
    EntryScan scan = entry_scan_start(unit, &s->scratch);
    const Scope *scope = NULL;
    unsigned missed_depth = UINT_MAX; /* of the open scope that covers no address */
    while (entry_scan_next(&scan)) {
        while (scope && scope->depth >= scan.depth)
            scope = scope->outer;
        missed_depth = scan.depth > missed_depth ? missed_depth : UINT_MAX;
        bool is_wanted_copy = scan.tag == DW_TAG_inlined_subroutine && scope && missed_depth == UINT_MAX;
        if (!scan.has_code || (scan.tag != DW_TAG_subprogram && !is_wanted_copy))
            continue;
        const Scope *entered = enter_scope(s, &scan, scope);
        missed_depth = entered == scope ? MIN(missed_depth, scan.depth) : UINT_MAX;
        scope = entered;
    }
    return entry_scan_finish(&scan, err);
}

static bool search_unit(void *context, DwarfUnit *unit, Error *err)
{
    Search *s = context;
    if (!covers_any(s, &unit->head, &s->in_unit))
        return true;
    arena_reset(&s->scratch);
    ARRAY_EACH (at, &s->in_unit) {
        s->innermost[*at] = NULL;
        s->positions[*at] = (SourcePosition){0};
    }
    Bytes program = bytes_after(s->line_programs, dwarf_entry_number(&unit->head, DW_AT_stmt_list));
    if (!find_scopes(s, &unit->entries, err) ||
        (dwarf_hasattr(&unit->head, DW_AT_stmt_list) && !line_program_find(program, s->addresses, s->positions, err)))
        return false;
    ARRAY_EACH (at, &s->in_unit) {
        DwarfCalls *calls = &s->out[*at];
        SourcePosition position = s->positions[*at];
        calls->source_file = dwarf_entry_text(&unit->entries, DW_AT_name);
        calls->frames.count = 0;
        for (const Scope *scope = s->innermost[*at]; scope; position = scope->call, scope = scope->caller)
            ARRAY_PUSH(s->arena, &calls->frames, (DwarfFrame){scope->symbol, scope->first_line, position});
    }
    return true;
}

bool dwarf_find_calls(DwarfFile *file, const U64Array *addresses, DwarfCalls *out, Arena *arena, Error *err)
{
    if (file->elf->header.e_ident[EI_DATA] != ELFDATA2LSB)
        return error_set(err, "source lines are read only from little-endian files");
    Search search = {addresses, out, arena, .innermost = ARENA_ZEROED(arena, const Scope *, addresses->count),
                     .positions = ARENA_ZEROED(arena, SourcePosition, addresses->count)};
    const ElfSection *lines = elf_file_section_named(file->elf, BYTES(".debug_line"));
    lines = lines ? lines : elf_file_section_named(file->elf, BYTES(".zdebug_line"));
    bool ok = (!lines || elf_file_contents(file->elf, lines, &search.line_programs, err)) &&
              dwarf_file_each_unit(file, search_unit, &search, err);
    arena_free(&search.scratch);
    return ok;
}
