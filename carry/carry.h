/* Carrying: from a profile of one version of a program to a profile of another. docs/carrying.md has the method. */
#pragma once

#include "carry/code.h"
#include "pgo/instr/profile.h"

typedef struct {
    CodeSource code;  /* the profile decides its variants and placements */
    bool drop_shapes; /* from the result */
    bool drop_others; /* the code is one compile's: leave out the records of all other functions */
} CarryOptions;

CarryOptions carry_default_options(void);

typedef enum {
    CARRY_EXACT,    /* the compiler would have got the same from the profile as it was */
    CARRY_MOVED,    /* the same counts, under another name or on other counters */
    CARRY_FITTED,   /* to changed code */
    CARRY_INFERRED, /* a new function: from its callers, and the code that it took over */
    CARRY_INLINED,  /* an old function: its code is now in its callers */
    CARRY_LOST,     /* an old function */
} CarryFate;

/* A function that ran, or that now has counts. */
typedef struct {
    Bytes name;
    uint64_t hash;
    Bytes other_name; /* in the other version; empty if it is not there */
    uint64_t weight;  /* the sum of its counters */
    CarryFate fate;
    /* Of an old function, the share of its counts that lives on. Of a new one, the share of its branch executions that
     * rests on old counts and not on inference. */
    float share;
} CarryOutcome;

/* A zeroed one is empty. */
typedef struct {
    ARRAY(CarryOutcome) old, new;
    double exact, carried, lost; /* the old weight, split three ways */
    bool had_shapes;
    bool has_changed;  /* some function of the code gets something else than the profile gave it */
    bool is_unrelated; /* nothing was carried, as the profile is of another program */
    uint32_t release;  /* the oldest that must be able to read the result */
    Arena arena;
} CarryReport;

/* --trained-on: gives each function that ran the shape that it has in the code. The counts stay. */
bool carry_record_shapes(InstrProfile *profile, const CarryOptions *options, const Diagnostics *diagnostics,
                         Error *err);

/* --rekey-to: makes it a profile of the code. Free the report's arena, also after a failure. */
bool carry_profile(InstrProfile *profile, const CarryOptions *options, const Diagnostics *diagnostics,
                   CarryReport *report, Error *err);

typedef struct {
    char text[128];
} CarryWords;

/* How many of the new functions had each fate. */
CarryWords carry_report_functions(const CarryReport *report);

/* Says in a note or two what became of the counts. `subject` starts each message. */
void carry_report_print(const CarryReport *report, const char *subject, const Diagnostics *diagnostics);
