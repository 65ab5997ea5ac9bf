#include "report/memory/print.h"

#include "report/describe.h"
#include "support/saturate.h"

#include <inttypes.h>

static const struct {
    const char *key, *word, *meaning;
} fates[CONTEXT_FATE_COUNT] = {
    [CONTEXT_MARKED] = {"markable", "new", "from operator new, which takes a hint"},
    [CONTEXT_UNMARKED] = {"unmarkable", "no hint", "from malloc and others that take no hint"},
    [CONTEXT_MOVED] = {"moved", "moved", "lost: the function has no call at that place"},
    [CONTEXT_ABSENT] = {"absent", "absent", "lost: the function is in no module, or was inlined early"},
};

typedef struct {
    uint64_t contexts, bytes;
} Amount;

typedef struct {
    Amount all, matched, whole, cold, cold_marked, by_fate[CONTEXT_FATE_COUNT];
} Totals;

static void add_if(bool condition, Amount *amount, const CensusContext *context)
{
    amount->contexts += condition;
    amount->bytes = saturating_add(amount->bytes, condition ? context->bytes : 0);
}

static bool is_lost(const CensusContext *context)
{
    return context->fate < CONTEXT_UNMARKED;
}

static bool is_cold(const CensusContext *context)
{
    return context->is_cold;
}

static Totals add_up(const MemoryCensus *census)
{
    Totals totals = {0};
    ARRAY_EACH (context, &census->contexts) {
        add_if(true, &totals.all, context);
        add_if(true, &totals.by_fate[context->fate], context);
        add_if(!is_lost(context), &totals.matched, context);
        add_if(context->callers_match, &totals.whole, context);
        add_if(context->is_cold, &totals.cold, context);
        add_if(context->is_cold && context->fate == CONTEXT_MARKED, &totals.cold_marked, context);
    }
    return totals;
}

/* Offsets wrap: a macro may put a call before the start of its function. */
static uint32_t line_of(const SourceFunction *function, const Frame *frame)
{
    return function->line + frame->line_offset;
}

static bool is_in_library(Bytes file)
{
    return bytes_starts_with(file, BYTES("/usr/include/")) || bytes_contains(file, BYTES("/include/c++/"));
}

/* The first frame from `first` on that is in the user's own source, or else the first that is known at all. Most
 * allocations are made deep inside a container. */
static size_t telling_frame(const MemoryCensus *census, CallStack stack, size_t first)
{
    size_t known = stack.length;
    for (size_t i = first; i < stack.length; i++) {
        const SourceFunction *function = census_function(census, &stack.frames[i]);
        if (function && !is_in_library(function->file))
            return i;
        known = function ? MIN(known, i) : known;
    }
    return known;
}

static const char *place_of(const MemoryCensus *census, CallStack stack, size_t position, Page *page)
{
    const SourceFunction *function = position < stack.length ? census_function(census, &stack.frames[position]) : NULL;
    return function ? page_place(page, function->file, line_of(function, &stack.frames[position])) : "";
}

static void print_row(const MemoryCensus *census, const CensusContext *context, Table *table)
{
    Page *page = table->page;
    CallStack stack = context->stack;
    size_t shown = telling_frame(census, stack, 0);
    table_cell(table, STYLE_PLAIN, "%s", page_count(page, context->bytes));
    table_cell(table, STYLE_PLAIN, "%s", page_count(page, context->allocations));
    table_cell(table, STYLE_PLAIN, "%.1f s", (double)context->lifetime / 1000 / (double)MAX(context->allocations, 1));
    table_cell(table, context->fate == CONTEXT_MARKED ? STYLE_GOOD : STYLE_WARN, "%s", fates[context->fate].word);
    if (shown < stack.length)
        table_cell(table, context->is_cold ? STYLE_COLD : STYLE_PLAIN, "%s",
                   page_name(page, census_function(census, &stack.frames[shown])->symbol));
    else
        table_cell(table, STYLE_DIM, "GUID 0x%" PRIx64, stack.length ? stack.frames[0].function : 0);
    table_cell(table, STYLE_PLAIN, "%s", place_of(census, stack, shown, page));
    table_cell(table, STYLE_DIM, "%s", place_of(census, stack, telling_frame(census, stack, shown + 1), page));
}

static void print_largest(const MemoryCensus *census, bool (*is_listed)(const CensusContext *), size_t top, Page *page)
{
    Table table = table_begin(page, "rrrllll", "bytes|allocations|lifetime|match|function|source|called from");
    size_t count = 0;
    ARRAY_EACH (context, &census->contexts)
        if (is_listed(context) && count++ < top)
            print_row(census, context, &table);
    table_end(&table);
    page_more_rows(page, top, count);
}

static void print_amount(Table *table, Amount amount, uint64_t all_bytes, const char *meaning)
{
    if (amount.contexts == 0)
        return;
    table_cell(table, STYLE_PLAIN, "%s", page_share(table->page, amount.bytes, all_bytes));
    table_cell(table, STYLE_PLAIN, "%s", page_count(table->page, amount.bytes));
    table_cell(table, STYLE_PLAIN, "%s", page_count(table->page, amount.contexts));
    table_cell(table, STYLE_PLAIN, "%s", meaning);
}

void census_print(const MemoryCensus *census, size_t top, Page *page)
{
    Totals totals = add_up(census);
    if (totals.all.contexts == 0) {
        page_line(page, STYLE_BAD, "%s has no allocations.", census->memory.path);
        return;
    }
    page_line(page, STYLE_BOLD, "%s of the %s in %s still match %s (%s with all their callers).",
              page_share(page, totals.matched.bytes, totals.all.bytes), page_counted(page, totals.all.bytes, "byte"),
              census->memory.path, page_counted(page, census->module_count, "module"),
              page_share(page, totals.whole.bytes, totals.all.bytes));
    Table table = table_begin(page, "rrrl", "share|bytes|contexts|allocations");
    for (int fate = CONTEXT_FATE_COUNT - 1; fate >= 0; fate--)
        print_amount(&table, totals.by_fate[fate], totals.all.bytes, fates[fate].meaning);
    table_end(&table);
    if (census->functions.count == 0)
        page_paragraph(page, STYLE_WARN, 2,
                       "Matching needs source lines: compile with -gmlt -fdebug-info-for-profiling.");

    page_newline(page);
    page_put(page, STYLE_BOLD, "Cold: %s in %s", page_counted(page, totals.cold.bytes, "byte"),
             page_counted(page, totals.cold.contexts, "context"));
    if (totals.cold.contexts) {
        page_line(page, STYLE_PLAIN, ", of which %s can get a hint",
                  page_share(page, totals.cold_marked.bytes, totals.cold.bytes));
        print_largest(census, is_cold, top, page);
    } else {
        page_line(page, STYLE_PLAIN, " (a short run needs a lower -memprof-ave-lifetime-cold-threshold)");
    }
    if (totals.matched.contexts < totals.all.contexts) {
        page_newline(page);
        page_line(page, STYLE_BOLD, "Lost: %s in %s",
                  page_counted(page, totals.all.bytes - totals.matched.bytes, "byte"),
                  page_counted(page, totals.all.contexts - totals.matched.contexts, "context"));
        print_largest(census, is_lost, top, page);
    }
}

static void describe_amount(JsonWriter *json, const char *key, Amount amount, uint64_t all_bytes)
{
    JSON_OBJECT (json, key) {
        json_put_number(json, "contexts", amount.contexts);
        json_put_number(json, "bytes", amount.bytes);
        json_put_share(json, "percent", amount.bytes, all_bytes);
    }
}

static void describe_frame(JsonWriter *json, const SourceFunction *function, const Frame *frame, Arena *scratch)
{
    json_put_hash(json, "guid", frame->function);
    describe_symbol(json, function ? function->symbol : BYTES(""), scratch);
    json_put_text(json, "file", function ? function->file : BYTES(""));
    json_put_number_if(json, "line", function, function ? line_of(function, frame) : 0);
    json_put_number(json, "column", frame->column);
}

static void describe_contexts(const MemoryCensus *census, const char *key, bool (*is_listed)(const CensusContext *),
                              JsonWriter *json)
{
    Arena scratch = {0};
    json_open(json, key, '[');
    ARRAY_EACH (context, &census->contexts) {
        if (!is_listed(context))
            continue;
        JSON_OBJECT (json, NULL) {
            json_put_number(json, "bytes", context->bytes);
            json_put_number(json, "allocations", context->allocations);
            json_put_number(json, "total_lifetime_ms", context->lifetime);
            json_put_string(json, "match", fates[context->fate].key);
            json_put_flag(json, "callers_match", context->callers_match);
            const Frame *frames = context->stack.frames;
            JSON_ARRAY (json, "stack")
                for (size_t i = 0; i < context->stack.length; i++)
                    JSON_OBJECT (json, NULL)
                        describe_frame(json, census_function(census, &frames[i]), &frames[i], &scratch);
        }
        arena_reset(&scratch);
    }
    json_close(json, ']');
    arena_free(&scratch);
}

void census_json(const MemoryCensus *census, JsonWriter *json)
{
    Totals totals = add_up(census);
    JSON_OBJECT (json, NULL) {
        json_put_string(json, "profile", census->memory.path);
        describe_amount(json, "all", totals.all, totals.all.bytes);
        describe_amount(json, "matched", totals.matched, totals.all.bytes);
        describe_amount(json, "matched_with_callers", totals.whole, totals.all.bytes);
        for (int fate = CONTEXT_FATE_COUNT - 1; fate >= 0; fate--)
            describe_amount(json, fates[fate].key, totals.by_fate[fate], totals.all.bytes);
        describe_amount(json, "cold", totals.cold, totals.all.bytes);
        describe_contexts(census, "cold_contexts", is_cold, json);
        describe_contexts(census, "lost_contexts", is_lost, json);
    }
}
