/* What the page reads when it opens. */
#include "report/format/demangle.h"
#include "report/html/contents.h"
#include "report/stale/tally.h"
#include "report/survey/name_parts.h"

enum { NAME_WIDTH = 80 };

static void set_amount(json_object *object, const Amount *amount)
{
    json_set_number(object, "weight", amount->weight);
    json_set_number(object, "functions", amount->functions);
    json_set_number(object, "hot_functions", amount->hot_functions);
}

static void add_tally(json_object *root, const Survey *survey)
{
    StaleTally tally = stale_tally(survey);
    json_set_flag(root, "matches_nothing", tally.matches_nothing);
    set_amount(json_add_object(root, "total"), &tally.total);
    set_amount(json_add_object(root, "applied"), &tally.applied);
    set_amount(json_add_object(root, "misread"), &tally.misread);
    json_object *fates = json_add_array(root, "fates");
    for (Fate fate = 0; fate < FATE_COUNT; fate++) {
        json_object *object = json_push_object(fates);
        json_set_string(object, "words", fate_words(fate));
        json_set_flag(object, "is_used", fate_is_used(fate));
        set_amount(object, &tally.by_fate[fate]);
    }
}

static void add_cutoffs(json_object *root, const Survey *survey)
{
    const Summary *summary = &survey->profile.summary;
    json_object *rows = json_add_array(root, "cutoffs");
    for (size_t i = 0; i < summary->entry_count; i++) {
        json_object *row = row_add_row(rows);
        row_add_number(row, summary->entries[i].cutoff);
        row_add_number(row, summary->entries[i].min_count);
        row_add_number(row, summary->entries[i].num_counts);
    }
}

static void add_function(json_object *row, Contents *contents, const Listed *listed, Arena *scratch)
{
    const SurveyFunction *function = listed->function;
    const SourceName *file = listed->flow->file;
    Bytes name = demangle_brief(function->symbol, NAME_WIDTH, scratch);
    row_add_text(row, name);
    row_add_text(row, bytes_equal(name, function->symbol) ? BYTES("") : function->symbol);
    row_add_number(row, (uint64_t)(function->module - contents->survey->modules));
    row_add_signed(row, file ? (int64_t)sources_file(&contents->sources, file)->number : -1);
    row_add_number(row, function->line);
    row_add_text(row, bytes_of(function_heat_name(function->heat)));
    row_add_number(row, function->fate);
    row_add_number(row, function->record ? function->record->weight : 0);
    row_add_number(row, function->counts.entry);
    row_add_number(row, function->counts.largest);
    row_add_number(row, listed->flow->blocks.count);
}

static void add_lost(json_object *rows, const Contents *contents, Arena *scratch)
{
    ARRAY_EACH (record, &contents->survey->profile.records) {
        if (fate_is_used(record->fate) || !record->weight)
            continue;
        json_object *row = row_add_row(rows);
        row_add_text(row, demangle_brief(name_parts(record->name).symbol, NAME_WIDTH, scratch));
        row_add_signed(row, contents_function_number(contents, record->function));
        row_add_number(row, record->fate);
        row_add_number(row, record->weight);
        arena_reset(scratch);
    }
}

json_object *overview_json(Contents *contents, json_object *file_rows)
{
    const Survey *survey = contents->survey;
    Arena scratch = {0};
    json_object *root = json_object_new_object();
    json_set(root, "profile", describe_profile(&survey->profile));
    json_set_flag(root, "thinlto", contents->is_linked);
    size_t annotated = 0;
    for (size_t i = 0; i < survey->module_count; i++)
        annotated += module_carries_profile(survey->modules[i].ir);
    json_set_number(root, "annotated_modules", annotated);
    add_tally(root, survey);
    add_cutoffs(root, survey);
    add_lost(json_add_array(root, "lost"), contents, &scratch);
    json_set(root, "files", file_rows);
    json_object *modules = json_add_array(root, "modules"), *functions = json_add_array(root, "functions");
    json_object *missed = json_add_array(root, "missed"), *strings = json_add_array(root, "strings");
    for (size_t i = 0; i < survey->module_count; i++)
        row_add_text(modules,
                     survey->modules[i].source.size ? survey->modules[i].source : bytes_of(survey->modules[i].path));
    ARRAY_EACH (listed, &contents->functions) {
        add_function(row_add_row(functions), contents, listed, &scratch);
        arena_reset(&scratch);
    }
    ARRAY_EACH (call, &contents->missed) {
        row_add_call(missed, contents, *call);
        row_add_signed(missed, contents_function_number(contents, (*call)->callee));
        row_add_number(missed, (*call)->count);
    }
    ARRAY_EACH (text, &contents->strings)
        row_add_text(strings, *text);
    arena_free(&scratch);
    return root;
}
