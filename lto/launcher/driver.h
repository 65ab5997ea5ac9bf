/* What a compiler would run for a command. */
#pragma once

#include "support/array.h"
#include "support/error.h"

typedef struct {
    ARRAY(StringArray) compiles; /* the jobs that come before the link; each ends with NULL */
    StringArray link;            /* the linker and its arguments; empty if the command does not link */
    const char *compiler;        /* the command's clang; NULL if the command is the linker's own */
    Bytes version;               /* the line in which clang names it */
    Bytes installed_in;          /* its folder */
    uint32_t release;            /* 0 if unknown */
    Bytes warnings;              /* of the driver itself */
    bool is_captured;            /* the command starts with pgo-capture, which sees only what runs through it */
} DriverPlan;

/* `words` end with NULL. A command that the driver rejects does not link, nor does a configuration test. */
void driver_ask(const char *const *words, Arena *arena, DriverPlan *plan);

bool driver_links_with_lld(const DriverPlan *plan);

/* The driver's temporary files, "NAME-RANDOM.o", have new names each time, which would make each link start afresh. */
void driver_move_temporaries(DriverPlan *plan, const char *folder, Arena *arena);
