/* The commands for sample profiles. argv[0] is the command's name. */
#pragma once

#include "pgo/sample/read.h"
#include "support/options.h"

/* If the program's arguments ask for one of the commands below, runs it and stores its exit status. */
bool sample_dispatch(int argc, char **argv, int *status);

int sample_merge_main(int argc, char **argv);
int sample_supplement_main(int argc, char **argv);
int sample_show_main(int argc, char **argv);
int sample_overlap_main(int argc, char **argv);

/* How to read the inputs. Sets `target` to the defaults. */
OptionGroup sample_read_flags(SampleReadOptions *target);
