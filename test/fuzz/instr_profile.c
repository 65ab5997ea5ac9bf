/* Raw, indexed and text instrumentation profiles: whatever reads must also list, merge, write and read back. */
#include "fuzz.h"
#include "pgo/instr/indexed.h"
#include "pgo/instr/merge.h"
#include "pgo/instr/order.h"
#include "pgo/instr/read.h"
#include "pgo/instr/show.h"
#include "pgo/instr/write.h"

#include <stdlib.h>

static bool read_copy(InstrProfile *profile, Bytes file)
{
    Input input;
    Error err;
    return input_copy(&input, file, &err) &&
           instr_profile_read(profile, input, "input", &(ReadOptions){.threads = 1}, &err);
}

/* The compiler's way in, which checks only what it touches. */
static void look_up_each_name(Bytes file)
{
    Arena arena = {0};
    IndexedProfile index;
    Error err;
    if (indexed_open(&index, file, &arena, &err)) {
        IndexedWalk walk = indexed_walk(&index);
        Lookup found;
        for (IndexedEntry entry; indexed_next(&walk, &entry, &err);)
            indexed_find(&index, entry.name, BYTES("main"), 0, &arena, &found, &err);
    }
    arena_free(&arena);
}

static void list(const InstrProfile *profile)
{
    ShowOptions options = {.all_functions = true,
                           .counts = true,
                           .values = {true, true, true},
                           .detailed_summary = true,
                           .binary_ids = true,
                           .traces = true,
                           .hottest = 2,
                           .threads = 1};
    Buffer text = {0};
    Error err;
    Output *output = output_to_buffer(&text);
    instr_show(profile, &options, output);
    instr_show_json(profile, &options, output);
    output_discard(output);
    instr_order(profile, profile->traces.count > 1, 1, &text, &err);
    buffer_free(&text);
}

static void write_and_read_back(InstrProfile *sum, bool as_text)
{
    Buffer file = {0};
    Error err;
    InstrProfile again = {0};
    Output *output = output_to_buffer(&file);
    if (instr_profile_write(sum, &(WriteOptions){as_text, release_traits(NEWEST_RELEASE), 1}, NULL, output, &err) &&
        (!read_copy(&again, buffer_view(&file)) || again.records.count != sum->records.count))
        abort();
    output_discard(output);
    instr_profile_free(&again);
    buffer_free(&file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Bytes file = bytes_make(data, size);
    look_up_each_name(file);
    MergeOptions options = merge_default_options();
    options.keep_vtable_names = true;
    Merger *merger = merger_create(&options, NULL);
    InstrProfile profile;
    Error err;
    for (uint64_t weight = 1; weight <= 2 && read_copy(&profile, file); weight++) {
        if (weight == 1)
            list(&profile);
        merger_add(merger, &profile, "input", weight, &err);
    }
    InstrProfile sum = merger_finish(merger);
    write_and_read_back(&sum, false);
    write_and_read_back(&sum, true);
    instr_profile_free(&sum);
    return 0;
}
