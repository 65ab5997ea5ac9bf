/* The programs behind raw profiles: their probes, their sections of functions, and the calls at their addresses. */
#include "correlate/calls.h"
#include "correlate/functions.h"
#include "correlate/show.h"
#include "fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { CODE_END = 0x4000, ADDRESS_STEP = 16 };

static void find_calls(Program *program)
{
    uint64_t addresses[CODE_END / ADDRESS_STEP];
    CallStack calls[COUNT_OF(addresses)];
    for (size_t i = 0; i < COUNT_OF(addresses); i++)
        addresses[i] = i * ADDRESS_STEP;
    Error err;
    program_find_calls(program, &(Segment){0, CODE_END}, &(U64Array){addresses, COUNT_OF(addresses)}, calls, &err);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int file = memfd_create("program", MFD_CLOEXEC);
    if (file < 0 || write(file, data, size) != (ssize_t)size)
        abort();
    char path[64];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    StringArray no_directories = {0};
    Buffer text = {0};
    Error err;
    probes_show(path, &no_directories, &(ProbeListing){size % 2, true, true}, &text, &err);
    buffer_free(&text);
    Program *program = profiled_program_open(path, &no_directories, &err);
    if (program) {
        RawLayout layout = {RAW_SINCE_VTABLES, .pointer_size = 8, .counter_size = 8, .function_size = 64};
        if (program_counters(program))
            program_find_functions(program, &layout, &err);
        find_calls(program);
        profiled_program_close(program);
    }
    close(file);
    return 0;
}
