#include "tools/opt/pipeline.h"

#include "support/spelling.h"

static bool is_spelt(Bytes name, Bytes pattern, Arena *arena, const char **file)
{
    if (!bytes_ends_with(pattern, BYTES(PASS_FILE)))
        return bytes_equal(name, pattern);
    if (!bytes_consume(&name, bytes_first(pattern, pattern.size - strlen(PASS_FILE))) || name.size < 2 ||
        !bytes_ends_with(name, BYTES(">")))
        return false;
    *file = arena_bytes(arena, bytes_first(name, name.size - 1)).data;
    return true;
}

static bool find_pass(Bytes name, const Family *families, size_t family_count, Arena *arena, PipelineStep *step)
{
    for (size_t i = 0; i < family_count; i++) {
        for (const PassEntry *entry = families[i].family->passes; entry->name; entry++) {
            *step = (PipelineStep){entry, families[i].state};
            if (is_spelt(name, bytes_of(entry->name), arena, &step->file))
                return true;
        }
    }
    return false;
}

static const char *advice_for(Bytes name)
{
    static const struct {
        const char *prefix, *advice;
    } habits[] = {
        {"default<", "name the profile passes, and let clang optimise the result"},
        {"thinlto-pre-link<", "for its sample loader, use 'sample-profile<thinlto-pre-link>'"},
        {"inliner-wrapper", "use 'require<profile-summary>,cgscc(inline)'"},
        {"memprof-use", "name its profile: 'memprof-use<profile-filename=FILE>'"},
        {"function-import", "use pgo-lto run"},
    };
    for (size_t i = 0; i < COUNT_OF(habits); i++)
        if (bytes_starts_with(name, bytes_of(habits[i].prefix)))
            return habits[i].advice;
    return "--help lists the passes";
}

static bool fail_unknown(Bytes name, const Family *families, size_t family_count, Error *err)
{
    Spelling spelling = {name};
    for (size_t i = 0; i < family_count; i++)
        for (const PassEntry *entry = families[i].family->passes; entry->name; entry++)
            spelling_offer(&spelling, entry->name);
    if (spelling.nearest)
        return error_set(err, "unknown pass '%.*s'; did you mean '%s'?", BYTES_ARG(name), spelling.nearest);
    return error_set(err, "unknown or unimplemented pass '%.*s'; %s", BYTES_ARG(name), advice_for(name));
}

static bool open_adaptor(Bytes *item)
{
    return bytes_consume(item, BYTES("module(")) || bytes_consume(item, BYTES("cgscc(")) ||
           bytes_consume(item, BYTES("function("));
}

bool pipeline_parse(const char *text, const Family *families, size_t family_count, Arena *arena, Pipeline *pipeline,
                    Error *err)
{
    size_t depth = 0;
    bool in_walk = false;
    for (Bytes rest = bytes_of(text); rest.size;) {
        Bytes name = bytes_trim(bytes_split(&rest, ','));
        /* A pipeline that starts with a pass over SCCs stands in a cgscc(...) of its own. */
        bool opens_walk = !pipeline->count;
        for (Bytes before = name; open_adaptor(&name); before = name, depth++) {
            opens_walk = bytes_starts_with(before, BYTES("cgscc("));
            in_walk = false;
        }
        size_t own_depth = depth;
        for (; depth && bytes_ends_with(name, BYTES(")")); depth--)
            name.size--;
        PipelineStep step;
        if (!find_pass(name, families, family_count, arena, &step))
            return fail_unknown(name, families, family_count, err);
        if (in_walk)
            pipeline->items[pipeline->count - 1].walk_continues = step.entry->walks_sccs;
        in_walk = (in_walk || opens_walk) && step.entry->walks_sccs && depth == own_depth;
        ARRAY_PUSH(arena, pipeline, step);
    }
    return depth == 0 || error_set(err, "-passes: a '(' is never closed in '%s'", text);
}
