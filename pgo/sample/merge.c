#include "pgo/sample/merge.h"

#include "pgo/sample/order.h"
#include "pgo/sample/rename.h"
#include "support/input.h"
#include "support/lines.h"
#include "support/sort.h"

bool sample_check_same_kind(const SampleTraits *a, const SampleTraits *b, const char *verb, Error *err)
{
    if (a->probe_based != b->probe_based)
        return error_set(err, "cannot %s a probe-based profile with a line-based one", verb);
    if (a->context_sensitive != b->context_sensitive)
        return error_set(err, "cannot %s a context-sensitive profile with one that has no contexts", verb);
    return true;
}

static void add_symbol(SampleMerge *merge, Bytes symbol)
{
    if (!symbol.size || bytes_map_find(&merge->symbol_set, symbol))
        return;
    symbol = arena_bytes(&merge->symbol_arena, symbol);
    bytes_map_put(&merge->symbol_arena, &merge->symbol_set, symbol, NULL);
    ARRAY_PUSH(&merge->symbol_arena, &merge->symbols, symbol);
}

static void add_traits(SampleMerge *merge, SampleProfile *input)
{
    SampleTraits *sum = &merge->sum->traits;
    if (sum->hashed_names != input->traits.hashed_names) {
        merge->mixes_hashed_names = true;
        sample_hash_names(sum->hashed_names ? input : merge->sum);
    }
    sum->preinlined |= input->traits.preinlined;
    sum->flow_sensitive |= input->traits.flow_sensitive;
    sum->unique_suffixes |= input->traits.unique_suffixes;
    sum->partial &= input->traits.partial;
}

static void add_functions(SampleProfile *sum, const SampleProfile *input, uint64_t weight, const char *path,
                          const Diagnostics *diagnostics)
{
    ARRAY_EACH (function, &input->functions) {
        SampleMergeResult result =
            samples_merge(&sum->arena, sample_profile_add_like(sum, *function), *function, weight);
        if (result == SAMPLE_MERGED)
            continue;
        Buffer name = {0};
        samples_print_context(*function, &name);
        diagnostics_printf(diagnostics, SEVERITY_WARNING, "%s: %s: %s", path, buffer_c_string(&name),
                           result == SAMPLE_MERGE_SATURATED
                               ? "counter overflow; the count stays at its largest value"
                               : "function hash mismatch; samples with another CFG checksum are left out");
        buffer_free(&name);
    }
}

bool sample_merge_add(SampleMerge *merge, SampleProfile *input, uint64_t weight, const char *path,
                      const Diagnostics *diagnostics, Error *err)
{
    if (merge->input_count && !sample_check_same_kind(&merge->sum->traits, &input->traits, "merge", err))
        return error_prefix(err, "%s", path);
    for (Bytes rest = input->symbol_list, symbol; sample_symbols_next(&rest, &symbol);)
        add_symbol(merge, symbol);
    sample_profile_order_as_llvm(input);
    if (merge->input_count)
        add_traits(merge, input);
    else
        merge->sum->traits = input->traits;
    if (merge->input_count || weight != 1) {
        add_functions(merge->sum, input, weight, path, diagnostics);
    } else {
        SampleProfile empty = *merge->sum;
        *merge->sum = *input;
        *input = empty;
    }
    merge->input_count++;
    sample_profile_clear(input);
    return true;
}

static bool add_listed_symbol(void *merge, Bytes line, Error *err)
{
    (void)err;
    add_symbol(merge, line);
    return true;
}

bool sample_merge_add_symbol_file(SampleMerge *merge, const char *path, Error *err)
{
    return lines_visit_file(path, add_listed_symbol, merge, err);
}

void sample_merge_finish(SampleMerge *merge)
{
    SampleProfile *sum = merge->sum;
    if (merge->mixes_hashed_names)
        sample_recover_names(sum);
    sample_profile_order_as_llvm(sum);
    sort_bytes(merge->symbols.items, merge->symbols.count);
    Buffer list = {0};
    ARRAY_EACH (symbol, &merge->symbols) {
        buffer_bytes(&list, *symbol);
        buffer_char(&list, '\0');
    }
    sum->symbol_list = arena_bytes(&sum->arena, buffer_view(&list));
    sum->has_symbol_list = list.size != 0;
    sum->stored_summary = NULL;
    buffer_free(&list);
    arena_free(&merge->symbol_arena);
}
