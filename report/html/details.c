/* What the page reads only when a function or a file is opened. */
#include "report/format/demangle.h"
#include "report/html/contents.h"
#include "report/survey/name_parts.h"
#include "support/lines.h"
#include "support/sort.h"

enum { CALLEE_NAME_WIDTH = 100 };

static void row_add_shared(json_object *row, Contents *contents, Bytes text)
{
    const MapValue *known = bytes_map_find(&contents->string_numbers, text);
    if (known) {
        row_add_number(row, known->number);
        return;
    }
    text = arena_bytes(&contents->arena, text);
    bytes_map_put(&contents->arena, &contents->string_numbers, text, NULL)->number = contents->strings.count;
    row_add_number(row, contents->strings.count);
    ARRAY_PUSH(&contents->arena, &contents->strings, text);
}

static void add_call(json_object *row, Contents *contents, const Call *call, Arena *scratch)
{
    int64_t callee = contents_function_number(contents, call->callee);
    row_add_signed(row, callee);
    Bytes symbol = callee < 0 ? name_parts(call->callee_name).symbol : BYTES("");
    row_add_shared(row, contents, demangle_brief(symbol, CALLEE_NAME_WIDTH, scratch));
    json_object_array_add(row, call->has_count ? json_object_new_uint64(call->count) : NULL);
    row_add_number(row, call->line);
    row_add_signed(row, call->copied_by ? (int64_t)contents_call_position(contents, call->copied_by) : -1);
    for (StepKind kind = 0; kind < STEP_COUNT; kind++) {
        const CallStep *step = call->steps[kind];
        if (!step)
            continue;
        row_add_number(row, kind);
        row_add_number(row, step->passed);
        row_add_shared(row, contents, bytes_of(step->reason));
        row_add_shared(row, contents,
                       bytes_of(step->remedy && !step->passed ? remedy_text(step->remedy, scratch) : ""));
    }
}

static void add_flow(json_object *object, const FunctionFlow *flow)
{
    static const char *const origins[] = {"uncounted", "measured", "estimated"};
    json_set_string(object, "origin", origins[flow->origin]);
    json_set_number(object, "last_line", flow->last_line);
    json_object *blocks = json_add_array(object, "blocks"), *edges = json_add_array(object, "edges");
    json_object *lines = json_add_array(object, "lines");
    ARRAY_EACH (block, &flow->blocks) {
        json_object_array_add(blocks, block->name.size ? json_text(block->name) : json_object_new_string(""));
        row_add_number(blocks, block->line);
        row_add_number(blocks, block->count);
    }
    ARRAY_EACH (edge, &flow->edges) {
        row_add_number(edges, edge->source);
        row_add_number(edges, edge->target);
        row_add_number(edges, edge->count);
    }
    ARRAY_EACH (line, &flow->lines) {
        if (!line->is_own)
            continue;
        row_add_number(lines, line->line);
        row_add_number(lines, line->count);
    }
}

json_object *function_details_json(Contents *contents, const Listed *listed)
{
    Arena scratch = {0};
    json_object *object = json_object_new_object();
    json_set(object, "full_name", json_text(demangle(listed->function->symbol, &scratch)));
    add_flow(object, listed->flow);
    json_object *calls = json_add_array(object, "calls"), *callers = json_add_array(object, "callers");
    ARRAY_EACH (call, &listed->calls)
        add_call(row_add_row(calls), contents, *call, &scratch);
    ARRAY_EACH (call, &listed->callers)
        row_add_call(callers, contents, *call);
    arena_free(&scratch);
    return object;
}

json_object *source_details_json(SourceFile *file, const SourceOptions *options, json_object *rows, SourceState *state)
{
    static const char *const states[] = {"present", "changed", "missing", "left out"};
    Input input = {0};
    *state = source_read(file, options, &input);
    json_object *object = json_object_new_object();
    Bytes text = input.contents;
    Error is_not_utf16;
    text_prepare(&text, &is_not_utf16);
    json_set(object, "text", json_text(text));
    input_close(&input);

    json_object *lines = json_add_array(object, "lines");
    uint64_t largest = 0, ran = 0;
    sort_u32(file->lines.items, file->lines.count);
    ARRAY_EACH (line, &file->lines) {
        uint64_t count = int_map_find(&file->counts, *line)->number;
        row_add_number(lines, *line);
        row_add_number(lines, count);
        largest = MAX(largest, count);
        ran += count > 0;
    }
    json_object *row = row_add_row(rows);
    row_add_text(row, file->path);
    row_add_text(row, bytes_of(states[*state]));
    row_add_number(row, file->weight);
    row_add_number(row, largest);
    row_add_number(row, ran);
    row_add_number(row, file->lines.count);
    return object;
}
