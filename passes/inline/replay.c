#include "passes/inline/replay.h"

#include "support/lines.h"
#include "support/memory.h"

struct Replay {
    ReplayOptions options;
    Arena arena;
    BytesMap sites; /* from the callee and the call site, joined, to whether it was inlined */
    BytesMap callers;
};

typedef struct {
    Bytes callee, caller, site;
    bool inlined;
} ReplayLine;

/* Splits `text` around `separator`, found at `at`. False if it was not found. */
static bool cut(Bytes text, Bytes separator, size_t at, Bytes *before, Bytes *after)
{
    if (at == BYTES_NOT_FOUND)
        return false;
    *before = bytes_first(text, at);
    *after = bytes_after(text, at + separator.size);
    return true;
}

static bool cut_first(Bytes text, Bytes separator, Bytes *before, Bytes *after)
{
    return cut(text, separator, bytes_find(text, separator), before, after);
}

static bool cut_last(Bytes text, Bytes separator, Bytes *before, Bytes *after)
{
    return cut(text, separator, bytes_find_last(text, separator), before, after);
}

/* What the line lacks, or NULL. */
static const char *parse_line(Bytes text, ReplayLine *line)
{
    Bytes decision, site, left, right, unused;
    if (!cut_first(text, BYTES(" at callsite "), &decision, &site))
        return "\" at callsite \"";
    line->inlined = !cut_first(decision, BYTES("' will not be inlined into '"), &left, &right);
    if (line->inlined && !cut_first(decision, BYTES("' inlined into '"), &left, &right))
        return "\"' inlined into '\" or \"' will not be inlined into '\"";
    if (!cut_last(left, BYTES(": '"), &unused, &line->callee) || !line->callee.size)
        return "the callee, in quotes after a colon";
    if (!cut_last(right, BYTES("'"), &line->caller, &unused) || !line->caller.size)
        return "the caller, in quotes";
    line->site = bytes_split(&site, ';');
    return line->site.size ? NULL : "the call site";
}

static void add_line(Replay *replay, const ReplayLine *line, Buffer *key)
{
    Arena *arena = &replay->arena;
    key->size = 0;
    buffer_bytes(key, line->callee);
    buffer_bytes(key, line->site);
    bytes_map_put(arena, &replay->sites, arena_bytes(arena, buffer_view(key)), NULL)->number = line->inlined;
    if (!bytes_map_find(&replay->callers, line->caller))
        bytes_map_put(arena, &replay->callers, arena_bytes(arena, line->caller), NULL);
}

static bool add_lines(Replay *replay, Bytes text, Buffer *key, Error *err)
{
    const char *path = input_display_name(replay->options.path);
    LineReader reader;
    if (!lines_open(&reader, text, err))
        return error_prefix(err, "%s", path);
    for (Bytes spelled; lines_next(&reader, &spelled);) {
        if (!spelled.size)
            continue;
        ReplayLine line;
        const char *missing = parse_line(spelled, &line);
        if (missing)
            return error_set(err, "%s:%zu: invalid remark format: expected %s", path, reader.number, missing);
        add_line(replay, &line, key);
    }
    return true;
}

Replay *replay_parse(const ReplayOptions *options, Bytes text, Error *err)
{
    Replay *replay = checked_calloc(1, sizeof *replay);
    replay->options = *options;
    Buffer key = {0};
    bool parsed = add_lines(replay, text, &key, err);
    buffer_free(&key);
    if (parsed)
        return replay;
    replay_close(replay);
    return NULL;
}

bool replay_open(const ReplayOptions *options, Replay **out, Error *err)
{
    *out = NULL;
    if (!options->path || !*options->path)
        return true;
    Input input;
    if (!input_open(&input, options->path, err))
        return false;
    *out = replay_parse(options, input.contents, err);
    input_close(&input);
    return *out != NULL;
}

void replay_close(Replay *replay)
{
    if (replay)
        arena_free(&replay->arena);
    free(replay);
}

ReplayAdvice replay_advise(const Replay *replay, const IrFunction *caller, Bytes callee, const MdNode *location)
{
    if (!replay ||
        (replay->options.scope == REPLAY_SCOPE_FUNCTION && !bytes_map_find(&replay->callers, caller->global.name)))
        return REPLAY_NO_ADVICE;
    Buffer key = {0};
    buffer_bytes(&key, callee);
    call_site_text(location, replay->options.format, &key);
    const MapValue *inlined = bytes_map_find(&replay->sites, buffer_view(&key));
    buffer_free(&key);
    if (inlined)
        return inlined->number ? REPLAY_INLINED : REPLAY_NOT_INLINED;
    static const ReplayAdvice fallbacks[] = {REPLAY_NO_ADVICE, REPLAY_ALWAYS, REPLAY_NEVER};
    return fallbacks[replay->options.fallback];
}
