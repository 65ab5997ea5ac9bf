#include "report/build/remaining.h"

#include "ir/call.h"
#include "object/archive.h"
#include "object/elf_references.h"
#include "object/elf_symbols.h"

static void add_remaining(Buffer *decisions, Bytes caller, Bytes callee)
{
    buffer_printf(decisions, "0:0 '%.*s' remains in '%.*s'\n", BYTES_ARG(callee), BYTES_ARG(caller));
}

bool remaining_in_module(IrModule *module, Buffer *decisions, Error *err)
{
    ARRAY_EACH (function, &module->functions) {
        if (!ir_has_body(*function) || (*function)->global.linkage == LINKAGE_AVAILABLE_EXTERNALLY)
            continue;
        if (!ir_body_load(*function, err))
            return false;
        Bytes caller = (*function)->global.name;
        add_remaining(decisions, caller, BYTES(""));
        IR_EACH_BLOCK (block, *function) {
            IR_EACH_INST (inst, block) {
                const IrFunction *callee = ir_is_call(inst) ? ir_called_function(inst) : NULL;
                if (callee && !bytes_starts_with(callee->global.name, BYTES("llvm.")))
                    add_remaining(decisions, caller, callee->global.name);
            }
        }
    }
    return true;
}

static bool remaining_in_object(ElfFile *file, Buffer *decisions, Error *err)
{
    ElfSymbolArray symbols = {0};
    ElfReferences references = {0};
    if (!elf_symbols_read(file, SHT_SYMTAB, ELF_ALL_SYMBOLS, &symbols, err) ||
        !elf_references_read(file, &references, err))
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
