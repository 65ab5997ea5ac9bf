#include "report/stale/stale.h"

#include "pgo/name_parts.h"
#include "report/stale/carried.h"
#include "report/stale/repairs.h"
#include "report/training/findings.h"

/* Below this share, a loss is shown as a warning rather than as a fault. */
enum { MILD_LOSS_PERCENT = 5 };

enum { EXAMPLES_OF_A_FINDING = 3 };

SurveyFunctions stale_unprofiled_functions(const Survey *survey, Arena *arena)
{
    SurveyFunctions functions = {0};
    ARRAY_EACH (function, &survey->functions)
        if (function_is_unprofiled(*function))
            ARRAY_PUSH(arena, &functions, *function);
    functions_sort_by_importance(&functions);
    return functions;
}

static void print_headline(const Survey *survey, const StaleTally *tally, Page *page)
{
    const ProfileRecords *profile = &survey->profile;
    if (profile_is_second_round_alone(profile)) {
        page_line(page, STYLE_BAD, "%s has no counts for the code as it is before inlining.", profile->path);
    } else if (!tally->total.weight) {
        page_line(page, STYLE_BAD, "%s holds no %s: nothing ran while it was collected.", profile->path,
                  profile_unit(profile));
    } else if (tally->matches_nothing) {
        page_line(page, STYLE_BAD, "%s matches nothing: none of its %s applies to the %s in %s.", profile->path,
                  page_counted(page, profile->records.count, "function"), page_count(page, tally->code_functions),
                  page_counted(page, survey->module_count, "module"));
    } else {
        double lost = stale_lost_percent(tally);
        page_put(page,
                 lost == 0                  ? STYLE_GOOD
                 : lost < MILD_LOSS_PERCENT ? STYLE_WARN
                                            : STYLE_BAD,
                 "Applied: %s of the %s%s", page_share(page, tally->applied.weight, tally->total.weight),
                 profile->context_sensitive_records ? "first round's " : "", profile_unit(profile));
        page_line(page, STYLE_PLAIN, ", and %s of %s, in %s", page_count(page, tally->applied.hot_functions),
                  page_counted(page, tally->total.hot_functions, "hot function"),
                  page_counted(page, survey->module_count, "module"));
    }
    const Amount *salvaged = &tally->by_fate[FATE_SALVAGED];
    if (salvaged->weight)
        page_line(page, STYLE_WARN,
                  "Salvaged: %s of the samples are in %s that changed; the compiler guesses where they go",
                  page_share(page, salvaged->weight, tally->total.weight),
                  page_counted(page, salvaged->functions, "function"));
}

static void print_misreading(const StaleTally *tally, Page *page)
{
    const SurveyModule *module = tally->misreader;
    if (!module)
        return;
    const char *share = page_share(page, tally->misread.weight, tally->total.weight);
    const char *functions = page_counted(page, tally->misread.functions, "function");
    page_newline(page);
    if (module->release_origin == RELEASE_ASSUMED)
        page_line(page, STYLE_WARN, "Counter placement: LLVM %u would misread %s of the counts, in %s",
                  module->release.number, share, functions);
    else
        page_line(page, STYLE_BAD, "Counter placement: LLVM %u misreads %s of the counts, in %s",
                  module->release.number, share, functions);
    page_line(page, STYLE_PLAIN, "  The profile counts the edges that %s count.",
              placement_name(&module->placements.releases[module->placement]));
    uint32_t right = module->votes.unbalanced[module->placement], wrong = module->votes.unbalanced[!module->placement];
    if (right == wrong)
        page_line(page, STYLE_PLAIN, "  Its format is that old, and the IR names no release.");
    else
        page_line(page, STYLE_PLAIN, "  Read that way it leaves %s unbalanced; read the other way, %s.",
                  page_counted(page, right, "function"), page_count(page, wrong));
}

static void print_doubt(const StaleTally *tally, Page *page)
{
    if (!tally->doubtful.weight)
        return;
    page_newline(page);
    page_line(page, STYLE_WARN, "Counter placement: %s of the counts, in %s, may be misread",
              page_share(page, tally->doubtful.weight, tally->total.weight),
              page_counted(page, tally->doubtful.functions, "function"));
    page_line(page, STYLE_PLAIN,
              "  The profile has the format of an LLVM that counts other edges, but its counts fit both ways.");
    page_line(page, STYLE_PLAIN, "  If a release before 18 collected it, collect it again.");
}

static void print_causes(const StaleTally *tally, Page *page)
{
    Table table = table_begin(page, "rrrl", "share|functions|hot|cause");
    bool is_shown[FATE_COUNT] = {0};
    for (;;) {
        Fate next = FATE_COUNT;
        for (Fate fate = 0; fate < FATE_COUNT; fate++)
            if (!fate_is_used(fate) && !is_shown[fate] &&
                tally->by_fate[fate].weight > (next == FATE_COUNT ? 0 : tally->by_fate[next].weight))
                next = fate;
        if (next == FATE_COUNT)
            break;
        is_shown[next] = true;
        const Amount *amount = &tally->by_fate[next];
        table_cell(&table, STYLE_PLAIN, "%s", page_share(page, amount->weight, tally->total.weight));
        table_cell(&table, STYLE_PLAIN, "%s", page_count(page, amount->functions));
        table_cell(&table, STYLE_PLAIN, "%s", page_count(page, amount->hot_functions));
        table_cell(&table, STYLE_PLAIN, "%s", fate_words(next));
    }
    table_end(&table);
}

/* What the cause alone does not say; may be empty. */
static const char *remark_on(const ProfileRecord *record, Page *page)
{
    const SurveyFunction *function = record->function;
    Bytes file = name_parts(record->name).file;
    bool has_path = file.size && !file_is_rust_unit(file);
    if (has_path && (record->fate == FATE_MOVED || record->fate == FATE_ABSENT))
        return arena_printf(&page->arena, "was in %s", page_place(page, file, 0)).data;
    if (record->fate == FATE_RENAMED && strcmp(page_name(page, record->name), page_name(page, function->name)) == 0)
        return "now with other parameters";
    if (record->fate == FATE_RENAMED)
        return arena_printf(&page->arena, "now %s", page_name(page, function->name)).data;
    if (record->fate == FATE_UNUSABLE)
        return arena_printf(&page->arena, "has %s", function->detail).data;
    return record->is_ambiguous && record->instr && record->fate == FATE_RUST_HASH ? "fits several functions" : "";
}

static void print_losses(const Survey *survey, const StaleTally *tally, size_t top, Page *page)
{
    size_t lost = tally->total.functions - tally->applied.functions, shown = 0;
    if (!lost)
        return;
    page_newline(page);
    page_line(page, STYLE_BOLD, "Lost: %s of the %s, in %s",
              page_share(page, tally->total.weight - tally->applied.weight, tally->total.weight),
              profile_unit(&survey->profile), page_counted(page, lost, "function"));
    if (lost > top) {
        print_causes(tally, page);
        page_newline(page);
    }
    Table table = table_begin(page, "rlll", "share|cause|function|source");
    ARRAY_EACH (record, &survey->profile.records) {
        if (fate_is_used(record->fate) || !record->weight || shown++ >= top)
            continue;
        table_cell(&table, STYLE_PLAIN, "%s", page_share(page, record->weight, tally->total.weight));
        table_cell(&table, STYLE_PLAIN, "%s", fate_words(record->fate));
        table_cell(&table, profile_record_is_hot(&survey->profile, record) ? STYLE_HOT : STYLE_PLAIN, "%s",
                   page_name(page, record->name));
        const char *place = page_function_place(page, record->function), *remark = remark_on(record, page);
        table_cell(&table, STYLE_DIM, "%s%s%s", place, *place && *remark ? ", " : "", remark);
    }
    table_end(&table);
    page_more_rows(page, top, lost);
}

static void print_unprofiled(const Survey *survey, const StaleTally *tally, size_t top, Page *page)
{
    if (!tally->unprofiled_functions || tally->matches_nothing)
        return;
    bool is_sampled = survey->profile.is_sampled;
    page_newline(page);
    page_line(page, STYLE_BOLD, "%s: %s of the code, in %s of %s", is_sampled ? "Never sampled" : "No profile",
              page_share(page, tally->unprofiled_size, tally->code_size), page_count(page, tally->unprofiled_functions),
              page_counted(page, tally->code_functions, "function"));
    /* Sampling misses most cold code, so a list would say little. */
    if (is_sampled && top != SIZE_MAX)
        return;
    SurveyFunctions functions = stale_unprofiled_functions(survey, &page->arena);
    Table table = table_begin(page, "rll", "code|function|source");
    for (size_t i = 0; i < MIN(top, functions.count); i++) {
        const SurveyFunction *function = functions.items[i];
        table_cell(&table, STYLE_PLAIN, "%s", page_share(page, function->size, tally->code_size));
        table_cell(&table, STYLE_PLAIN, "%s", page_name(page, function->name));
        table_cell(&table, STYLE_DIM, "%s", page_function_place(page, function));
    }
    table_end(&table);
    page_more_rows(page, top, functions.count);
}

static void print_advice(const Survey *survey, const StaleTally *tally, const StringArray *paths, Page *page)
{
    Repair repair = repair_find(survey, paths, page);
    StringArray advice = stale_advice(survey, tally, paths, page);
    if (repair.command || advice.count)
        page_newline(page);
    if (repair.command) {
        page_line(page, STYLE_BOLD, "To repair %s of the %s:", page_share(page, repair.weight, tally->total.weight),
                  profile_unit(&survey->profile));
        page_line(page, STYLE_GOOD, "  %s", repair.command);
    }
    ARRAY_EACH (sentence, &advice)
        page_paragraph(page, STYLE_PLAIN, 0, *sentence);
}

static void print_training(const Survey *survey, size_t top, Page *page)
{
    Findings findings = training_findings(survey, page);
    ARRAY_EACH (finding, &findings) {
        page_newline(page);
        page_line(page, finding_is_fault(finding) ? STYLE_WARN : STYLE_BOLD, "%s", finding->text);
        Table table = table_begin(page, "ll", NULL);
        for (size_t i = 0; i < MIN(top == SIZE_MAX ? top : MIN(top, EXAMPLES_OF_A_FINDING), finding->functions.count);
             i++) {
            table_cell(&table, STYLE_PLAIN, "  %s", page_name(page, finding->functions.items[i]->name));
            table_cell(&table, STYLE_DIM, "%s", page_function_place(page, finding->functions.items[i]));
        }
        table_end(&table);
        page_paragraph(page, STYLE_PLAIN, 2, finding->remedy);
    }
}

void stale_print(const Survey *survey, const StringArray *paths, size_t top, Page *page)
{
    StaleTally tally = stale_tally(survey);
    print_headline(survey, &tally, page);
    print_misreading(&tally, page);
    print_doubt(&tally, page);
    print_losses(survey, &tally, top, page);
    print_unprofiled(survey, &tally, top, page);
    carrying_print(survey, top, page);
    print_advice(survey, &tally, paths, page);
    print_training(survey, top, page);
}
