/* GCC's AutoFDO format: 32-bit words, a table of names, then a tree of counts for each function. */
#include "pgo/sample/readers.h"

#include "pgo/sample/build.h"
#include "pgo/sample/decoder.h"

#define TAG_NAMES 0xaa000000U
#define TAG_FUNCTIONS 0xac000000U

enum { HEADER_SIZE = 12, HISTOGRAM_INDIRECT_CALLS = 7 };

static void expect_tag(SampleDecoder *d, uint32_t tag)
{
    if (cursor_u32(&d->in) != tag)
        decoder_fail(d, "a section has the wrong tag");
    cursor_u32(&d->in); /* a length that nothing fills in */
}

static void read_names(SampleDecoder *d)
{
    expect_tag(d, TAG_NAMES);
    uint32_t count = cursor_u32(&d->in);
    if (count > cursor_left(&d->in) / 8) {
        decoder_fail(d, "the name table is cut short");
        return;
    }
    d->names = ARENA_ZEROED(&d->scratch, NameEntry, count);
    for (; d->name_count < count && !d->in.failed; d->name_count++) {
        Bytes padded = cursor_bytes(&d->in, (uint64_t)cursor_u32(&d->in) * 4);
        d->names[d->name_count].name = sample_names_intern(d->profile->names, bytes_split(&padded, '\0'));
    }
}

static const SampleName *name_at(SampleDecoder *d, uint64_t index)
{
    if (index >= d->name_count)
        decoder_fail(d, "a name is missing from the name table");
    return d->in.failed ? NULL : d->names[index].name;
}

static SampleLocation read_location(SampleDecoder *d)
{
    uint32_t packed = cursor_u32(&d->in);
    return sample_location(packed >> 16, packed & 0xffff);
}

static void read_record(SampleDecoder *d, FunctionSamples *samples)
{
    SampleLocation location = read_location(d);
    uint32_t target_count = cursor_u32(&d->in);
    SampleRecord *record = sample_records_append(&d->profile->arena, &samples->body, location, cursor_u64(&d->in));
    sample_count_add(&samples->total, record->count, 1);
    for (uint32_t i = 0; i < target_count && !d->in.failed; i++) {
        if (cursor_u32(&d->in) != HISTOGRAM_INDIRECT_CALLS)
            decoder_fail(d, "a histogram is not of indirect calls");
        const SampleName *name = name_at(d, cursor_u64(&d->in));
        if (name)
            sample_record_append_target(&d->profile->arena, record, name, cursor_u64(&d->in));
    }
}

static void read_body(SampleDecoder *d, FunctionSamples *samples, uint32_t depth)
{
    uint32_t record_count = cursor_u32(&d->in);
    uint32_t inlinee_count = cursor_u32(&d->in);
    for (uint32_t i = 0; i < record_count && !d->in.failed; i++)
        read_record(d, samples);
    if (inlinee_count && depth == SAMPLE_DEPTH_LIMIT)
        decoder_fail(d, "inlining is nested too deep");
    for (uint32_t i = 0; i < inlinee_count; i++) {
        SampleLocation location = read_location(d);
        const SampleName *name = name_at(d, cursor_u32(&d->in));
        if (!name)
            return;
        FunctionSamples *callee = samples_append_inlinee(&d->profile->arena, samples, location, name);
        read_body(d, callee, depth + 1);
        sample_count_add(&samples->total, callee->total, 1);
    }
}

static void read_function(SampleDecoder *d)
{
    uint64_t head = cursor_u64(&d->in);
    const SampleName *name = name_at(d, cursor_u32(&d->in));
    if (!name)
        return;
    FunctionSamples *samples = sample_profile_add(d->profile, name);
    sample_count_add(&samples->head, head, 1);
    /* Each alias of a function repeats its samples, which must count once. */
    FunctionSamples repeated = {0};
    read_body(d, samples->total ? &repeated : samples, 1);
}

bool sample_read_gcc(SampleProfile *profile, Bytes contents, Error *err)
{
    profile->format = SAMPLE_FORMAT_GCC;
    SampleDecoder d = {.profile = profile, .unsettled = true};
    decoder_start(&d, contents);
    cursor_bytes(&d.in, HEADER_SIZE);
    read_names(&d);
    expect_tag(&d, TAG_FUNCTIONS);
    for (uint32_t left = cursor_u32(&d.in); left && !d.in.failed; left--)
        read_function(&d);
    decoder_finish(&d);
    return decoder_check(&d, "the file", err);
}
