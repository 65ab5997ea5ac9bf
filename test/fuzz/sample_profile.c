/* Reads any sample profile, converts it, and checks that the extensible format gives back what it was given. */
#include "fuzz.h"

#include "pgo/sample/layout.h"
#include "pgo/sample/read.h"
#include "pgo/sample/show.h"
#include "pgo/sample/write.h"

#include <stdlib.h>

static bool encode(SampleProfile *profile, Buffer *file)
{
    SampleWriteOptions options = {.format = SAMPLE_FORMAT_EXTENSIBLE, .summary = summary_default_options()};
    Error err;
    Output *output = output_to_buffer(file);
    bool ok = sample_write(profile, &options, output, NULL, &err);
    return output_commit(output, &err) && ok;
}

static void check_round_trip(SampleProfile *profile)
{
    Buffer file = {0};
    if (encode(profile, &file)) {
        SampleProfile copy;
        sample_profile_init(&copy, profile->names);
        Error err;
        if (!sample_read(&copy, buffer_view(&file), "copy",
                         &(SampleReadOptions){.discriminator_pass = SAMPLE_LAST_PASS}, &err) ||
            copy.functions.count != profile->functions.count)
            abort();
        sample_profile_free(&copy);
    }
    buffer_free(&file);
}

static void show_and_convert(SampleProfile *profile)
{
    Buffer text = {0};
    Output *output = output_to_buffer(&text);
    sample_show_functions(profile, output);
    sample_show_json(profile, output);
    output_discard(output);
    buffer_free(&text);
    sample_trim_cold_contexts(profile, &(SampleTrimming){.cold_threshold = 100, .merge = true, .frames_kept = 2});
    sample_nest(profile, true);
    sample_flatten(profile);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const Bytes wanted[] = {BYTES_INIT("parse")};
    for (int only_wanted = 0; only_wanted < 2; only_wanted++) {
        SampleNames names = {0};
        SampleProfile profile;
        sample_profile_init(&profile, &names);
        SampleReadOptions options = {.only_wanted = only_wanted, .wanted = wanted, .wanted_count = COUNT_OF(wanted)};
        Error err;
        if (sample_read(&profile, bytes_make(data, size), "input", &options, &err)) {
            if (only_wanted)
                show_and_convert(&profile);
            else
                check_round_trip(&profile);
        }
        sample_profile_free(&profile);
        sample_names_free(&names);
    }
    return 0;
}
