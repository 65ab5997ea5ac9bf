#include "carry/samples.h"

#include "carry/pairing.h"
#include "pgo/sample/rename.h"

static const SampleName *name_in_code(const void *by_id, SampleNames *names, const SampleName *name)
{
    const CarryFunction *now = ((const CarryFunction *const *)by_id)[name->id];
    return now ? sample_names_intern(names, now->name) : name;
}

bool carry_sample_names(SampleProfile *profile, CodeSource source, const Diagnostics *diagnostics, Error *err)
{
    if (profile->traits.hashed_names)
        return error_set(err, "--rekey-to: the profile has only the MD5 of each name, which no other name is like");
    source.names_only = true;
    Code code;
    Program old = {0};
    bool ok = code_read(&code, &source, diagnostics, err);
    if (ok) {
        SampleNameList names = sample_profile_names(profile, true, &old.arena);
        ARRAY_EACH (name, &names)
            program_add(&old, (*name)->text, 0, 0)->weight = 1;
        program_resolve_calls(&old, source.threads);
        pair_functions(&old, &code.program);
        const CarryFunction **by_id = ARENA_ZEROED(&old.arena, const CarryFunction *, profile->names->count);
        size_t renamed = 0, found = 0;
        ARRAY_EACH (was, &old.functions) {
            by_id[names.items[was->index]->id] = was->partner;
            found += was->partner != NULL;
            renamed += was->partner && !bytes_equal(was->name, was->partner->name);
            profile->traits.unique_suffixes |= was->partner && sample_name_is_unique(was->partner->name);
        }
        sample_rename(profile, name_in_code, (const void *)by_id);
        diagnostics_printf(diagnostics, found || !names.count ? SEVERITY_NOTE : SEVERITY_WARNING,
                           "--rekey-to: found %zu of the profile's %zu names in the code, %zu of them changed", found,
                           names.count, renamed);
    }
    program_free(&old);
    program_free(&code.program);
    return ok;
}
