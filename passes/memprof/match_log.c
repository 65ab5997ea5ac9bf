#include "passes/memprof/match_log.h"

#include "passes/memprof/hints.h"
#include "support/sort.h"

#include <inttypes.h>

static U64Array copy_stack(MatchLog *log, U64Array stack)
{
    return (U64Array){ARENA_COPY(&log->arena, uint64_t, stack.items, stack.count), stack.count};
}

void match_log_context(MatchLog *log, LoggedContext context)
{
    context.stack = copy_stack(log, context.stack);
    ARRAY_PUSH(&log->arena, &log->contexts, context);
}

void match_log_call_site(MatchLog *log, U64Array stack)
{
    ARRAY_PUSH(&log->arena, &log->call_sites, copy_stack(log, stack));
}

#define LOWER_ID(a, b) ((a)->id < (b)->id)
#define FEWER_FRAMES(a, b) ((a)->matched_frames < (b)->matched_frames)
DEFINE_STABLE_SORT(sort_by_id, LoggedContext, LOWER_ID)
DEFINE_STABLE_SORT(sort_by_frames, LoggedContext, FEWER_FRAMES)
DEFINE_STABLE_SORT(sort_stacks, U64Array, hint_stack_precedes)

static void print_stack(const U64Array *stack, Buffer *out)
{
    ARRAY_EACH (id, stack)
        buffer_printf(out, " %" PRIu64, *id);
}

/* `matches` are those of one context. */
static void print_context(LoggedContext *matches, size_t count, bool with_stack, const Release *release, Buffer *out)
{
    LoggedContext first = matches[0];
    if (release->memory_log_has_frames)
        sort_by_frames(matches, count);
    for (size_t i = 0; i < count; i++) {
        if (i + 1 < count &&
            (!release->memory_log_has_frames || matches[i].matched_frames == matches[i + 1].matched_frames))
            continue;
        LoggedContext shown = release->memory_log_keeps_first ? first : matches[i];
        buffer_printf(out, "MemProf %s context with id %" PRIu64 " has total profiled size %" PRIu64 " is matched",
                      heat_name(shown.heat), shown.id, shown.bytes);
        if (release->memory_log_has_frames)
            buffer_printf(out, " with %zu frames", matches[i].matched_frames);
        if (with_stack) {
            BUFFER_LITERAL(out, " and call stack");
            print_stack(&shown.stack, out);
        }
        buffer_char(out, '\n');
    }
}

void match_log_print(MatchLog *log, bool with_stacks, const Release *release, const Diagnostics *diagnostics)
{
    Buffer text = {0};
    LoggedContext *contexts = log->contexts.items;
    sort_by_id(contexts, log->contexts.count);
    for (size_t first = 0, end = 0; first < log->contexts.count; first = end) {
        while (end < log->contexts.count && contexts[end].id == contexts[first].id)
            end++;
        print_context(contexts + first, end - first, with_stacks, release, &text);
    }
    sort_stacks(log->call_sites.items, log->call_sites.count);
    ARRAY_EACH (stack, &log->call_sites) {
        if (!release->memory_log_has_frames ||
            (stack > log->call_sites.items && !hint_stack_precedes(stack - 1, stack)))
            continue;
        BUFFER_LITERAL(&text, "MemProf callsite match for inline call stack");
        print_stack(stack, &text);
        buffer_char(&text, '\n');
    }
    if (text.size)
        diagnostics_emit(diagnostics, SEVERITY_DUMP, buffer_view(&text));
    buffer_free(&text);
    arena_free(&log->arena);
}
