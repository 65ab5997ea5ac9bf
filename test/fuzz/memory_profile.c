/* Raw, YAML and indexed memory profiles: whatever reads must also list, merge, write and read back. */
#include "fuzz.h"
#include "pgo/instr/merge.h"
#include "pgo/instr/read.h"
#include "pgo/instr/write.h"
#include "pgo/memory/section.h"
#include "pgo/memory/show.h"
#include "pgo/memory/sum.h"

#include <stdlib.h>

/* Stands for a program: an address picks how many frames it has. */
static bool find_calls(Binaries *self, const SegmentArray *segments, const U64Array *addresses, CallStack *out,
                       Error *err)
{
    static const Frame frames[] = {{1, 1, 1, true}, {2, 2, 2, true}, {1, 3, 3, false}};
    (void)self;
    for (size_t i = 0; i < addresses->count; i++) {
        size_t length = addresses->items[i] % (COUNT_OF(frames) + 1);
        out[i] = (CallStack){frames + COUNT_OF(frames) - length, length};
    }
    return segments->count || error_set(err, "no segments");
}

static Bytes function_name(Binaries *self, uint64_t guid)
{
    (void)self;
    return guid == 1 ? BYTES("one") : BYTES("two");
}

static Binaries program = {NULL, find_calls, function_name};

static bool read_copy(InstrProfile *profile, Bytes file)
{
    Input input;
    Error err;
    bool is_memory = instr_format_of(file) != INSTR_FORMAT_RAW;
    return is_memory && input_copy(&input, file, &err) &&
           instr_profile_read(profile, input, "input", &(ReadOptions){.threads = 1, .binaries = &program}, &err);
}

static void list(const MemoryProfile *memory)
{
    Buffer text = {0};
    Release release = release_traits(NEWEST_RELEASE);
    Output *output = output_to_buffer(&text);
    memory_show(memory, &program, &release, output);
    output_discard(output);
    buffer_free(&text);
}

static void write_and_read_back(InstrProfile *sum, uint32_t version)
{
    Buffer file = {0};
    Error err;
    InstrProfile again = {0};
    WriteOptions options = {.release = release_traits(version < MEMORY_SINCE_STACK_TABLE ? 19 : NEWEST_RELEASE),
                            .threads = 1,
                            .has_memory_version = true,
                            .memory_version = version};
    Output *output = output_to_buffer(&file);
    if (instr_profile_write(sum, &options, NULL, output, &err) &&
        (!read_copy(&again, buffer_view(&file)) || again.memory->records.count != sum->memory_sum->records.count))
        abort();
    output_discard(output);
    instr_profile_free(&again);
    buffer_free(&file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    InstrProfile profile = {0};
    if (read_copy(&profile, bytes_make(data, size)) && profile.memory) {
        list(profile.memory);
        profile.records.count = 0;
        profile.memory_sum = memory_sum_create(size % 2 ? STATS_ALL : STATS_OF_HEAT);
        for (uint64_t weight = 1; weight <= INPUTS_KEPT_APART + 1; weight++)
            memory_sum_add(profile.memory_sum, profile.memory, weight);
        write_and_read_back(&profile, size % (MEMORY_NEWEST_VERSION + 1));
    }
    instr_profile_free(&profile);
    return 0;
}
