/* The steps of a survey. */
#pragma once

#include "report/survey/survey.h"

static inline IrFunction *survey_ir_function(const SurveyFunction *function)
{
    return function->module->ir->functions.items[function->index];
}

/* Both fill in what the profile says about each of the module's functions, and change no record. */
bool match_counters(const ProfileRecords *profile, SurveyModule *module, Error *err);
bool match_samples(const ProfileRecords *profile, SurveyModule *module, Error *err);

/* Finds out why the records that are still FATE_ABSENT found no function. */
bool find_causes(Survey *survey, Error *err);

/* Notes that `function` is what an absent record was collected for. */
void survey_pair(const ProfileRecords *profile, ProfileRecord *record, SurveyFunction *function, Arena *scratch);

bool survey_can_carry(const Survey *survey);
/* Also pairs the absent records that carrying finds a function for. */
bool survey_try_carrying(Survey *survey, Error *err);

/* Leaves of each function's TrainingEvidence what the other functions do not explain. */
void training_judge(Survey *survey);
