#include "tools/profdata/sample.h"

static const Option read_options[] = {
    {"profile-isfs", NULL, OPTION_FLAG, offsetof(SampleReadOptions, assume_flow_sensitive),
     "text and plain binary inputs have flow-sensitive discriminators"},
    {"fs-discriminator-pass", NULL, OPTION_CHOICE, offsetof(SampleReadOptions, discriminator_pass),
     "keep the bits of such discriminators up to this pass", "Base|Pass1|Pass2|Pass3|PassLast"},
    {0},
};

OptionGroup sample_read_flags(SampleReadOptions *target)
{
    *target = (SampleReadOptions){.discriminator_pass = SAMPLE_LAST_PASS};
    return (OptionGroup){"Reading sample profiles", read_options, target};
}

static bool has_flag(int argc, char **argv, Bytes name)
{
    for (int i = 0; i < argc && strcmp(argv[i], "--") != 0; i++) {
        Bytes word = bytes_of(argv[i]);
        if ((bytes_consume(&word, BYTES("--")) || bytes_consume(&word, BYTES("-"))) &&
            bytes_equal(bytes_split(&word, '='), name))
            return true;
    }
    return false;
}

bool sample_dispatch(int argc, char **argv, int *status)
{
    static const struct {
        const char *command, *flag;
        int (*run)(int argc, char **argv);
    } commands[] = {
        {"merge", "supplement-instr-with-sample", sample_supplement_main},
        {"merge", "sample", sample_merge_main},
        {"show", "sample", sample_show_main},
        {"overlap", "sample", sample_overlap_main},
    };
    for (size_t i = 0; argc > 1 && i < COUNT_OF(commands); i++) {
        if (strcmp(argv[1], commands[i].command) == 0 && has_flag(argc, argv, bytes_of(commands[i].flag))) {
            *status = commands[i].run(argc - 1, argv + 1);
            return true;
        }
    }
    return false;
}
