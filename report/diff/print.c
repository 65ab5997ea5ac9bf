#include "report/diff/diff.h"

#include "pgo/name_parts.h"

#include <math.h>

static const struct {
    const char *key, *title;
    TextStyle style;
} changes[CHANGE_COUNT] = {
    [CHANGE_BECAME_HOT] = {"became_hot", "Became hot", STYLE_HOT},
    [CHANGE_NO_LONGER_HOT] = {"no_longer_hot", "No longer hot", STYLE_PLAIN},
    [CHANGE_BECAME_COLD] = {"became_cold", "Became cold", STYLE_COLD},
    [CHANGE_APPEARED] = {"appeared", "Appeared", STYLE_PLAIN},
    [CHANGE_VANISHED] = {"vanished", "Vanished", STYLE_PLAIN},
    [CHANGE_SHIFTED] = {"shifts", "Largest shifts of share", STYLE_PLAIN},
};

static const char *const side_keys[SIDE_COUNT] = {"before", "after"};

static Bytes newest_name(const DiffFunction *function)
{
    return function->side[function->side[SIDE_AFTER] ? SIDE_AFTER : SIDE_BEFORE]->name;
}

static void print_headline(const ProfileDiff *diff, Page *page)
{
    if (diff->common_functions)
        page_line(page, STYLE_BOLD, "Overlap: %.1f%%, by the functions' shares", diff->overlap);
    else
        page_line(page, STYLE_BAD, "The profiles have no function in common.");
    Table table = table_begin(page, "lrrrl", "|functions|total|hot from|profile");
    for (int side = 0; side < SIDE_COUNT; side++) {
        const ProfileRecords *profile = &diff->profiles[side];
        table_cell(&table, STYLE_PLAIN, "%s", side_keys[side]);
        table_cell(&table, STYLE_PLAIN, "%s", page_count(page, profile->record_count));
        table_cell(&table, STYLE_PLAIN, "%s", page_count(page, profile->total));
        table_cell(&table, STYLE_PLAIN, "%s", page_count(page, profile->thresholds.hot));
        table_cell(&table, STYLE_PLAIN, "%s", profile->path);
    }
    table_end(&table);
}

static void print_change(const ProfileDiff *diff, Change change, size_t top, Page *page)
{
    const DiffFunctions *functions = &diff->changes[change];
    page_newline(page);
    if (change == CHANGE_SHIFTED)
        page_line(page, STYLE_BOLD, "%s", changes[change].title);
    else
        page_line(page, STYLE_BOLD, "%s: %s", changes[change].title, page_counted(page, functions->count, "function"));
    Table table = table_begin(page, "rrrll", "before|after|shift|function|");
    for (size_t i = 0; i < MIN(top, functions->count); i++) {
        const DiffFunction *function = &functions->items[i];
        for (int side = 0; side < SIDE_COUNT; side++) {
            const DiffSide *own = function->side[side];
            table_cell(&table, STYLE_PLAIN, "%s",
                       own ? page_share(page, own->weight, diff->profiles[side].total) : "-");
        }
        if (fabs(function->shift) >= DIFF_LEAST_SHIFT)
            table_cell(&table, STYLE_PLAIN, "%+.1f", function->shift);
        else
            table_cell(&table, STYLE_DIM, "0.0");
        table_cell(&table, changes[change].style, "%s", page_name(page, newest_name(function)));
        Bytes file = name_parts(newest_name(function)).file;
        table_cell(&table, STYLE_DIM, "%s", file_is_rust_unit(file) ? "" : page_place(page, path_tail(file, 1), 0));
    }
    table_end(&table);
    page_more_rows(page, top, functions->count);
}

static void print_flips(const ProfileDiff *diff, size_t top, Page *page)
{
    page_newline(page);
    if (!diff->compared_branches) {
        page_line(page, STYLE_WARN, "No branch of this code has counts in both profiles.");
        return;
    }
    page_line(page, STYLE_BOLD, "Flipped branches: %s", page_count(page, diff->flipped.count));
    if (!diff->flipped.count)
        return;
    Table table = table_begin(page, "rllll", "count|before|after|function|source");
    for (size_t i = 0; i < MIN(top, diff->flipped.count); i++) {
        const FlippedBranch *flip = &diff->flipped.items[i];
        table_cell(&table, STYLE_PLAIN, "%s", page_count(page, flip->executions[SIDE_AFTER]));
        for (int side = 0; side < SIDE_COUNT; side++)
            table_cell(&table, STYLE_PLAIN, "%3.0f%% %s", flip->percent[side], flip->likeliest[side].data);
        table_cell(&table, STYLE_PLAIN, "%s", page_name(page, flip->symbol));
        table_cell(&table, STYLE_DIM, "%s", page_place(page, flip->file, flip->line));
    }
    table_end(&table);
    page_more_rows(page, top, diff->flipped.count);
}

void diff_print(const ProfileDiff *diff, size_t top, Page *page)
{
    print_headline(diff, page);
    bool has_changes = false;
    for (Change change = 0; change < CHANGE_COUNT; change++) {
        has_changes |= diff->changes[change].count > 0;
        if (diff->changes[change].count)
            print_change(diff, change, top, page);
    }
    if (!has_changes) {
        page_newline(page);
        page_line(page, STYLE_GOOD, "No function changed its heat or its share.");
    }
    if (diff->has_modules)
        print_flips(diff, top, page);
}

static void describe_function(JsonWriter *json, const ProfileDiff *diff, const DiffFunction *function, Arena *scratch)
{
    describe_name(json, newest_name(function), scratch);
    json_put_real(json, "shift", function->shift);
    for (int side = 0; side < SIDE_COUNT; side++) {
        const DiffSide *own = function->side[side];
        if (!own) {
            json_put_null(json, side_keys[side]);
            continue;
        }
        JSON_OBJECT (json, side_keys[side]) {
            json_put_number(json, "count", own->weight);
            json_put_real(json, "percent", diff_percent(diff, side, own));
            json_put_string(json, "heat", function_heat_name(own->heat));
        }
    }
}

static void describe_flip(JsonWriter *json, const FlippedBranch *flip, Arena *scratch)
{
    describe_symbol(json, flip->symbol, scratch);
    json_put_text(json, "file", flip->file);
    json_put_number_if(json, "line", flip->line, flip->line);
    json_put_number_if(json, "column", flip->line, flip->column);
    for (int side = 0; side < SIDE_COUNT; side++)
        JSON_OBJECT (json, side_keys[side]) {
            json_put_text(json, "likeliest", flip->likeliest[side]);
            json_put_real(json, "percent", flip->percent[side]);
            json_put_number(json, "count", flip->executions[side]);
        }
}

void diff_json(const ProfileDiff *diff, JsonWriter *json)
{
    Arena scratch = {0};
    json_open(json, NULL, '{');
    for (int side = 0; side < SIDE_COUNT; side++)
        describe_profile(json, side_keys[side], &diff->profiles[side]);
    json_put_real(json, "overlap_percent", diff->overlap);
    for (Change change = 0; change < CHANGE_COUNT; change++)
        JSON_ARRAY (json, changes[change].key)
            ARRAY_EACH (function, &diff->changes[change])
                JSON_OBJECT (json, NULL)
                    describe_function(json, diff, function, &scratch);
    if (diff->has_modules) {
        JSON_ARRAY (json, "flipped_branches")
            ARRAY_EACH (flip, &diff->flipped)
                JSON_OBJECT (json, NULL)
                    describe_flip(json, flip, &scratch);
    } else {
        json_put_null(json, "flipped_branches");
    }
    json_close(json, '}');
    arena_free(&scratch);
}
