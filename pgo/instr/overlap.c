#include "pgo/instr/overlap.h"

#include "pgo/instr/merge.h"

#include <inttypes.h>

/* Either sums of counts or shares of them. */
typedef struct {
    uint64_t entries;
    double edges, values[VALUE_KIND_COUNT];
} Amounts;

typedef struct {
    Amounts base, test, overlap, mismatch, unique;
} Comparison;

typedef struct {
    const OverlapOptions *options;
    Comparison program;
    const InstrRecordArray *base;
    RecordIndex by_name;
    uint32_t *firsts; /* of each base record, the first of its name */
    bool *is_in_test; /* set for that one */
    IntMap further_records;
    Arena arena;
    Buffer *out;
} Overlap;

static void add_sums(Amounts *sums, const InstrRecord *record)
{
    uint64_t sum = 0;
    for (uint32_t i = 0; i < record->counter_count; i++)
        sum += record->counters[i];
    sums->edges += (double)sum;
    for (ValueKind kind = 0; record->sites && kind < VALUE_KIND_COUNT; kind++) {
        const ValueSite *sites = record_sites(record, kind);
        sum = 0;
        for (uint32_t i = 0; i < record->site_count[kind]; i++)
            for (uint32_t v = 0; v < sites[i].count; v++)
                sum += sites[i].values[v].count;
        sums->values[kind] += (double)sum;
    }
}

static Amounts profile_sums(const InstrProfile *profile, bool context_sensitive)
{
    Amounts sums = {0};
    ARRAY_EACH (record, &profile->records)
        if (instr_profile_selects(profile, record, context_sensitive))
            add_sums(&sums, record);
    return sums;
}

static void add_share(Amounts *shares, const Amounts *function, const Amounts *program)
{
    shares->entries++;
    shares->edges += function->edges / program->edges;
    for (int kind = 0; kind < VALUE_KIND_COUNT; kind++)
        if (program->values[kind] >= 1)
            shares->values[kind] += function->values[kind] / program->values[kind];
}

static double common_share(uint64_t base, double base_sum, uint64_t test, double test_sum)
{
    return base_sum < 1 || test_sum < 1 ? 0 : MIN((double)base / base_sum, (double)test / test_sum);
}

static void overlap_site(const ValueSite *base, const ValueSite *test, ValueKind kind, Comparison *level)
{
    double share = 0;
    for (uint32_t t = 0, b = 0; t < test->count; t++) {
        while (b < base->count && base->values[b].value < test->values[t].value)
            b++;
        if (b < base->count && base->values[b].value == test->values[t].value)
            share += common_share(base->values[b++].count, level->base.values[kind], test->values[t].count,
                                  level->test.values[kind]);
    }
    level->overlap.values[kind] += share;
}

static void overlap_records(const InstrRecord *base, const InstrRecord *test, Comparison *level)
{
    for (ValueKind kind = 0; base->sites && kind < VALUE_KIND_COUNT; kind++) {
        ValueSite *base_sites = record_sites(base, kind), *test_sites = record_sites(test, kind);
        for (uint32_t i = 0; i < base->site_count[kind]; i++) {
            site_sort_by_value(&base_sites[i]);
            site_sort_by_value(&test_sites[i]);
            overlap_site(&base_sites[i], &test_sites[i], kind, level);
        }
    }
    double share = 0;
    for (uint32_t i = 0; i < base->counter_count; i++)
        share += common_share(base->counters[i], level->base.edges, test->counters[i], level->test.edges);
    level->overlap.edges += share;
}

/* `kind` is a ValueKind, or VALUE_KIND_COUNT for the edges. */
static double amount_of(const Amounts *amounts, int kind)
{
    return kind == VALUE_KIND_COUNT ? amounts->edges : amounts->values[kind];
}

static void print_kind(const Comparison *c, int kind, Buffer *out)
{
    static const char *const titles[] = {"IndirectCall", "MemOP", "VTable", "Edge"};
    const char *title = titles[kind];
    buffer_printf(out, "  %s profile overlap: %.3f%%\n", title, amount_of(&c->overlap, kind) * 100);
    if (c->mismatch.entries)
        buffer_printf(out, "  Mismatched count percentage (%s): %.3f%%\n", title, amount_of(&c->mismatch, kind) * 100);
    if (c->unique.entries)
        buffer_printf(out, "  Percentage of %s profile only in test_profile: %.3f%%\n", title,
                      amount_of(&c->unique, kind) * 100);
    buffer_printf(out, "  %s profile base count sum: %.0f\n  %s profile test count sum: %.0f\n", title,
                  amount_of(&c->base, kind), title, amount_of(&c->test, kind));
}

static void print_comparison(const Comparison *c, const char *entries, Buffer *out)
{
    buffer_printf(out, "  # of %s overlap: %" PRIu64 "\n", entries, c->overlap.entries);
    if (c->mismatch.entries)
        buffer_printf(out, "  # of %s mismatch: %" PRIu64 "\n", entries, c->mismatch.entries);
    if (c->unique.entries)
        buffer_printf(out, "  # of %s only in test_profile: %" PRIu64 "\n", entries, c->unique.entries);
    print_kind(c, VALUE_KIND_COUNT, out);
    for (int kind = 0; kind < VALUE_KIND_COUNT; kind++)
        if (c->base.values[kind] >= 1 || c->test.values[kind] >= 1)
            print_kind(c, kind, out);
}

static bool gets_own_report(const OverlapOptions *options, const InstrRecord *test)
{
    return record_largest_count(test) >= options->value_cutoff ||
           (options->name_part && *options->name_part && bytes_contains(test->name, bytes_of(options->name_part)));
}

static bool has_same_shape(const InstrRecord *a, const InstrRecord *b)
{
    return a->hash == b->hash && a->counter_count == b->counter_count &&
           memcmp(a->site_count, b->site_count, sizeof a->site_count) == 0;
}

static void compare_function(Overlap *overlap, const InstrRecord *test)
{
    Comparison *program = &overlap->program;
    Amounts sums = {0};
    add_sums(&sums, test);
    uint32_t first = record_index_find(&overlap->by_name, overlap->base->items, test->name_hash, 0);
    if (first == RECORD_ABSENT) {
        add_share(&program->unique, &sums, &program->test);
        return;
    }
    overlap->is_in_test[first] = true;
    if (sums.edges < 1) {
        program->overlap.entries++;
        return;
    }
    const MapValue *found = int_map_find(&overlap->further_records, record_key(test));
    const InstrRecord *base = found ? found->pointer : &overlap->base->items[first];
    if (!has_same_shape(base, test)) {
        add_share(&program->mismatch, &sums, &program->test);
        return;
    }
    overlap_records(base, test, program);
    program->overlap.entries++;
    if (!gets_own_report(overlap->options, test))
        return;
    Comparison function = {.test = sums};
    add_sums(&function.base, base);
    overlap_records(base, test, &function);
    function.overlap.entries = test->counter_count;
    buffer_printf(overlap->out, "Function level:\n  Function: %.*s (Hash=%" PRIu64 ")\n", BYTES_ARG(test->name),
                  test->hash);
    print_comparison(&function, "edge counters", overlap->out);
}

static void index_records(Overlap *overlap, const InstrRecordArray *base)
{
    overlap->base = base;
    overlap->by_name = record_index_create(base->count, true, &overlap->arena);
    overlap->firsts = ARENA_ARRAY(&overlap->arena, uint32_t, base->count);
    overlap->is_in_test = ARENA_ZEROED(&overlap->arena, bool, base->count);
    record_index_add_all(&overlap->by_name, base, overlap->firsts);
    for (size_t i = 0; i < base->count; i++)
        if (overlap->firsts[i] != i)
            int_map_put(&overlap->arena, &overlap->further_records, record_key(&base->items[i]), NULL)->pointer =
                &base->items[i];
}

static void report_one_sided(const Overlap *overlap, const Diagnostics *diagnostics)
{
    size_t only_in_base = 0;
    for (size_t i = 0; i < overlap->base->count; i++)
        only_in_base += overlap->firsts[i] == i && !overlap->is_in_test[i];
    uint64_t only_in_test = overlap->program.unique.entries;
    if (only_in_base || only_in_test)
        diagnostics_printf(diagnostics, SEVERITY_NOTE, "functions on one side only: %zu in %s, %" PRIu64 " in %s",
                           only_in_base, overlap->options->base_name, only_in_test, overlap->options->test_name);
}

void instr_overlap(InstrProfile *base, InstrProfile *test, const OverlapOptions *options,
                   const Diagnostics *diagnostics, Buffer *out)
{
    Overlap overlap = {.options = options, .out = out};
    Comparison *program = &overlap.program;
    program->base = profile_sums(base, options->context_sensitive);
    program->test = profile_sums(test, options->context_sensitive);
    if (program->base.edges < 1 || program->test.edges < 1) {
        diagnostics_printf(diagnostics, SEVERITY_WARNING,
                           "nothing to compare: the sum of edge counts for profile %s is 0",
                           program->base.edges < 1 ? options->base_name : options->test_name);
        return;
    }
    if ((base->variant ^ test->variant) & VARIANT_LAYOUT)
        diagnostics_printf(diagnostics, SEVERITY_WARNING, "the counters do not correspond: %s has %s; %s has %s",
                           options->base_name, layout_name(base->variant).text, options->test_name,
                           layout_name(test->variant).text);
    if (base->format != INSTR_FORMAT_INDEXED)
        instr_profile_coalesce(base, options->base_name, diagnostics);
    index_records(&overlap, &base->records);
    ARRAY_EACH (record, &test->records) {
        record_index_prefetch(&overlap.by_name, record_ahead(&test->records, record));
        compare_function(&overlap, record);
    }
    buffer_printf(out, "Profile overlap %s for base_profile: %s and test_profile: %s\nProgram level:\n",
                  options->release.overlap_title_misspelt ? "infomation" : "information", options->base_name,
                  options->test_name);
    print_comparison(program, "functions", out);
    report_one_sided(&overlap, diagnostics);
    arena_free(&overlap.arena);
}
