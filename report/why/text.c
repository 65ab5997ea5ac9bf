#include "report/why/why.h"

#include "report/stale/tally.h"
#include "report/training/findings.h"
#include "support/demangle.h"

enum { TITLE_WIDTH = 200, MOST_NAMES_IN_A_LINE = 5 };

static void print_unprofiled(const Explanation *explanation, Page *page)
{
    const SurveyFunction *function = explanation->function;
    const ProfileRecords *profile = &explanation->survey->profile;
    page_put(page, STYLE_WARN, "No %s", profile_unit(profile));
    if (explanation->function->module->carries_profile)
        page_line(page, STYLE_PLAIN, ": it got none when its module was compiled.");
    else if (function->record)
        page_line(page, STYLE_PLAIN, ": its %s of the profile is lost (%s); see 'pgo-report stale'.",
                  page_share(page, function->record->weight, profile->total),
                  function->detail ? function->detail : fate_words(function->fate));
    else if (function->fate == FATE_EXEMPT)
        page_line(page, STYLE_PLAIN, ": the compiler never instruments it.");
    else if (stale_tally(explanation->survey).matches_nothing)
        page_line(page, STYLE_BAD, ": %s matches nothing in this code; see 'pgo-report stale'.", profile->path);
    else
        page_line(page, STYLE_PLAIN, ": %s has no record of it, so it is neither hot nor cold.", profile->path);
}

static void print_verdict(const Explanation *explanation, Page *page)
{
    const ProfileRecords *profile = &explanation->survey->profile;
    const char *entry = page_count(page, explanation->counts.entry);
    const char *largest = page_count(page, explanation->counts.largest);
    const char *hot = page_count(page, profile->thresholds.hot), *cold = page_count(page, profile->thresholds.cold);
    const TrainingEvidence *training = &explanation->function->training;
    if (explanation->lacks_counts) {
        page_put(page, STYLE_BOLD, explanation->heat == FUNCTION_HOT ? "Hot" : "Neither hot nor cold");
        page_line(page, STYLE_PLAIN, ": the profile says so, but has no counts to compare with the thresholds.");
    } else if (explanation->never_ran && profile->is_sampled) {
        page_put(page, STYLE_COLD, "Cold only because no sample fell in it");
        page_line(page, STYLE_PLAIN, ": training never ran it, or too briefly.");
    } else if (training->inlined_into) {
        page_put(page, STYLE_COLD, "Ran only where it was inlined early");
        page_line(page, STYLE_PLAIN, ", as in %s: its counts are its callers'. The copy that is left is cold.",
                  page_name(page, training->inlined_into->name));
    } else if (explanation->never_ran && training->may_vanish) {
        page_put(page, STYLE_COLD, "Cold because training never entered it");
        page_line(page, STYLE_PLAIN, ": it may have been inlined early and run there; with -g, this report can tell.");
    } else if (explanation->never_ran) {
        page_put(page, STYLE_COLD, "Cold only because training never ran it");
        page_line(page, STYLE_PLAIN, ": no threshold changes that.");
    } else if (explanation->heat == FUNCTION_COLD) {
        page_put(page, STYLE_COLD, "Cold");
        page_line(page, STYLE_PLAIN, ": it ran, but its largest count, %s, is at most the cold threshold, %s.", largest,
                  cold);
    } else if (explanation->heat == FUNCTION_HOT) {
        page_put(page, STYLE_HOT, "Hot");
        page_line(page, STYLE_PLAIN, ": its entry count, %s, reaches the hot threshold, %s.", entry, hot);
    } else if (explanation->heat == FUNCTION_HOT_INSIDE) {
        page_put(page, STYLE_HOT, "Hot inside");
        page_line(page, STYLE_PLAIN, ": a block with count %s reaches the hot threshold, %s, but the entry does not.",
                  largest, hot);
    } else {
        page_put(page, STYLE_BOLD, "Neither hot nor cold");
        page_line(page, STYLE_PLAIN, ": its largest count, %s, is between the thresholds.", largest);
    }
}

static const char *attributes_text(const Explanation *explanation, Page *page)
{
    const char *text = "";
    ARRAY_EACH (attribute, &explanation->attributes) {
        const char *origin = attribute->from_profile ? " (from the profile)" : " (from the source)";
        text = arena_printf(&page->arena, "%s%s%s%s", text, *text ? ", " : "", attribute->name,
                            explanation->function->module->carries_profile ? "" : origin)
                   .data;
    }
    return *text ? text : "none that bears on heat or inlining";
}

static void print_facts(const Explanation *explanation, Page *page)
{
    static const char *const effects[] = {"", "to be not cold", "to be hot", "for a hot entry", "to be not hot"};
    const ProfileRecords *profile = &explanation->survey->profile;
    const ProfileRecord *record = explanation->function->record;
    Table table = table_begin(page, "ll", NULL);
    if (explanation->heat != FUNCTION_UNPROFILED && !explanation->lacks_counts) {
        table_cell(&table, STYLE_DIM, "%s", profile_unit(profile));
        table_cell(&table, STYLE_PLAIN, "entry %s, largest %s; %s of the profile",
                   page_count(page, explanation->counts.entry), page_count(page, explanation->counts.largest),
                   page_share(page, record ? record->weight : 0, MAX(profile->total, 1)));
    }
    table_cell(&table, STYLE_DIM, "thresholds");
    table_cell(&table, STYLE_PLAIN, "hot from %s, cold up to %s", page_count(page, profile->thresholds.hot),
               page_count(page, profile->thresholds.cold));
    table_cell(&table, STYLE_DIM, "attributes");
    table_cell(&table, STYLE_PLAIN, "%s", attributes_text(explanation, page));
    if (explanation->heat_remedy.count) {
        table_cell(&table, STYLE_DIM, "%s", effects[explanation->heat]);
        table_cell(&table, STYLE_PLAIN, "%s", remedy_text(&explanation->heat_remedy, &page->arena));
    }
    if (explanation->program[0]) {
        table_cell(&table, STYLE_DIM, "program");
        table_cell(&table, STYLE_PLAIN, "%s", explanation->program);
    }
    table_end(&table);
    if (explanation->function->module->carries_profile)
        page_line(page, STYLE_DIM, "Its module was compiled with a profile; these are the counts that it got then.");
    if (explanation->is_dead)
        page_line(page, STYLE_WARN,
                  "Nothing in the program reaches it once the modules are compiled, so the link drops it.");
    page_line(page, STYLE_DIM, "%s", explanation->basis);
}

static void print_price(const RemedyPrice *price, int indent, Page *page)
{
    if (!price->is_known)
        return;
    double growth = 100 * ((double)price->size_after / (double)MAX(price->size_before, 1) - 1);
    page_line(page, STYLE_DIM, "%*swhich changes %s, and the size of %s code by %+.1f%%", indent, "",
              page_counted(page, price_other_calls(price), "other call"),
              price->is_program_wide ? "all" : "this module's", growth);
}

/* Returns whether it shows an estimate that a trial could settle. */
static bool print_step(const CallStep *step, StepKind kind, int indent, Page *page)
{
    page_put(page, step->passed ? STYLE_GOOD : STYLE_WARN, "%*s%-14s", indent, "", step_outcome(kind, step->passed));
    page_put(page, STYLE_PLAIN, "%s", step->reason);
    if (step->check == REMEDY_FAILED && !step->passed)
        page_put(page, STYLE_PLAIN, "; no flag that was tried changes that");
    page_line(page, STYLE_DIM, "%s", step->is_recorded ? "" : " (predicted)");
    bool is_estimate = step_is_estimate(step);
    if (!step->remedy || step->check == REMEDY_FAILED || (step->passed && is_estimate))
        return false;
    page_put(page, STYLE_DIM, "%*s%s with ", indent + 14, "", step_outcome(kind, !step->passed));
    page_put(page, step->passed ? STYLE_DIM : STYLE_BOLD, "%s", remedy_text(step->remedy, &page->arena));
    page_line(page, STYLE_DIM, "%s%s", step->is_of_link ? " for the link" : "", is_estimate ? " (estimate)" : "");
    print_price(&step->price, indent + 14, page);
    return is_estimate && !step->is_beyond_model;
}

static const char *callee_name(const Call *call, Page *page)
{
    return call->callee_name.size ? page_name(page, call->callee_name) : "a function that was not instrumented";
}

static const char *why_uncounted(const Call *call)
{
    if (!call->caller->counts.largest)
        return call->caller->training.inlined_into ? "  ran only inlined" : "  never ran";
    return call->has_trained_count && !call->trained_count ? "  ran, but never got here" : "";
}

static bool print_call(const Call *call, bool is_caller, int count_width, Page *page)
{
    page_put(page, STYLE_PLAIN, "  %*s  ", count_width, call->has_count ? page_count(page, call->count) : "-");
    page_put(page, STYLE_BOLD, "%s", is_caller ? page_name(page, call->caller->name) : callee_name(call, page));
    if (call->line)
        page_put(page, STYLE_DIM, "  %s", page_place(page, call->file, call->line));
    if (call->steps[STEP_PROMOTION])
        page_put(page, STYLE_DIM, "  through a pointer");
    if (call->copied_by)
        page_put(page, STYLE_DIM, "  from inlining %s", callee_name(call->copied_by, page));
    else if (call->origin.size)
        page_put(page, STYLE_DIM, "  from inlining %s", page_symbol(page, call->origin));
    const SurveyFunction *caller = call->caller;
    if (call->has_trained_count && call->trained_count / 2 >= MAX(call->count, 1))
        page_put(page, STYLE_DIM, "  %s in training, before the compile optimised it",
                 page_count(page, call->trained_count));
    else if (is_caller && call->has_count && !call->count && caller->fate == FATE_APPLIED && caller->record->instr)
        page_put(page, STYLE_COLD, "%s", why_uncounted(call));
    page_newline(page);
    bool has_estimate = false;
    for (StepKind kind = 0; kind < STEP_COUNT; kind++)
        if (call->steps[kind])
            has_estimate |= print_step(call->steps[kind], kind, count_width + 6, page);
    if (call->is_left_to_callers)
        page_line(page, STYLE_DIM, "%*sThat was the compile; the link decides where the caller was inlined.",
                  count_width + 6, "");
    return has_estimate;
}

static void print_external(const Calls *calls, Page *page)
{
    BytesMap seen = {0};
    ARRAY_EACH (call, calls) {
        bool is_new;
        bytes_map_put(&page->arena, &seen, (*call)->callee_name, &is_new);
        if (is_new && seen.count <= MOST_NAMES_IN_A_LINE)
            page_put(page, STYLE_DIM, "%s%s", seen.count == 1 ? "  Defined outside these modules: " : ", ",
                     callee_name(*call, page));
    }
    if (seen.count > MOST_NAMES_IN_A_LINE)
        page_put(page, STYLE_DIM, " and %s more", page_count(page, seen.count - MOST_NAMES_IN_A_LINE));
    if (seen.count)
        page_newline(page);
}

static const char *instead_of_calls(const Explanation *explanation, bool are_callers)
{
    const TrainingEvidence *training = &explanation->function->training;
    if (are_callers ? training->inlined_into != NULL : training->inlined.count && !explanation->untargeted_calls)
        return "only those that were inlined before the profile applies";
    return are_callers ? "none in these modules" : explanation->untargeted_calls ? "only through pointers" : "none";
}

static bool print_calls(const Explanation *explanation, bool are_callers, size_t top, Page *page)
{
    const Calls *all = are_callers ? &explanation->callers : &explanation->calls;
    Calls listed = {0}, external = {0};
    size_t inlined = 0;
    ARRAY_EACH (call, all) {
        ARRAY_PUSH(&page->arena, (*call)->callee || (*call)->steps[STEP_PROMOTION] ? &listed : &external, *call);
        inlined += call_is_inlined(*call);
    }
    page_newline(page);
    page_put(page, STYLE_BOLD, are_callers ? "Callers" : "Calls");
    if (!all->count)
        page_line(page, STYLE_PLAIN, ": %s", instead_of_calls(explanation, are_callers));
    else
        page_line(page, STYLE_PLAIN, ": %s, %s inlined", page_counted(page, all->count, "call site"),
                  page_count(page, inlined));
    int width = listed.count ? (int)strlen(page_count(page, listed.items[0]->count)) : 0;
    bool has_estimate = false;
    for (size_t i = 0; i < MIN(top, listed.count); i++)
        has_estimate |= print_call(listed.items[i], are_callers, width, page);
    page_more_rows(page, top, listed.count);
    print_external(&external, page);
    if (!are_callers && explanation->untargeted_calls)
        page_line(page, STYLE_DIM, "  The profile has no target for %s.",
                  page_counted(page, explanation->untargeted_calls, "indirect call"));
    return has_estimate;
}

void why_print(const Explanation *explanation, size_t top, Page *page)
{
    const SurveyFunction *function = explanation->function;
    Bytes name = demangle_brief(function->symbol, TITLE_WIDTH, &page->arena);
    page_put(page, STYLE_BOLD, "%.*s", BYTES_ARG(name));
    page_line(page, STYLE_DIM, "  %s", page_place(page, function->file, function->line));
    if (explanation->heat == FUNCTION_UNPROFILED)
        print_unprofiled(explanation, page);
    else
        print_verdict(explanation, page);
    training_print_function(explanation->survey, function, page);
    print_facts(explanation, page);
    bool has_estimate = print_calls(explanation, false, top, page);
    has_estimate |= print_calls(explanation, true, top, page);
    if (!has_estimate)
        return;
    page_newline(page);
    page_line(page, STYLE_DIM, "An estimate was not tried, and may be too low; --trials=100 tries more flags.");
}
