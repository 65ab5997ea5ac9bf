/* The subcommands of pgo-report. argv[0] is the subcommand; each returns the exit status. */
#pragma once

int stale_main(int argc, char **argv);
int heat_main(int argc, char **argv);
int memory_main(int argc, char **argv);
int diff_main(int argc, char **argv);
int why_main(int argc, char **argv);
int html_main(int argc, char **argv);
