#include "passes/instr/options.h"

InstrOptions instr_default_options(void)
{
    return (InstrOptions){
        .plan = {.names = name_default_options(),
                 .critical_edge_limit = 20000,
                 .count_selects = true,
                 .profile_memcmp = true},
        .inspect = {.verify_percent = 2, .verify_cutoff = 5},
        .profile_sizes = true,
        .summary = summary_default_options(),
        .warn.no_comdat_mismatch = true,
        .fix_entry_count = true,
        .carry = true,
        .value_limit = {[VALUE_CALL_TARGET] = 3, [VALUE_MEMOP_SIZE] = 4, [VALUE_VTABLE] = 6},
    };
}

bool instr_fail_too_old(const Release *release, const char *flag, Error *err)
{
    return error_set(err, "-%s needs a later release than LLVM %u; name one with --llvm-version", flag,
                     release->number);
}
