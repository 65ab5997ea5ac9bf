#include "report/build/remaining.h"

#include "ir/call.h"
#include "object/archive.h"
#include "object/elf_references.h"
#include "object/elf_symbols.h"
#include "passes/inline/call_site.h"
#include "support/map.h"

static void add_line(Buffer *decisions, RemainingKind kind, Bytes caller, Bytes callee, const MdNode *location)
{
    buffer_printf(decisions, "%d:0 '%.*s' remains in '%.*s'", kind, BYTES_ARG(callee), BYTES_ARG(caller));
    if (ir_location(location).line) {
        BUFFER_LITERAL(decisions, " at callsite ");
        call_site_text(location, SITE_LINE_COLUMN, decisions);
        buffer_char(decisions, ';');
    }
    buffer_char(decisions, '\n');
}

static void add_remaining(Buffer *decisions, Bytes caller, Bytes callee)
{
    add_line(decisions, REMAINS_IN_FUNCTION, caller, callee, NULL);
}

typedef struct {
    Buffer *decisions;
    IntMap seen; /* locations, and pairs of names */
    Arena arena;
} Lister;

/* Says it once of each function whose inlined code `location` is in. */
static void add_to_copies(Lister *lister, const MdNode *location, Bytes callee)
{
    while (ir_location(location).inlined_at &&
           int_set_add(&lister->arena, &lister->seen, hash_mix_pointer(hash_bytes(callee), location))) {
        IrLocation place = ir_location(location);
        Bytes caller = ir_subprogram_symbol(ir_scope_subprogram(place.scope));
        if (int_set_add(&lister->arena, &lister->seen, hash_mix(hash_bytes(caller) * 3, hash_bytes(callee))))
            add_line(lister->decisions, REMAINS_IN_COPY, caller, callee, NULL);
        location = place.inlined_at;
    }
}

static void list_body(Lister *lister, const IrFunction *function)
{
    add_remaining(lister->decisions, function->global.name, BYTES(""));
    IR_EACH_BLOCK (block, function) {
        IR_EACH_INST (inst, block) {
            add_to_copies(lister, inst->location, BYTES(""));
            const IrFunction *callee = ir_is_call(inst) ? ir_called_function(inst) : NULL;
            if (!callee || bytes_starts_with(callee->global.name, BYTES("llvm.")))
                continue;
            add_line(lister->decisions, REMAINS_IN_FUNCTION, function->global.name, callee->global.name,
                     inst->location);
            add_to_copies(lister, inst->location, callee->global.name);
        }
    }
}

bool remaining_in_module(IrModule *module, Buffer *decisions, Error *err)
{
    Lister lister = {decisions};
    bool ok = true;
    for (size_t i = 0; ok && i < module->functions.count; i++) {
        IrFunction *function = module->functions.items[i];
        if (ir_has_body(function) && function->global.linkage != LINKAGE_AVAILABLE_EXTERNALLY &&
            (ok = ir_body_load(function, err)))
            list_body(&lister, function);
    }
    arena_free(&lister.arena);
    return ok;
}

static bool remaining_in_object(ElfFile *file, Buffer *decisions, Error *err)
{
    ElfSymbolArray symbols = {0};
    ElfReferences references = {0};
    if (!elf_symbols_read(file, &symbols, err) || !elf_references_read(file, &references, err))
        return false;
    /* Identical functions have been merged into one with several names. */
    BytesArray *names = ARENA_ZEROED(&file->arena, BytesArray, file->section_count);
    ARRAY_EACH (symbol, &symbols) {
        if (symbol->type == STT_FUNC && symbol->section) {
            ARRAY_PUSH(&file->arena, &names[symbol->section], symbol->name);
            add_remaining(decisions, symbol->name, BYTES(""));
        }
    }
    ARRAY_EACH (reference, &references) {
        if (!reference->symbol || reference->symbol >= symbols.count)
            continue;
        ElfSymbol *target = &symbols.items[reference->symbol];
        BytesArray callees = target->is_undefined ? (BytesArray){&target->name, 1} : names[target->section];
        ARRAY_EACH (caller, &names[reference->section])
            ARRAY_EACH (callee, &callees)
                add_remaining(decisions, *caller, *callee);
    }
    return true;
}

bool remaining_in_archive(Bytes contents, Buffer *decisions, Error *err)
{
    Arena arena = {0};
    Archive archive = {0};
    bool ok = !archive_is_archive(contents) || archive_read(contents, &arena, &archive, err);
    for (size_t i = 0; ok && i < archive.members.count; i++) {
        ElfFile file = {0};
        Bytes member = archive.members.items[i].contents;
        ok = !elf_file_is_elf(member) ||
             (elf_file_open(&file, member, err) && remaining_in_object(&file, decisions, err));
        elf_file_close(&file);
    }
    arena_free(&arena);
    return ok;
}
