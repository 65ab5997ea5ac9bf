#include "tools/flags/import_flags.h"

#define AT(field) offsetof(ThinLinkOptions, field)

/* The first ones stand in for a linker. */
enum { RESOLUTION_OPTIONS = 3 };

static const Option thin_link_options[] = {
    {"r", NULL, OPTION_LIST, AT(resolutions),
     "FILE,SYMBOL,FLAGS: p prevails, l is final, x is used outside the link, r is redefined by the linker"},
    {"exported-symbol", NULL, OPTION_LIST, AT(exported_symbols),
     "without -r: objects outside the link use this symbol"},
    {"export-dynamic", NULL, OPTION_FLAG, AT(export_all), "without -r: they may use any symbol"},
    {"import-instr-limit", NULL, OPTION_U32, AT(import.instruction_limit),
     "import functions of up to so many instructions"},
    {"import-instr-evolution-factor", NULL, OPTION_DOUBLE, AT(import.evolution_factor),
     "scales the limit for the callees of an imported function"},
    {"import-hot-evolution-factor", NULL, OPTION_DOUBLE, AT(import.hot_evolution_factor), "the same after a hot call"},
    {"import-hot-multiplier", NULL, OPTION_DOUBLE, AT(import.hot_multiplier), "scales the limit for a hot call"},
    {"import-cold-multiplier", NULL, OPTION_DOUBLE, AT(import.cold_multiplier), "scales the limit for a cold call"},
    {"import-critical-multiplier", NULL, OPTION_DOUBLE, AT(import.critical_multiplier),
     "scales the limit for what a sample profile shows as inlined"},
    {"import-constants-with-refs", NULL, OPTION_FLAG, AT(import.constants_with_references),
     "import constants that refer to other globals"},
    {"compute-dead", NULL, OPTION_FLAG, AT(compute_dead), "drop what the program cannot reach"},
    {"propagate-attrs", NULL, OPTION_FLAG, AT(propagate_accesses), "find read-only and write-only variables"},
    {"enable-lto-internalization", NULL, OPTION_FLAG, AT(internalize), "make local what only one module uses"},
    {"supports-hot-cold-new", NULL, OPTION_FLAG, AT(supports_hot_cold_new),
     "the allocator takes the hints of a memory profile, so back ends keep them"},
    {"force-import-all", NULL, OPTION_REFUSED, 0, "raise -import-instr-limit"},
    {"import-cutoff", NULL, OPTION_REFUSED},
    {"import-declaration", NULL, OPTION_REFUSED},
    {"disable-thinlto-funcattrs", NULL, OPTION_REFUSED},
    {"thinlto-workload-def", NULL, OPTION_REFUSED},
    {"whole-program-visibility", NULL, OPTION_REFUSED},
    {"enable-memprof-context-disambiguation", NULL, OPTION_REFUSED},
    {0},
};

OptionGroup thin_link_flags(ThinLinkOptions *target)
{
    *target = thin_link_default_options();
    return (OptionGroup){"The thin link", thin_link_options, target};
}

OptionGroup import_flags(ThinLinkOptions *target)
{
    OptionGroup group = thin_link_flags(target);
    group.options += RESOLUTION_OPTIONS;
    return group;
}
