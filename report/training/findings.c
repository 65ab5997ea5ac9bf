#include "report/training/findings.h"

#include "support/saturate.h"
#include "support/sort.h"

/* Below this share of the indirect calls, missing values matter only at a hot site. */
enum { TOLERATED_MISSING_PERCENT = 1 };

enum { MOST_SITES_OF_A_FUNCTION = 5 };

static const char *const keys[FINDING_KIND_COUNT] = {
    [FINDING_SECOND_ROUND_ALONE] = "second_round_alone",          [FINDING_POOLED_TARGETS] = "pooled_call_targets",
    [FINDING_EXHAUSTED_VALUES] = "exhausted_value_counters",      [FINDING_UNBALANCED] = "unbalanced_counts",
    [FINDING_UNCHECKED_CONTEXTS] = "unchecked_context_sensitive", [FINDING_NEVER_RAN] = "never_ran",
};

static const char *const remedies[FINDING_KIND_COUNT] = {
    [FINDING_SECOND_ROUND_ALONE] = "Merge it with the profile that the second round was built with:\n"
                                   "pgo-profdata merge SECOND_RUNS FIRST.profdata -o both.profdata",
    [FINDING_POOLED_TARGETS] =
        "Runs that share one %m file lose their targets under ASLR. "
        "Train with LLVM_PROFILE_FILE=runs/%p-%m.profraw, or link the training build with -no-pie.",
    [FINDING_EXHAUSTED_VALUES] =
        "The runtime ran out of value counters. Build for training with -mllvm -vp-counters-per-site=24.",
    [FINDING_UNCHECKED_CONTEXTS] =
        "They match only a build with the same first profile, flags and LTO mode as the "
        "second round. The compiler or linker warns of a \"hash mismatch\" where they do not.",
    [FINDING_NEVER_RAN] =
        "The compiler makes such code cold, and optimises it for size. Train it, or merge with --sparse, "
        "which leaves it neither hot nor cold.",
};

static const char *balance_remedy(const Survey *survey, Page *page)
{
    static const struct {
        Upset upset;
        const char *remedy;
    } causes[] = {
        {UPSET_BY_THREADS, "Threads lose increments: build for training with -fprofile-update=atomic."},
        {UPSET_BY_FORK,
         "A child repeats the counts from before its fork: have it call __llvm_profile_reset_counters()."},
        {UPSET_BY_JUMPS, "longjmp leaves functions uncounted: train with no more such jumps than real use has."},
        {UPSET_BY_EXCEPTIONS, "Exceptions leave functions uncounted: train with no more than real use has."},
        {UPSET_BY_EDITS, "An edit can keep a function's hash and move its counters: carrying with shapes finds those."},
    };
    /* With shapes, such functions have been set aside already. */
    unsigned upsets = survey->upsets & (profile_has_shapes(&survey->profile) ? ~UPSET_BY_EDITS : ~0);
    const char *text = "";
    for (size_t i = 0; i < COUNT_OF(causes); i++)
        if (upsets & causes[i].upset)
            text = arena_printf(&page->arena, "%s%s%s", text, *text ? " " : "", causes[i].remedy).data;
    return *text ? text
                 : "Threads, fork or longjmp do that, and so do edits that keep a function's hash. With threads, build "
                   "for training with -fprofile-update=atomic.";
}

bool function_never_ran(const SurveyFunction *function)
{
    return function->heat == FUNCTION_COLD && !function->counts.largest && !function->training.inlined_into;
}

static uint64_t missing_values(const UnexplainedSite *site, FindingKind kind)
{
    return kind == FINDING_POOLED_TARGETS ? site->unnamed : site->unrecorded;
}

/* How much the finding concerns the function, in a unit of the finding's own. */
static uint64_t stake_of(const SurveyFunction *function, FindingKind kind)
{
    if (kind == FINDING_NEVER_RAN)
        return function_never_ran(function) ? MAX(function->size, 1) : 0;
    if (kind == FINDING_UNBALANCED)
        return function->training.imbalance ? function->record->weight : 0;
    uint64_t missing = 0;
    ARRAY_EACH (site, &function->training.sites)
        missing = saturating_add(missing, missing_values(site, kind));
    return missing;
}

typedef struct {
    SurveyFunction *function;
    uint64_t amount;
} Stake;

#define IS_LARGER(a, b) ((a)->amount > (b)->amount)
DEFINE_STABLE_SORT(sort_stakes, Stake, IS_LARGER)

/* Fills in its functions, and returns the sum of their stakes. */
static uint64_t list_concerned(const Survey *survey, Finding *finding, Arena *arena)
{
    ARRAY(Stake) stakes = {0};
    uint64_t sum = 0;
    ARRAY_EACH (function, &survey->functions) {
        Stake stake = {*function, (*function)->is_copy ? 0 : stake_of(*function, finding->kind)};
        sum = saturating_add(sum, stake.amount);
        if (stake.amount)
            ARRAY_PUSH(arena, &stakes, stake);
    }
    sort_stakes(stakes.items, stakes.count);
    ARRAY_EACH (stake, &stakes)
        ARRAY_PUSH(arena, &finding->functions, stake->function);
    return sum;
}

static const char *describe_missing_values(const Survey *survey, Finding *finding, Page *page)
{
    uint64_t missing = list_concerned(survey, finding, &page->arena), calls = 0;
    ARRAY_EACH (function, &survey->functions)
        calls = saturating_add(calls, (*function)->is_copy ? 0 : (*function)->training.indirect_calls);
    if (!missing || (missing <= saturating_mul_div(calls, TOLERATED_MISSING_PERCENT, 100) &&
                     !count_is_hot(&survey->profile.thresholds, stake_of(finding->functions.items[0], finding->kind))))
        return NULL;
    const char *functions = page_counted(page, finding->functions.count, "function");
    if (finding->kind == FINDING_POOLED_TARGETS)
        return arena_printf(&page->arena, "%s of the indirect calls have stale addresses for targets, in %s",
                            page_share(page, missing, calls), functions)
            .data;
    return arena_printf(&page->arena,
                        "No target or size was recorded for %s indirect calls or memory operations, in %s",
                        page_count(page, missing), functions)
        .data;
}

static const char *describe_imbalance(const Survey *survey, Finding *finding, Page *page)
{
    uint64_t weight = list_concerned(survey, finding, &page->arena);
    finding->remedy = balance_remedy(survey, page);
    return weight ? arena_printf(&page->arena, "Counts do not balance in %s, with %s of the profile",
                                 page_counted(page, finding->functions.count, "function"),
                                 page_share(page, weight, survey->profile.total))
                        .data
                  : NULL;
}

static const char *describe_missed_code(const Survey *survey, Finding *finding, Page *page)
{
    if (survey->profile.is_sampled)
        return NULL;
    uint64_t missed = list_concerned(survey, finding, &page->arena), size = 0;
    bool is_unsure = false;
    ARRAY_EACH (function, &survey->functions) {
        size += (*function)->is_copy ? 0 : (*function)->size;
        is_unsure |= (*function)->training.may_vanish;
    }
    return missed
               ? arena_printf(&page->arena, "Training missed %s of the code, in %s%s", page_share(page, missed, size),
                              page_counted(page, finding->functions.count, "function"),
                              is_unsure ? " (without -g, some may have run inlined)" : "")
                     .data
               : NULL;
}

/* NULL if there is nothing to say. */
static const char *describe(const Survey *survey, Finding *finding, Page *page)
{
    const ProfileRecords *profile = &survey->profile;
    switch (finding->kind) {
    case FINDING_SECOND_ROUND_ALONE:
        return profile_is_second_round_alone(profile) ? "The profile has only the context-sensitive second round, "
                                                        "and the compiler needs the first too"
                                                      : NULL;
    case FINDING_UNCHECKED_CONTEXTS:
        return profile->context_sensitive_records && !profile_is_second_round_alone(profile)
                   ? arena_printf(&page->arena, "Not checked: %s, as such records apply after inlining",
                                  page_counted(page, profile->context_sensitive_records, "context-sensitive record"))
                         .data
                   : NULL;
    case FINDING_UNBALANCED:
        return describe_imbalance(survey, finding, page);
    case FINDING_NEVER_RAN:
        return describe_missed_code(survey, finding, page);
    default:
        return describe_missing_values(survey, finding, page);
    }
}

Findings training_findings(const Survey *survey, Page *page)
{
    Findings findings = {0};
    for (FindingKind kind = 0; kind < FINDING_KIND_COUNT; kind++) {
        Finding finding = {kind, keys[kind], .remedy = remedies[kind]};
        finding.text = describe(survey, &finding, page);
        if (finding.text)
            ARRAY_PUSH(&page->arena, &findings, finding);
    }
    return findings;
}

static void print_sites(const SurveyFunction *function, FindingKind kind, Page *page)
{
    size_t count = 0;
    ARRAY_EACH (site, &function->training.sites) {
        if (!missing_values(site, kind) || count++ >= MOST_SITES_OF_A_FUNCTION)
            continue;
        bool is_call = site->kind == VALUE_CALL_TARGET;
        page_line(page, STYLE_WARN, "The %s at %s ran %s times; %s of them have %s.",
                  is_call ? "indirect call" : "memory operation", page_place(page, function->file, site->line),
                  page_count(page, site->runs), page_share(page, missing_values(site, kind), site->runs),
                  kind == FINDING_POOLED_TARGETS ? "a stale address for a target"
                  : is_call                      ? "no target"
                                                 : "no size");
    }
    if (count > MOST_SITES_OF_A_FUNCTION)
        page_line(page, STYLE_WARN, "The same goes for %s more.", page_count(page, count - MOST_SITES_OF_A_FUNCTION));
    if (count)
        page_paragraph(page, STYLE_PLAIN, 2, remedies[kind]);
}

void training_print_function(const Survey *survey, const SurveyFunction *function, Page *page)
{
    print_sites(function, FINDING_POOLED_TARGETS, page);
    print_sites(function, FINDING_EXHAUSTED_VALUES, page);
    if (function->training.imbalance) {
        page_line(page, STYLE_WARN, "Its counts do not balance, by %s.",
                  page_count(page, function->training.imbalance));
        page_paragraph(page, STYLE_PLAIN, 2, balance_remedy(survey, page));
    }
    if (function_never_ran(function) && !survey->profile.is_sampled)
        page_paragraph(page, STYLE_PLAIN, 0, remedies[FINDING_NEVER_RAN]);
}
