#include "pgo/sample/supplement.h"

#include "pgo/names.h"
#include "pgo/sample/summarize.h"
#include "support/saturate.h"

#include <md5.h>
#include <strings.h>

/* An instrumented function, and the samples of it and of the uninstrumented functions inlined into it. */
typedef struct {
    InstrRecord *record; /* NULL if the name is ambiguous */
    bool is_sampled;
    uint64_t entries, largest;
} Subject;

typedef struct {
    uint64_t hot, cold;
} Limits;

typedef struct {
    const SampleProfile *samples;
    Arena arena;
    BytesMap by_name;
    BytesMap by_local_name; /* as a sample profile spells it: without the source file */
    bool samples_have_unique_names;
} Matcher;

/* Where the symbol starts in "file.c;symbol", or 0. */
static size_t local_symbol_start(Bytes name)
{
    static const char *const endings[] = {".cpp", "cc", ".c", ".hpp", ".h"};
    for (size_t e = 0; e < COUNT_OF(endings); e++) {
        size_t length = strlen(endings[e]);
        for (size_t at = length; at < name.size; at++)
            if (name.data[at] == NAME_SEPARATOR && strncasecmp(name.data + at - length, endings[e], length) == 0)
                return at + 1;
    }
    return 0;
}

/* What -funique-internal-linkage-names makes of a symbol: it appends the MD5 of the file's name, in decimal. */
static Bytes unique_name(Arena *arena, Bytes symbol, Bytes file)
{
    MD5_CTX context;
    uint8_t digest[MD5_DIGEST_LENGTH];
    MD5Init(&context);
    MD5Update(&context, (const uint8_t *)file.data, file.size);
    MD5Final(digest, &context);
    __uint128_t number = 0;
    for (size_t i = 0; i < sizeof digest; i++)
        number = number << 8 | digest[i];
    char digits[40] = {0}, *first = digits + sizeof digits - 1;
    for (; number; number /= 10)
        *--first = (char)('0' + number % 10);
    return arena_printf(arena, "%.*s.__uniq.%s", BYTES_ARG(symbol), first);
}

static void index_local_name(Matcher *m, Subject *subject)
{
    Bytes name = subject->record->name;
    size_t start = local_symbol_start(name);
    if (!start || start == name.size)
        return;
    Bytes symbol = bytes_after(name, start);
    if (!m->samples_have_unique_names)
        symbol = bytes_first(symbol, bytes_find(symbol, BYTES(".__uniq.")));
    else if (!sample_name_is_unique(symbol))
        symbol = unique_name(&m->arena, symbol, bytes_first(name, start - 1));
    MapValue *slot = bytes_map_put(&m->arena, &m->by_local_name, symbol, NULL);
    slot->pointer = slot->pointer ? ARENA_NEW(&m->arena, Subject) : subject;
}

/* A name with several records is left out. */
static Subject *index_records(Matcher *m, InstrRecord *records, size_t count)
{
    Subject *subjects = ARENA_ZEROED(&m->arena, Subject, count);
    for (size_t i = 0; i < count; i++) {
        bool added;
        MapValue *slot = bytes_map_put(&m->arena, &m->by_name, records[i].name, &added);
        slot->pointer = added ? &subjects[i] : NULL;
    }
    for (size_t i = 0; i < count; i++) {
        if (bytes_map_get(&m->by_name, records[i].name)) {
            subjects[i].record = &records[i];
            index_local_name(m, &subjects[i]);
        }
    }
    return subjects;
}

static void attribute_samples(Matcher *m, const FunctionSamples *samples, Subject *caller, bool is_top_level)
{
    Subject *own = bytes_map_get(&m->by_name, samples->name->text);
    if (!own)
        own = bytes_map_get(&m->by_local_name, samples->name->text);
    Subject *subject = own && (own->record || is_top_level) ? own : caller;
    if (subject) {
        uint64_t entries = own ? samples_entry_estimate(samples, m->samples->traits.context_sensitive) : 0;
        uint64_t largest = samples_max_count(samples, false);
        subject->is_sampled = true;
        subject->entries = saturating_add(subject->entries, entries);
        subject->largest = MAX(subject->largest, largest);
    }
    ARRAY_EACH (inlinee, &samples->inlinees)
        attribute_samples(m, inlinee->callee, subject, false);
}

static bool find_limits(const Summary *summary, Limits *limits, Error *err)
{
    const SummaryEntry *hot = summary_entry_at(summary, 990000), *cold = summary_entry_at(summary, 999999);
    if (!hot || !cold)
        return error_set(err, "the sample profile's summary lacks the cutoffs for hot and cold counts");
    *limits = (Limits){hot->min_count, cold->min_count};
    return true;
}

static Summary summarize_records(InstrRecord *records, size_t count, Arena *arena)
{
    SummaryBuilder builder = {0};
    for (size_t i = 0; i < count; i++)
        if (!record_has_pseudo_count(&records[i]))
            summary_add_counters(&builder, records[i].counters, records[i].counter_count);
    return summary_finish(&builder, SUMMARY_INSTR, default_cutoffs, DEFAULT_CUTOFF_COUNT, arena);
}

static void scale_record(InstrRecord *record, uint64_t numerator, uint64_t denominator)
{
    for (uint32_t i = 0; i < record->counter_count; i++)
        record->counters[i] = MIN(saturating_mul_div(record->counters[i], numerator, denominator), LARGEST_COUNT);
    for (size_t s = 0; s < record_total_sites(record); s++)
        for (ValueCount *v = record->sites[s].values; v && v < record->sites[s].values + record->sites[s].count; v++)
            v->count = saturating_mul_div(v->count, numerator, denominator);
}

static void raise_record(InstrRecord *record, bool is_hot, Limits limits, const SupplementOptions *options)
{
    enum { TIMES_THE_THRESHOLD = 3 };
    uint64_t largest = 0;
    uint32_t zeros = 0;
    for (uint32_t i = 0; i < record->counter_count; i++) {
        largest = MAX(largest, record->counters[i]);
        zeros += !record->counters[i];
    }
    if (largest > limits.cold || record->counter_count < MAX(options->fewest_counters, 1U))
        return;
    uint64_t goal = saturating_mul(is_hot ? limits.hot : limits.cold, TIMES_THE_THRESHOLD);
    if (!largest || (float)zeros / (float)record->counter_count > (float)options->most_zero_share)
        record->counters[0] = is_hot ? PSEUDO_COUNT_HOT : PSEUDO_COUNT_WARM;
    else if (goal > largest)
        scale_record(record, goal, largest);
}

static uint64_t sampled_heat(const Subject *subject)
{
    return MAX(subject->entries, subject->largest);
}

static void warn_of_ambiguous_names(const Matcher *m, uint64_t cold, const Diagnostics *diagnostics)
{
    ARRAY_EACH (function, &m->samples->functions) {
        Bytes name = (*function)->name->text;
        Subject *subject = bytes_map_get(&m->by_local_name, name);
        if (subject && !subject->record && subject->is_sampled && sampled_heat(subject) >= cold) {
            diagnostics_printf(diagnostics, SEVERITY_WARNING,
                               "several files have a static function %.*s, so none of them is adjusted",
                               BYTES_ARG(name));
            subject->is_sampled = false;
        }
    }
}

bool sample_supplement(InstrRecord *records, size_t count, const SampleProfile *samples,
                       const SupplementOptions *options, const Diagnostics *diagnostics, Error *err)
{
    if (samples->traits.hashed_names)
        return error_set(err, "the sample profile has MD5 names; a supplement needs the names themselves");
    Matcher m = {samples};
    Summary sampled = sample_summary(samples, &options->summary, &m.arena);
    Summary counted = summarize_records(records, count, &m.arena);
    Limits sample_limits = {0}, instr_limits = {0};
    bool ok = find_limits(&sampled, &sample_limits, err) && find_limits(&counted, &instr_limits, err);
    if (ok) {
        instr_limits.cold = options->cold_threshold ? options->cold_threshold : instr_limits.cold;
        ARRAY_EACH (function, &samples->functions)
            m.samples_have_unique_names |= sample_name_is_unique((*function)->name->text);
        Subject *subjects = index_records(&m, records, count);
        ARRAY_EACH (function, &samples->functions)
            attribute_samples(&m, *function, NULL, true);
        for (Subject *subject = subjects; subject < subjects + count; subject++)
            if (subject->is_sampled && sampled_heat(subject) >= sample_limits.cold)
                raise_record(subject->record, sampled_heat(subject) >= sample_limits.hot, instr_limits, options);
        warn_of_ambiguous_names(&m, sample_limits.cold, diagnostics);
    }
    arena_free(&m.arena);
    return ok;
}
