/* What changed between two profiles. Each is judged by its own thresholds, and counts are compared as shares, so the
 * lengths of the runs do not matter. */
#pragma once

#include "report/describe.h"

/* In percentage points. */
#define DIFF_LEAST_SHIFT 0.05

enum { SIDE_BEFORE, SIDE_AFTER, SIDE_COUNT };

/* A function in one profile. The records of one name are added up. */
typedef struct {
    Bytes name;
    uint64_t key; /* a hash of the name */
    uint64_t weight;
    FunctionHeat heat; /* by its largest counter */
    bool is_matched;   /* the other profile has it too */
} DiffSide;

typedef struct {
    const DiffSide *side[SIDE_COUNT]; /* NULL where the profile lacks it */
    double shift;                     /* of its share, in percentage points */
} DiffFunction;

typedef ARRAY(DiffSide) DiffSides;

typedef enum {
    CHANGE_BECAME_HOT,
    CHANGE_NO_LONGER_HOT, /* and not cold either */
    CHANGE_BECAME_COLD,
    CHANGE_APPEARED,
    CHANGE_VANISHED,
    CHANGE_SHIFTED, /* whatever else happened to it */
    CHANGE_COUNT
} Change;

typedef ARRAY(DiffFunction) DiffFunctions;

/* A branch, switch or select whose likeliest outcome is another one now. */
typedef struct {
    Bytes symbol, file;
    uint32_t line, column;           /* 0 without debug info */
    Bytes likeliest[SIDE_COUNT];     /* "true", "false", "default" or "case 3" */
    double percent[SIDE_COUNT];      /* how often that outcome is taken */
    uint64_t executions[SIDE_COUNT]; /* the sum of the weights */
} FlippedBranch;

typedef ARRAY(FlippedBranch) FlippedBranches;

typedef struct {
    ProfileRecords profiles[SIDE_COUNT];
    DiffSides sides[SIDE_COUNT];         /* on the heap, like `changes` */
    double overlap;                      /* the percentage that the functions' shares have in common */
    size_t common_functions;             /* those in both profiles */
    DiffFunctions changes[CHANGE_COUNT]; /* the largest shift first */
    bool has_modules;
    size_t compared_branches;
    FlippedBranches flipped; /* the most executed first */
    Arena arena;
} ProfileDiff;

/* The second profile is `options->profile` with another path. `paths` may be empty. NULL on failure. */
ProfileDiff *diff_open(const SurveyOptions *options, const char *second_path, const StringArray *paths,
                       const Diagnostics *diagnostics, Error *err);
void diff_close(ProfileDiff *diff);

void diff_print(const ProfileDiff *diff, size_t top, Page *page);
void diff_json(const ProfileDiff *diff, JsonWriter *json);

static inline double diff_percent(const ProfileDiff *diff, int side, const DiffSide *function)
{
    uint64_t total = diff->profiles[side].total;
    return function && total ? 100 * (double)function->weight / (double)total : 0;
}

/* A step of diff_open. */
bool diff_find_flips(ProfileDiff *diff, const StringArray *files, const SurveyOptions *options, Error *err);
