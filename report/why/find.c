#include "report/why/find.h"

#include "pgo/name_parts.h"
#include "support/demangle.h"
#include "support/sort.h"

#include <ctype.h>

enum { MOST_SUGGESTIONS = 8, LONGEST_COMPARED = 100, SUGGESTION_WIDTH = 100 };

/* The closer fits come first. */
typedef enum { FIT_SYMBOL, FIT_DEMANGLED, FIT_BASE_NAME, FIT_INNER_NAME, FIT_NEAR } Fit;

typedef struct {
    const SurveyFunction *function;
    size_t distance; /* a Fit, and beyond FIT_NEAR, how far off it is */
} Candidate;

typedef ARRAY(Candidate) Candidates;

/* Nor ABI tags. */
static Bytes without_template_arguments(Bytes name, Arena *arena)
{
    char *kept = ARENA_ARRAY(arena, char, name.size);
    size_t size = 0, depth = 0;
    for (size_t i = 0; i < name.size; i++) {
        char c = name.data[i];
        if (bytes_starts_with(bytes_after(name, i), BYTES("[abi:")))
            i += bytes_first(bytes_after(name, i), bytes_find(bytes_after(name, i), BYTES("]"))).size;
        else if (c == '<' && i > 0 && !bytes_ends_with(bytes_make(kept, size), BYTES("operator")) &&
                 !bytes_ends_with(bytes_make(kept, size), BYTES("operator<")))
            depth++;
        else if (depth)
            depth -= c == '>';
        else
            kept[size++] = c;
    }
    return bytes_make(kept, size);
}

static bool ends_with_scopes(Bytes name, Bytes query)
{
    return bytes_ends_with(name, query) &&
           (name.size == query.size || bytes_ends_with(bytes_first(name, name.size - query.size), BYTES("::")));
}

static Bytes innermost_name(Bytes name)
{
    size_t scope = bytes_find_last(name, BYTES("::"));
    return scope == BYTES_NOT_FOUND ? name : bytes_after(name, scope + 2);
}

/* Levenshtein's, without regard to case. */
static size_t edit_distance(Bytes a, Bytes b)
{
    a = bytes_first(a, LONGEST_COMPARED);
    b = bytes_first(b, LONGEST_COMPARED);
    size_t row[LONGEST_COMPARED + 1];
    for (size_t j = 0; j <= b.size; j++)
        row[j] = j;
    for (size_t i = 0; i < a.size; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 0; j < b.size; j++) {
            size_t replaced = diagonal + (tolower((unsigned char)a.data[i]) != tolower((unsigned char)b.data[j]));
            diagonal = row[j + 1];
            row[j + 1] = MIN(replaced, MIN(row[j], diagonal) + 1);
        }
    }
    return row[b.size];
}

/* SIZE_MAX if the name is nothing like the query. */
static size_t distance_from(Bytes symbol, Bytes query, Arena *scratch)
{
    Bytes full = demangle(symbol, scratch), base = demangle_base_name(symbol, scratch);
    Bytes plain = without_template_arguments(base, scratch);
    if (bytes_equal(symbol, query))
        return FIT_SYMBOL;
    if (bytes_equal(full, query))
        return FIT_DEMANGLED;
    if (bytes_equal(base, query) || bytes_equal(plain, query))
        return FIT_BASE_NAME;
    if (ends_with_scopes(base, query) || ends_with_scopes(plain, query) || ends_with_scopes(full, query))
        return FIT_INNER_NAME;
    Bytes wanted = bytes_split(&(Bytes){query.data, query.size}, '('), inner = innermost_name(wanted);
    size_t edits = bytes_starts_with(query, BYTES("_Z")) || bytes_starts_with(query, BYTES("_R"))
                       ? edit_distance(symbol, query)
                       : edit_distance(innermost_name(plain), inner);
    size_t allowed = 1 + inner.size / 4;
    if (edits <= allowed)
        return FIT_NEAR + edits;
    return wanted.size && bytes_contains(plain, wanted) ? FIT_NEAR + allowed + 1 : SIZE_MAX;
}

static bool is_closer(const Candidate *a, const Candidate *b)
{
    if (a->distance != b->distance)
        return a->distance < b->distance;
    return a->function->counts.largest > b->function->counts.largest;
}

DEFINE_STABLE_SORT(sort_candidates, Candidate, is_closer)

static bool is_in_file(const SurveyFunction *function, Bytes file)
{
    const Bytes paths[] = {function->file, function->module->source, bytes_of(function->module->path)};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        if (bytes_ends_with(paths[i], file) &&
            (paths[i].size == file.size || paths[i].data[paths[i].size - file.size - 1] == '/'))
            return true;
    return false;
}

static NameParts split_query(Bytes query)
{
    for (size_t i = 1; i + 1 < query.size; i++)
        if (query.data[i] == ';' || (query.data[i] == ':' && query.data[i - 1] != ':' && query.data[i + 1] != ':'))
            return (NameParts){bytes_first(query, i), bytes_after(query, i + 1)};
    return (NameParts){.symbol = query};
}

/* A global symbol is one function, however many modules or programs define it, and so is a static one of a source that
 * is compiled twice. The hottest stands for the others. */
static void drop_repeated_symbols(Candidates *candidates, Arena *arena)
{
    IntMap seen = {0};
    size_t kept = 0;
    ARRAY_EACH (candidate, candidates) {
        const SurveyFunction *function = candidate->function;
        const Bytes place[] = {function->module->source, function->file};
        uint64_t key = hash_bytes(function->symbol);
        for (size_t i = 0; i < COUNT_OF(place) && ir_linkage_is_local(function->linkage); i++)
            key = hash_mix(key, hash_bytes(place[i]));
        bool is_new = int_set_add(arena, &seen, key);
        if (is_new)
            candidates->items[kept++] = *candidate;
    }
    candidates->count = kept;
}

/* Most queries are symbols, which spares demangling the whole program. */
static Candidates list_candidates(const Survey *survey, NameParts query, bool by_symbol, Arena *arena)
{
    Candidates candidates = {0};
    Arena scratch = {0};
    ARRAY_EACH (each, &survey->functions) {
        const SurveyFunction *function = *each;
        if (query.file.size ? !is_in_file(function, query.file) : function->is_copy)
            continue;
        size_t distance = !by_symbol ? distance_from(function->symbol, query.symbol, &scratch)
                          : bytes_equal(function->symbol, query.symbol) ? FIT_SYMBOL
                                                                        : SIZE_MAX;
        if (distance != SIZE_MAX && (!function->is_copy || !candidates.count))
            ARRAY_PUSH(arena, &candidates, (Candidate){function, distance});
        arena_reset(&scratch);
    }
    arena_free(&scratch);
    sort_candidates(candidates.items, candidates.count);
    drop_repeated_symbols(&candidates, arena);
    return candidates;
}

static Bytes suggestion_for(const SurveyFunction *function, Arena *arena)
{
    Bytes name = demangle_brief(function->symbol, SUGGESTION_WIDTH, arena);
    if (!bytes_equal(name, function->symbol))
        return arena_printf(arena, "%.*s  (%.*s)", BYTES_ARG(name), BYTES_ARG(function->name));
    return arena_printf(arena, "%.*s:%.*s", BYTES_ARG(path_tail(function->file, 2)), BYTES_ARG(name));
}

static const char *whereabouts(const Survey *survey, Bytes symbol, Arena *arena)
{
    Bytes name = demangle_base_name(symbol, arena);
    name = innermost_name(without_template_arguments(bytes_split(&name, '('), arena));
    const SurveyFunction *host = NULL;
    ARRAY_EACH (function, &survey->functions)
        if ((!host || host->counts.largest < (*function)->counts.largest) &&
            training_ran_inlined(&(*function)->training, name))
            host = *function;
    if (host)
        return arena_printf(arena,
                            "; the compiler inlined one of that name before the profile applies, so ask about %s",
                            suggestion_for(host, arena).data)
            .data;
    ARRAY_EACH (record, &survey->profile.records)
        if (bytes_equal(name_parts(record->name).symbol, symbol))
            return "; only the profile has it, and 'pgo-report stale' says why";
    for (size_t i = 0; i < survey->module_count; i++)
        if (survey_module_declares(&survey->modules[i], symbol))
            return "; it is only declared";
    return "";
}

const SurveyFunction *survey_find_function(const Survey *survey, Bytes query, BytesArray *suggestions, Arena *arena,
                                           Error *err)
{
    NameParts whole = {.symbol = query}, parts = split_query(query);
    Candidates found = list_candidates(survey, whole, true, arena);
    if (!found.count && parts.file.size)
        found = list_candidates(survey, parts, false, arena);
    if (!found.count)
        found = list_candidates(survey, whole, false, arena);
    size_t fitting = 0;
    while (fitting < found.count && found.items[fitting].distance == found.items->distance &&
           found.items->distance < FIT_NEAR)
        fitting++;
    if (fitting == 1)
        return found.items->function;
    for (size_t i = 0; i < MIN(fitting ? fitting : found.count, MOST_SUGGESTIONS); i++)
        ARRAY_PUSH(arena, suggestions, suggestion_for(found.items[i].function, arena));
    if (fitting)
        error_set(err, "'%.*s' fits %zu functions; give a symbol, or FILE:NAME", BYTES_ARG(query), fitting);
    else
        error_set(err, "no module defines a function '%.*s'%s", BYTES_ARG(query),
                  whereabouts(survey, parts.symbol, arena));
    return NULL;
}
