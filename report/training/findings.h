/* What is wrong with the training runs themselves, and how to put each thing right. All reports use these words. */
#pragma once

#include "report/describe.h"

typedef enum {
    FINDING_SECOND_ROUND_ALONE,
    FINDING_POOLED_TARGETS,
    FINDING_EXHAUSTED_VALUES,
    FINDING_UNBALANCED,
    FINDING_UNCHECKED_CONTEXTS,
    FINDING_NEVER_RAN,
    FINDING_KIND_COUNT
} FindingKind;

typedef struct {
    FindingKind kind;
    const char *key; /* for JSON */
    const char *text, *remedy;
    SurveyFunctions functions; /* those that it concerns, the worst first */
} Finding;

typedef ARRAY(Finding) Findings;

/* The result lasts as long as `page`, to whose text nothing is added. */
Findings training_findings(const Survey *survey, Page *page);

/* Whether it makes the compiler's decisions worse, and is not just good to know. */
static inline bool finding_is_fault(const Finding *finding)
{
    return finding->kind < FINDING_UNCHECKED_CONTEXTS;
}

/* It is cold only because nothing reached it, neither as a function nor as far as is known inlined. */
bool function_never_ran(const SurveyFunction *function);

/* Prints the findings that concern one function. */
void training_print_function(const Survey *survey, const SurveyFunction *function, Page *page);
