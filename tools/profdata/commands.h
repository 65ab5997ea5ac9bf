/* The commands for instrumentation profiles. argv[0] is the command's name. */
#pragma once

#include "pgo/instr/read.h"

typedef enum { FORMAT_INDEXED, FORMAT_TEXT } OutputFormat;

int merge_main(int argc, char **argv);
int show_main(int argc, char **argv);
int overlap_main(int argc, char **argv);
int order_main(int argc, char **argv);

/* Reads a profile for a listing. An empty file is an error. */
bool load_for_listing(InstrProfile *profile, const char *path, Binaries *binaries, Error *err);
