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

/* Each writes the members of an object. */
void function_details_json(JsonWriter *json, Contents *contents, const Listed *listed);
/* Also sets the file's `state`. */
void source_details_json(JsonWriter *json, SourceFile *file, const SourceOptions *options);
/* After all the details. */
void overview_json(JsonWriter *json, Contents *contents);

/* Writes the members of an array. */
void full_names_json(JsonWriter *json, const Contents *contents);

/* The record whose share the function is listed with: the one that it gets or has lost. May be NULL. */
const ProfileRecord *listed_record(const SurveyFunction *function);

/* Writes its caller's number and its position there. */
void put_call_site(JsonWriter *json, const Contents *contents, const Call *call);
