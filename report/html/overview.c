/* What the page reads when it opens. */
#include "pgo/name_parts.h"
#include "report/html/contents.h"
#include "report/stale/carried.h"
#include "report/stale/tally.h"
#include "report/training/findings.h"
#include "support/demangle.h"

enum { NAME_WIDTH = 80, EXAMPLES_OF_A_FINDING = 5 };

static void set_amount(JsonWriter *json, const Amount *amount)
{
    json_put_number(json, "weight", amount->weight);
    json_put_number(json, "functions", amount->functions);
    json_put_number(json, "hot_functions", amount->hot_functions);
}

static void add_tally(JsonWriter *json, const Survey *survey)
{
    StaleTally tally = stale_tally(survey);
    json_put_flag(json, "matches_nothing", tally.matches_nothing);
    JSON_OBJECT (json, "total")
        set_amount(json, &tally.total);
    JSON_OBJECT (json, "applied")
        set_amount(json, &tally.applied);
    JSON_OBJECT (json, "misread")
        set_amount(json, &tally.misread);
    JSON_ARRAY (json, "fates")
        for (Fate fate = 0; fate < FATE_COUNT; fate++)
            JSON_OBJECT (json, NULL) {
                json_put_string(json, "words", fate_words(fate));
                json_put_flag(json, "is_used", fate_is_used(fate));
                set_amount(json, &tally.by_fate[fate]);
            }
}

static void add_cutoffs(JsonWriter *json, const Summary *summary)
{
    for (size_t i = 0; i < summary->entry_count; i++)
        JSON_ARRAY (json, NULL) {
            json_put_number(json, NULL, summary->entries[i].cutoff);
            json_put_number(json, NULL, summary->entries[i].min_count);
            json_put_number(json, NULL, summary->entries[i].num_counts);
        }
}

static void add_file(JsonWriter *json, const SourceFile *file)
{
    static const char *const states[] = {"present", "changed", "withheld", "unshowable", "missing", "left out"};
    uint64_t largest = 0, ran = 0;
    ARRAY_EACH (line, &file->lines) {
        uint64_t count = int_map_find(&file->counts, *line)->number;
        largest = MAX(largest, count);
        ran += count > 0;
    }
    json_put_text(json, NULL, file->path);
    json_put_string(json, NULL, states[file->state]);
    json_put_number(json, NULL, file->weight);
    json_put_number(json, NULL, largest);
    json_put_number(json, NULL, ran);
    json_put_number(json, NULL, file->lines.count);
}

static void add_function(JsonWriter *json, Contents *contents, const Listed *listed, Arena *scratch)
{
    const SurveyFunction *function = listed->function;
    const SourceName *file = listed->flow->file;
    json_put_text(json, NULL, demangle_brief(function->symbol, NAME_WIDTH, scratch));
    json_put_number(json, NULL, (uint64_t)(function->module - contents->survey->modules));
    json_put_signed(json, NULL, file ? (int64_t)sources_file(&contents->sources, file)->number : -1);
    json_put_number(json, NULL, function->line);
    json_put_number(json, NULL, listed->flow->last_line);
    json_put_text(json, NULL, bytes_of(function_heat_name(function->heat)));
    json_put_number(json, NULL, function->fate);
    json_put_number(json, NULL, listed_record(function) ? function->record->weight : 0);
    json_put_number(json, NULL, function->counts.entry);
    json_put_number(json, NULL, function->counts.largest);
    json_put_number(json, NULL, listed->flow->blocks.count);
    json_put_signed(json, NULL, contents_function_number(contents, function->training.inlined_into));
    json_put_number(json, NULL, function->training.may_vanish);
}

static void add_lost(JsonWriter *json, const Contents *contents, Arena *scratch)
{
    ARRAY_EACH (record, &contents->survey->profile.records) {
        if (fate_is_used(record->fate) || !record->weight)
            continue;
        JSON_ARRAY (json, NULL) {
            json_put_text(json, NULL, demangle_brief(name_parts(record->name).symbol, NAME_WIDTH, scratch));
            json_put_signed(json, NULL, contents_function_number(contents, record->function));
            json_put_number(json, NULL, record->fate);
            json_put_number(json, NULL, record->weight);
        }
        arena_reset(scratch);
    }
}

static void add_findings(JsonWriter *json, const Contents *contents)
{
    Page texts = {0};
    Findings findings = training_findings(contents->survey, &texts);
    ARRAY_EACH (finding, &findings)
        JSON_OBJECT (json, NULL) {
            json_put_string(json, "text", finding->text);
            json_put_string(json, "remedy", finding->remedy);
            json_put_flag(json, "is_fault", finding_is_fault(finding));
            JSON_ARRAY (json, "examples")
                for (size_t i = 0; i < MIN(finding->functions.count, EXAMPLES_OF_A_FINDING); i++)
                    json_put_signed(json, NULL, contents_function_number(contents, finding->functions.items[i]));
        }
    page_free(&texts);
}

static void add_carried(JsonWriter *json, const Contents *contents, Arena *scratch)
{
    SurveyFunctions functions = carried_functions(contents->survey, scratch);
    ARRAY_EACH (function, &functions) {
        json_put_signed(json, NULL, contents_function_number(contents, *function));
        json_put_string(json, NULL, carried_how_name((*function)->carried.how));
        json_put_real(json, NULL, 100.0 * (*function)->carried.share);
        json_put_number(json, NULL, (*function)->carried.weight);
    }
    arena_reset(scratch);
}

/* Each sentence once. */
static void add_bases(JsonWriter *json, const Contents *contents, Arena *scratch)
{
    IntMap seen = {0};
    for (size_t i = 0; i < contents->survey->module_count; i++) {
        const char *basis = program_basis(contents->program, &contents->survey->modules[i]);
        if (int_set_add(scratch, &seen, (uintptr_t)basis))
            json_put_string(json, NULL, basis);
    }
}

void overview_json(JsonWriter *json, Contents *contents)
{
    const Survey *survey = contents->survey;
    Arena scratch = {0};
    describe_profile(json, "profile", &survey->profile);
    json_put_flag(json, "thinlto", contents->is_linked);
    size_t annotated = 0;
    for (size_t i = 0; i < survey->module_count; i++)
        annotated += survey->modules[i].carries_profile;
    json_put_number(json, "annotated_modules", annotated);
    add_tally(json, survey);
    json_put_flag(json, "has_second_round", survey->profile.context_sensitive_records);
    carrying_json(survey, false, json);
    JSON_ARRAY (json, "carried")
        add_carried(json, contents, &scratch);
    JSON_ARRAY (json, "bases")
        add_bases(json, contents, &scratch);
    JSON_ARRAY (json, "findings")
        add_findings(json, contents);
    JSON_ARRAY (json, "cutoffs")
        add_cutoffs(json, &survey->profile.summary);
    JSON_ARRAY (json, "lost")
        add_lost(json, contents, &scratch);
    JSON_ARRAY (json, "files")
        ARRAY_EACH (file, &contents->sources.files)
            JSON_ARRAY (json, NULL)
                add_file(json, *file);
    JSON_ARRAY (json, "modules")
        for (const SurveyModule *module = survey->modules; module < survey->modules + survey->module_count; module++)
            json_put_text(json, NULL, module->source.size ? module->source : bytes_of(module->path));
    JSON_ARRAY (json, "functions")
        ARRAY_EACH (listed, &contents->functions) {
            JSON_ARRAY (json, NULL)
                add_function(json, contents, listed, &scratch);
            arena_reset(&scratch);
        }
    JSON_ARRAY (json, "missed")
        ARRAY_EACH (call, &contents->missed) {
            put_call_site(json, contents, *call);
            json_put_signed(json, NULL, contents_function_number(contents, (*call)->callee));
            json_put_number(json, NULL, (*call)->count);
        }
    JSON_ARRAY (json, "strings")
        ARRAY_EACH (text, &contents->strings)
            json_put_text(json, NULL, *text);
    arena_free(&scratch);
}
