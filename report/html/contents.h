/* What the page shows, numbered as its scripts number it. page/data.js describes the rows. */
#pragma once

#include "report/describe.h"
#include "report/html/sources.h"
#include "report/why/calls.h"

typedef struct {
    const SurveyFunction *function;
    const FunctionFlow *flow;
    Calls calls, callers; /* the hottest first */
} Listed;

typedef struct {
    const Survey *survey;
    const Program *program;
    bool is_linked;
    ARRAY(Listed) functions; /* without copies */
    Calls missed;            /* those that ran, the hottest first */
    Sources sources;
    IntMap function_numbers, call_positions;
    BytesArray strings; /* texts that many calls share */
    BytesMap string_numbers;
    Arena arena;
} Contents;

/* `flows` and `calls` are by module. */
void contents_fill(Contents *contents, FunctionFlow *const *flows, const Calls *calls);
void contents_free(Contents *contents);

/* That of the first copy; -1 for NULL. */
int64_t contents_function_number(const Contents *contents, const SurveyFunction *function);

/* Its place among its caller's calls. */
static inline uint64_t contents_call_position(const Contents *contents, const Call *call)
{
    return int_map_find(&contents->call_positions, (uintptr_t)call)->number;
}

json_object *function_details_json(Contents *contents, const Listed *listed);
/* Also appends the file's row to `rows`. */
json_object *source_details_json(SourceFile *file, const SourceOptions *options, json_object *rows, SourceState *state);
/* After all the details. Takes `file_rows` over. */
json_object *overview_json(Contents *contents, json_object *file_rows);

static inline void row_add_number(json_object *row, uint64_t number)
{
    json_object_array_add(row, json_object_new_uint64(number));
}

static inline void row_add_signed(json_object *row, int64_t number)
{
    json_object_array_add(row, json_object_new_int64(number));
}

static inline void row_add_text(json_object *row, Bytes text)
{
    json_object_array_add(row, json_text(text));
}

static inline json_object *row_add_row(json_object *rows)
{
    json_object *row = json_object_new_array_ext(8);
    json_object_array_add(rows, row);
    return row;
}

/* Appends its caller's number and its position there. */
void row_add_call(json_object *row, const Contents *contents, const Call *call);
