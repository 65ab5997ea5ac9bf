/* A function's similarity is one minus half the distance between its two distributions of samples over lines, scaled
 * down by the difference in its share of each profile. The program's is the mean of those, weighted by share. */
#include "pgo/sample/overlap.h"

#include "pgo/sample/build.h"
#include "pgo/sample/merge.h"
#include "pgo/sample/order.h"
#include "pgo/sample/rename.h"
#include "pgo/sample/summarize.h"
#include "pgo/sample/writers.h"
#include "support/saturate.h"
#include "support/sort.h"

#include <inttypes.h>
#include <math.h>

enum { BASE, TEST, SIDES };

/* Rounding errors below this would show in percentages with three decimals. */
#define EPSILON 0.000005

typedef struct {
    uint64_t in_both, only_in[SIDES];
} Membership;

typedef struct {
    uint64_t total[SIDES], unique[SIDES];
    uint64_t common, either; /* the sums of the smaller and of the larger count of each line */
    double similarity;
} SampleMasses;

typedef struct {
    const FunctionSamples *samples;
    SampleMasses masses;
} Row;

typedef struct {
    const SampleOverlapOptions *options;
    uint64_t hot_threshold[SIDES];
    SampleMasses program;
    Membership functions, hot_functions, hot_lines;
    ARRAY(Row) rows;
} Overlap;

typedef struct {
    uint64_t sum, hot_lines;
} LineTotals;

static void add_line_totals(const FunctionSamples *samples, uint64_t hot_threshold, LineTotals *totals)
{
    ARRAY_EACH (record, &samples->body) {
        totals->sum = saturating_add(totals->sum, record->count);
        totals->hot_lines += record->count >= hot_threshold;
    }
    ARRAY_EACH (inlinee, &samples->inlinees)
        add_line_totals(inlinee->callee, hot_threshold, totals);
}

static LineTotals line_totals(const Overlap *overlap, const FunctionSamples *samples, int side)
{
    LineTotals totals = {0};
    if (samples)
        add_line_totals(samples, overlap->hot_threshold[side], &totals);
    return totals;
}

static void count_members(Membership *membership, bool in_base, bool in_test, uint64_t count)
{
    if (in_base && in_test)
        membership->in_both += count;
    else if (in_base || in_test)
        membership->only_in[in_base ? BASE : TEST] += count;
}

static double share(uint64_t part, uint64_t whole)
{
    return whole ? (double)part / (double)whole : 0;
}

/* Compares the counts of one line, or of `hot_lines` lines that only one side has. Returns their distance. */
static double compare_counts(Overlap *overlap, SampleMasses *function, const uint64_t counts[SIDES], uint64_t hot_lines)
{
    function->common += MIN(counts[BASE], counts[TEST]);
    function->either += MAX(counts[BASE], counts[TEST]);
    count_members(&overlap->hot_lines, counts[BASE] >= overlap->hot_threshold[BASE],
                  counts[TEST] >= overlap->hot_threshold[TEST], hot_lines);
    double gap = fabs(share(counts[BASE], function->total[BASE]) - share(counts[TEST], function->total[TEST]));
    return 1 - (1 - gap); /* rounded as in LLVM */
}

static double compare_unique(Overlap *overlap, SampleMasses *function, int side, LineTotals totals)
{
    uint64_t counts[SIDES] = {0};
    counts[side] = totals.sum;
    function->unique[side] += totals.sum;
    return compare_counts(overlap, function, counts, totals.hot_lines);
}

static double compare_bodies(Overlap *overlap, SampleMasses *function, const SampleRecords *base,
                             const SampleRecords *test)
{
    double distance = 0;
    for (uint32_t b = 0, t = 0; b < base->count || t < test->count;) {
        if (t == test->count || (b < base->count && base->items[b].location < test->items[t].location))
            distance += compare_unique(overlap, function, BASE, (LineTotals){base->items[b++].count, 1});
        else if (b == base->count || test->items[t].location < base->items[b].location)
            distance += compare_unique(overlap, function, TEST, (LineTotals){test->items[t++].count, 1});
        else
            distance +=
                compare_counts(overlap, function, (uint64_t[]){base->items[b++].count, test->items[t++].count}, 1);
    }
    return distance;
}

static double inner_similarity(Overlap *overlap, SampleMasses *function, const FunctionSamples *base_samples,
                               const FunctionSamples *test_samples)
{
    double distance = compare_bodies(overlap, function, &base_samples->body, &test_samples->body);
    const SampleInlinees *base = &base_samples->inlinees, *test = &test_samples->inlinees;
    for (uint32_t b = 0, t = 0; b < base->count || t < test->count;) {
        if (t == test->count || (b < base->count && sample_inlinee_precedes(&base->items[b], &test->items[t])))
            distance += compare_unique(overlap, function, BASE, line_totals(overlap, base->items[b++].callee, BASE));
        else if (b == base->count || sample_inlinee_precedes(&test->items[t], &base->items[b]))
            distance += compare_unique(overlap, function, TEST, line_totals(overlap, test->items[t++].callee, TEST));
        else
            distance += 2 - 2 * inner_similarity(overlap, function, base->items[b++].callee, test->items[t++].callee);
    }
    return (2 - distance) / 2;
}

static bool name_is_selected(const FunctionSamples *samples, const char *filter)
{
    if (!filter || !*filter)
        return false;
    Buffer name = {0};
    samples_print_context(samples, &name);
    bool found = bytes_contains(buffer_view(&name), bytes_of(filter));
    buffer_free(&name);
    return found;
}

static bool gets_row(const SampleOverlapOptions *options, const FunctionSamples *base, const FunctionSamples *test,
                     double similarity)
{
    return test && (samples_max_count(test, true) >= options->value_cutoff ||
                    (base && (similarity < (double)options->similarity_cutoff / CUTOFF_SCALE ||
                              name_is_selected(base, options->function))));
}

/* One of the two may be NULL. */
static void compare_function(Overlap *overlap, const FunctionSamples *base, const FunctionSamples *test)
{
    SampleMasses *program = &overlap->program;
    LineTotals totals[SIDES] = {line_totals(overlap, base, BASE), line_totals(overlap, test, TEST)};
    SampleMasses function = {.total = {totals[BASE].sum, totals[TEST].sum}};
    count_members(&overlap->functions, base, test, 1);
    count_members(&overlap->hot_functions, base && samples_max_count(base, true) >= overlap->hot_threshold[BASE],
                  test && samples_max_count(test, true) >= overlap->hot_threshold[TEST], 1);
    if (base && test) {
        double base_share = share(totals[BASE].sum, program->total[BASE]);
        double test_share = share(totals[TEST].sum, program->total[TEST]);
        double inner = inner_similarity(overlap, &function, base, test);
        function.similarity = (fabs(inner) < EPSILON ? 0 : inner) * (1 - fabs(base_share - test_share));
        program->similarity += function.similarity * (base_share / 2 + test_share / 2);
    } else {
        compare_unique(overlap, &function, base ? BASE : TEST, totals[base ? BASE : TEST]);
    }
    program->common += function.common;
    program->either += function.either;
    for (int side = 0; side < SIDES; side++)
        program->unique[side] += function.unique[side];
    if (gets_row(overlap->options, base, test, function.similarity))
        ARRAY_PUSH(NULL, &overlap->rows, (Row){test, function});
}

static void print_membership(const Membership *members, const char *title, const char *things, Buffer *text)
{
    uint64_t all = members->in_both + members->only_in[BASE] + members->only_in[TEST];
    buffer_printf(text, "  %s overlap: %.3f%%\n    overlap %s: %" PRIu64 "\n", title,
                  share(members->in_both, all) * 100, things, members->in_both);
    buffer_printf(text, "    %s unique in base profile: %" PRIu64 "\n    %s unique in test profile: %" PRIu64 "\n",
                  things, members->only_in[BASE], things, members->only_in[TEST]);
}

static void print_program(const Overlap *overlap, Buffer *text)
{
    const SampleMasses *program = &overlap->program;
    buffer_printf(text,
                  "Profile overlap information for base_profile: %s and test_profile: %s\n"
                  "Program level:\n"
                  "  Whole program profile similarity: %.3f%%\n"
                  "  Whole program sample overlap: %.3f%%\n"
                  "    percentage of samples unique in base profile: %.3f%%\n"
                  "    percentage of samples unique in test profile: %.3f%%\n"
                  "    total samples in base profile: %" PRIu64 "\n"
                  "    total samples in test profile: %" PRIu64 "\n",
                  overlap->options->base_path, overlap->options->test_path,
                  fabs(program->similarity - 1) < EPSILON ? 100 : program->similarity * 100,
                  share(program->common, program->either) * 100,
                  share(program->unique[BASE], program->total[BASE]) * 100,
                  share(program->unique[TEST], program->total[TEST]) * 100, program->total[BASE], program->total[TEST]);
    print_membership(&overlap->functions, "Function", "functions", text);
    print_membership(&overlap->hot_functions, "Hot-function", "hot functions", text);
    print_membership(&overlap->hot_lines, "Hot-block", "hot blocks", text);
}

static bool row_precedes(const Row *a, const Row *b)
{
    return a->masses.total[BASE] > b->masses.total[BASE];
}

DEFINE_STABLE_SORT(sort_rows, Row, row_precedes)

static void print_row(const Row *row, const SampleMasses *program, Buffer *text)
{
    static const size_t next_column[] = {15, 30, 43, 53, 67, 81, 96, 111};
    const SampleMasses *function = &row->masses;
    const double shares[] = {
        share(function->total[BASE], program->total[BASE]),
        share(function->total[TEST], program->total[TEST]),
        function->similarity,
        share(function->common, function->either),
        share(function->unique[BASE], function->total[BASE]),
        share(function->unique[TEST], function->total[TEST]),
    };
    size_t line = text->size;
    for (size_t i = 0; i < COUNT_OF(next_column); i++) {
        if (i < COUNT_OF(shares))
            buffer_printf(text, "%.2f%%", shares[i] * 100);
        else
            buffer_decimal(text, function->total[i - COUNT_OF(shares)]);
        sample_table_column(text, line, next_column[i]);
    }
    samples_print_context(row->samples, text);
    buffer_char(text, '\n');
}

static void compare_and_print(Overlap *overlap, const SampleProfile *base, const SampleProfile *test,
                              SamplePrinter *printer)
{
    ARRAY_EACH (function, &test->functions)
        compare_function(overlap, sample_profile_find_like(base, *function), *function);
    ARRAY_EACH (function, &base->functions)
        if (!sample_profile_find_like(test, *function))
            compare_function(overlap, *function, NULL);
    print_program(overlap, &printer->text);
    if (overlap->rows.count)
        buffer_text(&printer->text, "Function-level details:\nBase weight    Test weight    Similarity   Overlap   "
                                    "Base unique   Test unique   Base samples   Test samples   Function name\n");
    sort_rows(overlap->rows.items, overlap->rows.count);
    ARRAY_EACH (row, &overlap->rows) {
        print_row(row, &overlap->program, &printer->text);
        printer_drain(printer);
    }
    free(overlap->rows.items);
}

static bool measure_side(Overlap *overlap, const SampleProfile *profile, int side, Arena *scratch, Buffer *text,
                         Error *err)
{
    const SampleOverlapOptions *options = overlap->options;
    const char *path = side == BASE ? options->base_path : options->test_path;
    Thresholds thresholds;
    if (!sample_thresholds(profile, &options->summary, scratch, &thresholds, err))
        return error_prefix(err, "%s", path);
    overlap->hot_threshold[side] = thresholds.hot;
    uint64_t *total = &overlap->program.total[side];
    ARRAY_EACH (function, &profile->functions)
        *total = saturating_add(*total, line_totals(overlap, *function, side).sum);
    if (!*total)
        buffer_printf(text, "Sum of sample counts for profile %s is 0.\n", path);
    return true;
}

bool sample_overlap(SampleProfile *base, SampleProfile *test, const SampleOverlapOptions *options, Output *output,
                    Error *err)
{
    if (!sample_check_same_kind(&base->traits, &test->traits, "compare", err))
        return false;
    if (base->traits.hashed_names != test->traits.hashed_names)
        sample_hash_names(base->traits.hashed_names ? test : base);
    sample_profile_order_as_llvm(test);
    Overlap overlap = {options};
    Arena scratch = {0};
    SamplePrinter printer = {output};
    bool ok = measure_side(&overlap, base, BASE, &scratch, &printer.text, err) &&
              measure_side(&overlap, test, TEST, &scratch, &printer.text, err);
    if (ok && overlap.program.total[BASE] && overlap.program.total[TEST])
        compare_and_print(&overlap, base, test, &printer);
    printer_finish(&printer);
    arena_free(&scratch);
    return ok;
}
