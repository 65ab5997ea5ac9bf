/* Command lines as LLVM's tools read them: one dash or two, and a value after "=" or a space.
 * One table drives both parsing and --help. */
#pragma once

#include "support/array.h"
#include "support/buffer.h"
#include "support/error.h"

typedef enum {
    OPTION_FLAG,    /* bool; takes =true, =false, =1 or =0 */
    OPTION_U32,     /* uint32_t */
    OPTION_I32,     /* int32_t */
    OPTION_U64,     /* uint64_t */
    OPTION_DOUBLE,  /* double */
    OPTION_STRING,  /* const char * */
    OPTION_LIST,    /* StringArray; may be repeated */
    OPTION_CHOICE,  /* an enum: the index of the value in `choices` */
    OPTION_SELECT,  /* an enum: the flag takes no value and stores `selects` */
    OPTION_REFUSED, /* a flag of LLVM's that is not implemented; `help`, if any, says what to do instead */
} OptionKind;

typedef struct {
    const char *name;  /* NULL ends a table */
    const char *alias; /* a one-letter alias also takes an attached number, as in -j4 */
    OptionKind kind;
    size_t offset; /* of the value in the group's target */
    const char *help;
    const char *choices; /* separated by "|" */
    int selects;
    size_t given; /* OPTION_GIVEN(...) of a bool that records the flag's presence, or 0 */
} Option;

#define OPTION_GIVEN(Type, field) (offsetof(Type, field) + 1)

typedef struct {
    const char *title;
    const Option *options;
    void *target; /* holds the defaults beforehand */
} OptionGroup;

/* Parses argv[0] to argv[argc - 1], which must outlive the results; lists grow in `arena`. Words that are not flags go
 * to `positional`. If several groups list a flag, all of them get it. */
bool options_parse(const OptionGroup *groups, size_t group_count, int argc, char **argv, Arena *arena,
                   StringArray *positional, Error *err);

/* The option that "-name", "--name" or "-name=value" means, or NULL. */
const Option *options_find(const OptionGroup *groups, size_t group_count, const char *word);
bool option_takes_value(const Option *option);

void options_describe(const OptionGroup *groups, size_t group_count, Buffer *out);
