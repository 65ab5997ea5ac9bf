#include "tools/profdata/repairs.h"

#include "support/module_files.h"
#include "tools/common/tool.h"

#define AT(field) offsetof(Repairs, field)

static const Option repair_options[] = {
    {"trained-on", NULL, OPTION_LIST, AT(trained_on),
     "IR files or a pgo-capture folder of the build that ran: keep the shapes of its functions, for --rekey-to"},
    {"rekey-to", NULL, OPTION_LIST, AT(rekey_to), "IR files or a pgo-capture folder: carry the counts to that code"},
    {"drop-shapes", NULL, OPTION_FLAG, AT(drop_shapes), "neither read nor write shapes"},
    {"prefix-map", NULL, OPTION_LIST, AT(prefix_maps),
     "OLD=NEW: the sources of static functions have moved to another folder"},
    {0},
};

OptionGroup repair_flags(Repairs *repairs)
{
    *repairs = (Repairs){.carrying = carry_default_options()};
    return (OptionGroup){"Changed code", repair_options, repairs};
}

void take_modules(StringArray *inputs, StringArray *modules, Arena *arena)
{
    size_t kept = 0;
    ARRAY_EACH (word, inputs) {
        if (modules->count && path_names_module(bytes_of(*word)))
            ARRAY_PUSH(arena, modules, *word);
        else
            inputs->items[kept++] = *word;
    }
    inputs->count = kept;
}

bool repairs_prepare(Repairs *repairs, StringArray *inputs, Arena *arena, Error *err)
{
    size_t named = repairs->rekey_to.count;
    take_modules(inputs, named ? &repairs->rekey_to : &repairs->trained_on, arena);
    if (repairs->trained_on.count && repairs->rekey_to.count > named)
        return error_set(err, "%s: put --trained-on or --rekey-to before each module, or name their folders",
                         repairs->rekey_to.items[named]);
    repairs->carrying.drop_shapes |= repairs->drop_shapes;
    if (repairs->drop_shapes && repairs->trained_on.count && !repairs->rekey_to.count)
        return error_set(err, "--drop-shapes would drop what --trained-on adds");
    module_files_check_sources(&repairs->rekey_to, &tool_diagnostics);
    return prefix_maps_parse(&repairs->maps, &repairs->prefix_maps, arena, err);
}

static bool record_shapes(const Repairs *repairs, InstrProfile *profile, Error *err)
{
    CarryOptions options = repairs->carrying;
    options.code.paths = repairs->trained_on;
    options.code.release = 0;
    return carry_record_shapes(profile, &options, &tool_diagnostics, err) || error_prefix(err, "--trained-on");
}

static bool rekey(Repairs *repairs, InstrProfile *profile, Error *err)
{
    CarryOptions options = repairs->carrying;
    options.code.paths = repairs->rekey_to;
    CarryReport report;
    bool ok = carry_profile(profile, &options, &tool_diagnostics, &report, err);
    if (ok)
        carry_report_print(&report, "--rekey-to", &tool_diagnostics);
    if (!report.is_unrelated)
        repairs->oldest_reader = report.release;
    arena_free(&report.arena);
    return ok;
}

bool repairs_apply(Repairs *repairs, InstrProfile *profile, Error *err)
{
    if (repairs->trained_on.count && !record_shapes(repairs, profile, err))
        return false;
    prefix_maps_apply(&repairs->maps, profile, &tool_diagnostics);
    return !repairs->rekey_to.count || rekey(repairs, profile, err);
}
