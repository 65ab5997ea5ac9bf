#include "report/html/html.h"

#include "report/html/contents.h"
#include "report/html/template.h"
#include "report/why/linking.h"
#include "report/why/pipeline.h"
#include "support/parallel.h"
#include "support/tasks.h"

typedef struct {
    const Survey *survey;
    Pipeline pipeline;
    FunctionFlow **flows; /* these two by module */
    Calls *calls;
    Arena *arenas; /* by worker */
} Study;

typedef struct {
    const Survey *survey;
    FunctionFlow *flows;
    Arena *arena;
} ModuleStudy;

static bool trace_module(void *context, const SurveyModule *module, IrModule *annotated, Error *err)
{
    const ModuleStudy *study = context;
    return module_flows(study->survey, module, annotated, study->flows, study->arena, err);
}

static bool study_module(void *context, size_t number, uint32_t worker, Arena *scratch, Error *err)
{
    (void)scratch;
    const Study *study = context;
    const SurveyModule *module = &study->survey->modules[number];
    Arena *arena = &study->arenas[worker];
    study->flows[number] = ARENA_ZEROED(arena, FunctionFlow, module->function_count);
    Pipeline pipeline = study->pipeline;
    pipeline.context = &(ModuleStudy){study->survey, study->flows[number], arena};
    return pipeline_run(&pipeline, module, &study->calls[number], arena, err);
}

/* Moves the JSON to the output, as one line. Without a "<" in it, no text can end the element or open a comment. */
static void write_line(Output *output, Buffer *json)
{
    buffer_char(json, '\n');
    for (Bytes rest = buffer_view(json); rest.size;) {
        output_write(output, bytes_split(&rest, '<'));
        if (rest.size)
            output_write(output, BYTES("\\u003c"));
    }
    json->size = 0;
}

static void note_absent_sources(const size_t *by_state, size_t total, const Diagnostics *diagnostics)
{
    if (by_state[SOURCE_MISSING])
        diagnostics_printf(diagnostics, SEVERITY_NOTE,
                           "%zu of %zu source files were not found; --source-dir names more places to look",
                           by_state[SOURCE_MISSING], total);
    if (by_state[SOURCE_WITHHELD])
        diagnostics_printf(diagnostics, SEVERITY_NOTE,
                           "%zu of %zu source files were left out, as they are outside this folder and no checksum in "
                           "the debug info matches them; --source-dir allows their folder",
                           by_state[SOURCE_WITHHELD], total);
}

static void write_data(Contents *contents, const SourceOptions *options, Output *output, const Diagnostics *diagnostics)
{
    Buffer line = {0};
    JsonWriter json = {&line};
    output_write(output, BYTES("<script type=\"application/jsonl\" id=\"function-data\">"));
    ARRAY_EACH (listed, &contents->functions) {
        JSON_OBJECT (&json, NULL)
            function_details_json(&json, contents, listed);
        write_line(output, &line);
    }

    output_write(output, BYTES("</script>\n<script type=\"application/jsonl\" id=\"source-data\">"));
    size_t by_state[SOURCE_STATE_COUNT] = {0};
    ARRAY_EACH (file, &contents->sources.files) {
        JSON_OBJECT (&json, NULL)
            source_details_json(&json, *file, options);
        write_line(output, &line);
        by_state[(*file)->state]++;
    }
    note_absent_sources(by_state, contents->sources.files.count, diagnostics);

    output_write(output, BYTES("</script>\n<script type=\"application/json\" id=\"name-data\">"));
    JSON_ARRAY (&json, NULL)
        full_names_json(&json, contents);
    write_line(output, &line);

    output_write(output, BYTES("</script>\n<script type=\"application/json\" id=\"overview-data\">"));
    JSON_OBJECT (&json, NULL)
        overview_json(&json, contents);
    write_line(output, &line);
    output_write(output, BYTES("</script>"));
    buffer_free(&line);
}

static void write_page(Contents *contents, const SourceOptions *options, Output *output, const Diagnostics *diagnostics)
{
    size_t mark = bytes_find(html_template, BYTES(HTML_DATA_MARK));
    output_write(output, bytes_first(html_template, mark));
    write_data(contents, options, output, diagnostics);
    output_write(output, bytes_after(html_template, mark + strlen(HTML_DATA_MARK)));
}

static bool write_program(const Program *program, const HtmlOptions *options, Output *output,
                          const Diagnostics *diagnostics, Error *err)
{
    const Survey *survey = program->survey;
    Contents contents = {survey, program, program_is_linked(program)};
    size_t count = survey->module_count;
    uint32_t threads = parallel_workers(survey->options.threads, SIZE_MAX), workers = parallel_workers(threads, count);
    Study study = {survey,
                   {program, .threads = threads / workers, .inspect = trace_module},
                   ARENA_ZEROED(&contents.arena, FunctionFlow *, count),
                   ARENA_ZEROED(&contents.arena, Calls, count),
                   ARENA_ZEROED(&contents.arena, Arena, workers)};
    bool ok = tasks_run(count, workers, study_module, &study, err);
    if (ok) {
        contents_fill(&contents, study.flows, study.calls);
        write_page(&contents, &options->sources, output, diagnostics);
    }
    for (uint32_t i = 0; i < workers; i++)
        arena_free(&study.arenas[i]);
    contents_free(&contents);
    return ok;
}

bool html_write(const Survey *survey, const HtmlOptions *options, Output *output, const Diagnostics *diagnostics,
                Error *err)
{
    Program program;
    bool ok = program_open(&program, survey, &options->pipeline, NULL, err) &&
              program_link(&program, NULL, diagnostics, err) &&
              write_program(&program, options, output, diagnostics, err);
    program_close(&program);
    return ok;
}
