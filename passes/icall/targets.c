#include "passes/icall/targets.h"

#include "pgo/names.h"

typedef struct {
    Bytes name;
    IrFunction *function;
} NamedFunction;

static void add_target(IntMap *targets, NamedFunction named, Arena *arena)
{
    MapValue *slot = int_map_put(arena, targets, hash_md5(named.name), NULL);
    if (!slot->pointer)
        slot->pointer = named.function;
}

IntMap icall_targets(const IrModule *module, const NameOptions *names, bool in_lto, Arena *arena)
{
    Bytes file = name_strip_directories(module->source_filename, names);
    ARRAY(NamedFunction) all = {0};
    ARRAY_EACH (item, &module->functions) {
        const IrGlobal *global = &(*item)->global;
        if (global->removed || !global->name.size)
            continue;
        /* In LTO a function may have been internalised or promoted since it was profiled. */
        bool is_local = !in_lto && ir_linkage_is_local(global->linkage);
        Bytes name = in_lto ? md_as_text(md_at(md_attached(global->attachments, ATTACH_PGO_FUNC_NAME), 0)) : BYTES("");
        if (!name.size)
            name = profile_name(arena, global->name, is_local, file, NAME_SEPARATOR);
        ARRAY_PUSH(arena, &all, (NamedFunction){name, *item});
        if (is_local) {
            name = profile_name(arena, global->name, true, file, LEGACY_NAME_SEPARATOR);
            ARRAY_PUSH(arena, &all, (NamedFunction){name, *item});
        }
    }
    IntMap targets = {0};
    int_map_reserve(arena, &targets, all.count);
    ARRAY_EACH (named, &all)
        add_target(&targets, *named, arena);
    ARRAY_EACH (named, &all) {
        Bytes original = name_without_suffixes(named->name);
        if (original.size != named->name.size)
            add_target(&targets, (NamedFunction){original, named->function}, arena);
    }
    return targets;
}
