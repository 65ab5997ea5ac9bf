/* What promotion, import and inlining make of each call. */
#pragma once

#include "report/survey/survey.h"

typedef enum { STEP_PROMOTION, STEP_IMPORT, STEP_INLINING, STEP_COUNT } StepKind;

typedef struct {
    const char *name; /* LLVM's, without the dash; a literal */
    int64_t value;
    bool is_switch;
} FlagValue;

enum { MOST_REMEDY_FLAGS = 10 };

/* Flags that together reverse one decision. */
typedef struct {
    FlagValue flags[MOST_REMEDY_FLAGS];
    uint32_t count;
} Remedy;

typedef enum {
    REMEDY_UNTRIED,
    REMEDY_CONFIRMED,
    REMEDY_FAILED, /* no value that was tried had the effect */
} RemedyCheck;

/* What else a remedy does, by the model. */
typedef struct {
    bool is_known, is_program_wide;   /* else it is that in the call's module */
    uint64_t changed_calls;           /* that are inlined with it and not without, or the reverse */
    uint64_t size_before, size_after; /* in instructions */
    bool changes_own;                 /* the call that it is for is one of those */
} RemedyPrice;

static inline uint64_t price_other_calls(const RemedyPrice *price)
{
    return price->changed_calls - (price->changes_own && price->changed_calls);
}

typedef struct {
    bool passed;
    const char *reason;
    const Remedy *remedy; /* NULL if no flag would do */
    RemedyCheck check;
    bool needs_trial; /* the remedy may move the amount that it was worked out from */

    /* Of an inlining by threshold, in units of cost; of an import, in instructions. */
    bool has_amounts;
    int64_t amount, limit;

    bool is_recorded;     /* the build did this; else the model predicts it */
    bool is_beyond_model; /* which decides otherwise, so that no trial can confirm the remedy */
    bool is_of_link;      /* the remedy is for the link alone */
    RemedyPrice price;
} CallStep;

/* A direct call, or one target of an indirect call. */
typedef struct Call {
    uint64_t identity; /* the same in a run with other flags */
    const SurveyModule *module;
    const SurveyFunction *caller;
    const SurveyFunction *callee; /* NULL if no module defines it */
    Bytes callee_name;            /* as in a profile; empty if only its hash is known */
    const struct Call *copied_by; /* the inlined call that brought it into the caller; may be NULL */
    Bytes file;
    uint32_t line, column; /* 0 without debug info */
    Bytes origin;          /* if it came with inlined code: the symbol of the function whose source has it */
    uint32_t origin_line;
    uint64_t site;           /* the same for calls of one callee from one chain of places */
    bool is_left_to_callers; /* the caller itself does not reach the link, which decides for each inlined copy */
    bool has_count, has_trained_count;
    uint64_t count;         /* as the last step saw it: inlining takes from it, and other passes lose track of it */
    uint64_t trained_count; /* before those; unknown for a copy */
    CallStep *steps[STEP_COUNT]; /* NULL for those that do not concern it */
} Call;

typedef ARRAY(Call *) Calls;

/* "promoted" or "not promoted", and so on. */
const char *step_outcome(StepKind kind, bool passed);

static inline bool step_is_estimate(const CallStep *step)
{
    return step->remedy && (step->needs_trial || step->is_beyond_model) && step->check == REMEDY_UNTRIED;
}

static inline bool call_is_inlined(const Call *call)
{
    return call->steps[STEP_INLINING] && call->steps[STEP_INLINING]->passed;
}

/* Damaged metadata may have cycles. */
enum { DEEPEST_INLINING = 1000 };

/* For code that was inlined, the location of the outermost call. Accepts NULL. */
const MdNode *location_in_own_source(const MdNode *location);

/* The hottest first. */
void calls_sort(Calls *calls);

/* Replaces the flag's value if it is there. */
void remedy_set(Remedy *remedy, FlagValue flag);
/* Whether that release knows all its flags. */
bool remedy_suits(const Remedy *remedy, const Release *release);
/* "-inline-threshold=300" */
const char *flag_text(FlagValue flag, Arena *arena);
/* All of them, separated by spaces. */
const char *remedy_text(const Remedy *remedy, Arena *arena);
