#include "tools/opt/pipeline.h"

static bool find_pass(Bytes name, const Family *families, size_t family_count, PipelineStep *step)
{
    for (size_t i = 0; i < family_count; i++) {
        for (const PassEntry *entry = families[i].family->passes; entry->name; entry++) {
            *step = (PipelineStep){entry, families[i].state};
            if (bytes_equal(name, bytes_of(entry->name)))
                return true;
        }
    }
    return false;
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
    for (Bytes rest = bytes_of(text); rest.size;) {
        Bytes name = bytes_trim(bytes_split(&rest, ','));
        while (open_adaptor(&name))
            depth++;
        for (; depth && bytes_ends_with(name, BYTES(")")); depth--)
            name.size--;
        PipelineStep step;
        if (!find_pass(name, families, family_count, &step))
            return error_set(err, "unknown or unimplemented pass '%.*s'; --help lists the passes", BYTES_ARG(name));
        ARRAY_PUSH(arena, pipeline, step);
    }
    return depth == 0 || error_set(err, "-passes: a '(' is never closed in '%s'", text);
}
