/* The thin links of a program. */
#pragma once

#include "report/why/program.h"

/* Makes ready for pipeline_run the modules that are `wanted` (by module; NULL for all), with the rest of their groups.
 * A group that does not link only causes a warning, and then imports nothing. */
bool program_link(Program *program, const bool *wanted, const Diagnostics *diagnostics, Error *err);

/* The options of the group's link and back ends. */
PipelineOptions link_group_options(const Program *program, const LinkGroup *group);

/* Another link of a group that program_link has linked. */
bool link_group_run(const Program *program, const LinkGroup *group, const PipelineOptions *options, ProgramLink *link,
                    Error *err);

/* What a link that has an index calls the function. */
uint64_t program_link_guid(const ProgramLink *link, const SurveyFunction *function);
/* The same when it is called as `symbol`, which may be an alias. */
uint64_t program_link_guid_as(const ProgramLink *link, const SurveyFunction *function, Bytes symbol);

bool program_is_linked(const Program *program);
