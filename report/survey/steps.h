/* The steps of a survey. */
#pragma once

#include "report/survey/survey.h"

/* Both fill in what the profile says about each of the module's functions, and change no record. */
bool match_counters(const ProfileRecords *profile, SurveyModule *module, Error *err);
bool match_samples(const ProfileRecords *profile, SurveyModule *module, Error *err);

/* Finds out why the records that are still FATE_ABSENT found no function. */
void find_causes(Survey *survey);

/* Leaves of each function's TrainingEvidence what the other functions do not explain. */
void training_judge(Survey *survey);
