/* The subcommands of pgo-report. argv[0] is the subcommand; each returns the exit status. */
#pragma once

int heat_main(int argc, char **argv);
