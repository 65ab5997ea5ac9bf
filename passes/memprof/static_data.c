#include "passes/memprof/static_data.h"

#include "pgo/memory/data_access.h"
#include "pgo/names.h"

/* The names of string literals do not last from one build to the next. */
static bool may_move(const IrGlobal *variable)
{
    static const char *const sections[] = {"bss-section", "data-section", "relro-section", "rodata-section"};
    for (size_t i = 0; i < COUNT_OF(sections); i++)
        if (attr_find_string(variable->variable_attrs, bytes_of(sections[i])))
            return false;
    return variable->initializer && variable->linkage != LINKAGE_AVAILABLE_EXTERNALLY && !variable->section.size &&
           variable->name.size && !bytes_starts_with(variable->name, BYTES("llvm.")) &&
           !bytes_starts_with(variable->name, BYTES(".str"));
}

static void set_prefixes(IrModule *module, const DataSum *data)
{
    ARRAY_EACH (variable, &module->variables) {
        const MapValue *sampled = bytes_map_find(&data->sampled_symbols, name_without_suffixes((*variable)->name));
        bool is_hot = sampled && data->total.sampled.items[sampled->number].count;
        if (!may_move(*variable) || (!is_hot && !bytes_map_find(&data->cold_symbols, (*variable)->name)))
            continue;
        const MdField fields[] = {md_string_field(BYTES("section_prefix")),
                                  md_string_field(is_hot ? BYTES("hot") : BYTES("unlikely"))};
        ir_global_attach(*variable, ATTACH_SECTION_PREFIX, md_tuple(module, fields, COUNT_OF(fields)));
    }
}

bool static_data_annotate(IrModule *module, const AppliedMemory *memory, const Diagnostics *diagnostics, Error *err)
{
    if (module->variables.count == 0)
        return true;
    Bytes stored = memory->section.data_accesses;
    ir_module_set_flag(module, FLAG_WARNING, BYTES("EnableDataAccessProf"), md_int_field(module, 32, stored.size > 0));
    if (stored.size == 0) {
        diagnostics_printf(
            diagnostics, SEVERITY_WARNING,
            "%s: Data access profiles not found in memprof. Ignore -memprof-annotate-static-data-prefix.",
            memory->path);
        return true;
    }
    InstrProfile owner = {0};
    DataProfile data = {0};
    DataSum indexed = {0};
    bool ok = data_profile_read(stored, &owner, &data, err);
    if (ok) {
        data_sum_add(&indexed, &data, 1, &owner.arena);
        set_prefixes(module, &indexed);
    }
    instr_profile_free(&owner);
    return ok || error_prefix(err, "%s", memory->path);
}
