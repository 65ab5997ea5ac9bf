/* What the page reads only when a function or a file is opened, or a name is searched. */
#include "pgo/name_parts.h"
#include "report/html/contents.h"
#include "support/demangle.h"
#include "support/lines.h"
#include "support/sort.h"

enum { CALLEE_NAME_WIDTH = 100 };

static void put_shared(JsonWriter *json, const char *key, Contents *contents, Bytes text)
{
    const MapValue *known = bytes_map_find(&contents->string_numbers, text);
    if (known) {
        json_put_number(json, key, known->number);
        return;
    }
    text = arena_bytes(&contents->arena, text);
    bytes_map_put(&contents->arena, &contents->string_numbers, text, NULL)->number = contents->strings.count;
    json_put_number(json, key, contents->strings.count);
    ARRAY_PUSH(&contents->arena, &contents->strings, text);
}

static void add_call(JsonWriter *json, Contents *contents, const Call *call, Arena *scratch)
{
    int64_t callee = contents_function_number(contents, call->callee);
    json_put_signed(json, NULL, callee);
    Bytes symbol = callee < 0 ? name_parts(call->callee_name).symbol : BYTES("");
    put_shared(json, NULL, contents, demangle_brief(symbol, CALLEE_NAME_WIDTH, scratch));
    json_put_number_if(json, NULL, call->has_count, call->count);
    json_put_number(json, NULL, call->line);
    json_put_number(json, NULL, call->column);
    put_shared(json, NULL, contents, demangle_brief(call->origin, 0, scratch));
    json_put_number(json, NULL, call->origin_line);
    json_put_signed(json, NULL, call->copied_by ? (int64_t)contents_call_position(contents, call->copied_by) : -1);
    for (StepKind kind = 0; kind < STEP_COUNT; kind++) {
        const CallStep *step = call->steps[kind];
        if (!step)
            continue;
        json_put_number(json, NULL, kind);
        json_put_number(json, NULL, step->passed);
        json_put_number(json, NULL, step->is_recorded);
        put_shared(json, NULL, contents, bytes_of(step->reason));
        put_shared(json, NULL, contents,
                   bytes_of(step->remedy && !step->passed ? remedy_text(step->remedy, scratch) : ""));
    }
}

static void add_flow(JsonWriter *json, const FunctionFlow *flow)
{
    static const char *const origins[] = {"uncounted", "measured", "estimated"};
    json_put_string(json, "origin", origins[flow->origin]);
    JSON_ARRAY (json, "blocks")
        ARRAY_EACH (block, &flow->blocks) {
            json_put_bytes(json, NULL, block->name);
            json_put_number(json, NULL, block->line);
            json_put_number(json, NULL, block->count);
        }
    JSON_ARRAY (json, "edges")
        ARRAY_EACH (edge, &flow->edges) {
            json_put_number(json, NULL, edge->source);
            json_put_number(json, NULL, edge->target);
            json_put_number(json, NULL, edge->count);
        }
    JSON_ARRAY (json, "lines")
        ARRAY_EACH (line, &flow->lines) {
            if (!line->is_own)
                continue;
            json_put_number(json, NULL, line->line);
            json_put_number(json, NULL, line->count);
        }
}

static void add_inlined_blocks(JsonWriter *json, Contents *contents, const FunctionFlow *flow, Arena *scratch)
{
    ARRAY_EACH (block, &flow->blocks) {
        const InlinedPlace *place = block->inlined;
        if (!place)
            continue;
        json_put_number(json, NULL, (uint64_t)(block - flow->blocks.items));
        put_shared(json, NULL, contents, demangle_brief(place->callee, 0, scratch));
        json_put_signed(json, NULL, place->file ? (int64_t)sources_file(&contents->sources, place->file)->number : -1);
        json_put_number(json, NULL, place->line);
    }
}

void full_names_json(JsonWriter *json, const Contents *contents)
{
    Arena scratch = {0};
    ARRAY_EACH (listed, &contents->functions) {
        Bytes symbol = listed->function->symbol, name = demangle(symbol, &scratch);
        json_put_bytes(json, NULL, symbol);
        json_put_text(json, NULL, bytes_equal(name, symbol) ? BYTES("") : name);
        arena_reset(&scratch);
    }
    arena_free(&scratch);
}

void function_details_json(JsonWriter *json, Contents *contents, const Listed *listed)
{
    Arena scratch = {0};
    put_shared(json, "basis", contents, bytes_of(program_basis(contents->program, listed->function->module)));
    add_flow(json, listed->flow);
    JSON_ARRAY (json, "inlined_blocks")
        add_inlined_blocks(json, contents, listed->flow, &scratch);
    JSON_ARRAY (json, "calls")
        ARRAY_EACH (call, &listed->calls)
            JSON_ARRAY (json, NULL)
                add_call(json, contents, *call, &scratch);
    JSON_ARRAY (json, "callers")
        ARRAY_EACH (call, &listed->callers)
            put_call_site(json, contents, *call);
    arena_free(&scratch);
}

void source_details_json(JsonWriter *json, SourceFile *file, const SourceOptions *options)
{
    Input input = {0};
    file->state = source_read(file, options, &input);
    Bytes text = input.contents;
    Error is_not_utf16;
    text_prepare(&text, &is_not_utf16);
    json_put_text(json, "text", text);
    input_close(&input);

    sort_u32(file->lines.items, file->lines.count);
    JSON_ARRAY (json, "lines")
        ARRAY_EACH (line, &file->lines) {
            json_put_number(json, NULL, *line);
            json_put_number(json, NULL, int_map_find(&file->counts, *line)->number);
        }
}
