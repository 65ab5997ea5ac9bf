#include "passes/remarks.h"

#include "ir/debug.h"
#include "passes/inline/decision.h"
#include "passes/remarks_yaml.h"
#include "support/memory.h"
#include "support/pattern.h"

#include <inttypes.h>

enum { TO_DIAGNOSTICS = 1, TO_FILE = 2, TO_LISTENER = 4 };

/* Where remarks end up. Forks share it, and only read it. */
typedef struct {
    Pattern shown[REMARK_KIND_COUNT], written;
    const Diagnostics *diagnostics;
    RemarkListener listener;
    Output *file;
    bool with_hotness, threshold_is_auto;
    uint64_t threshold;
    Buffer text;
} Sink;

struct Remarks {
    Sink *sink;
    bool is_fork;
    Arena arena; /* the current remark, or all of a fork's */
    ARRAY(Remark *) held;
};

static bool is_given(const char *text)
{
    return text && *text;
}

static bool compile_flag(Pattern *pattern, const char *text, const char *flag, Error *err)
{
    return pattern_compile(pattern, text, err) || error_prefix(err, "-%s", flag);
}

static bool parse_threshold(Sink *sink, const char *text, Error *err)
{
    if (!text)
        return true;
    Bytes digits = bytes_of(text);
    bool negative = bytes_consume(&digits, BYTES("-"));
    sink->threshold_is_auto = strcmp(text, "auto") == 0;
    if (sink->threshold_is_auto)
        sink->threshold = UINT64_MAX;
    else if (!bytes_parse_u64(digits, 10, &sink->threshold))
        return error_set(err, "-pass-remarks-hotness-threshold: '%s' is neither a count nor 'auto'", text);
    if (negative)
        sink->threshold = 0;
    return true;
}

static bool sink_open(Sink *sink, const RemarkOptions *options, Error *err)
{
    static const char *const flags[] = {"pass-remarks", "pass-remarks-missed", "pass-remarks-analysis"};
    for (int kind = 0; kind < REMARK_KIND_COUNT; kind++)
        if (!compile_flag(&sink->shown[kind], options->shown[kind], flags[kind], err))
            return false;
    if (!compile_flag(&sink->written, options->filter, "pass-remarks-filter", err) ||
        !parse_threshold(sink, options->hotness_threshold, err))
        return false;
    if (is_given(options->format) && strcmp(options->format, "yaml") != 0)
        return error_set(err, "-pass-remarks-format: '%s' is not implemented; the format is 'yaml'", options->format);
    sink->with_hotness = options->with_hotness || sink->threshold;
    if (!is_given(options->output))
        return true;
    sink->file = output_open(options->output, err);
    return sink->file != NULL;
}

static bool sink_is_idle(const Sink *sink)
{
    return !sink->file && !sink->listener.receive && !sink->shown[REMARK_PASSED].text &&
           !sink->shown[REMARK_MISSED].text && !sink->shown[REMARK_ANALYSIS].text;
}

bool remarks_open(const RemarkOptions *options, const Diagnostics *diagnostics, const RemarkListener *listener,
                  Remarks **out, Error *err)
{
    Remarks *remarks = checked_calloc(1, sizeof *remarks);
    Sink *sink = remarks->sink = checked_calloc(1, sizeof *sink);
    sink->diagnostics = diagnostics;
    if (listener)
        sink->listener = *listener;
    bool opened = sink_open(sink, options, err);
    *out = opened && !sink_is_idle(sink) ? remarks : NULL;
    if (!*out)
        remarks_close(remarks, false, err);
    return opened;
}

bool remarks_close(Remarks *remarks, bool keep, Error *err)
{
    if (!remarks)
        return true;
    Sink *sink = remarks->sink;
    bool closed = true;
    if (keep && sink->file)
        closed = output_commit(sink->file, err);
    else
        output_discard(sink->file);
    for (int kind = 0; kind < REMARK_KIND_COUNT; kind++)
        pattern_free(&sink->shown[kind]);
    pattern_free(&sink->written);
    buffer_free(&sink->text);
    free(sink);
    arena_free(&remarks->arena);
    free(remarks);
    return closed;
}

Output *remarks_take_file(Remarks *remarks)
{
    if (!remarks)
        return NULL;
    Output *file = remarks->sink->file;
    remarks->sink->file = NULL;
    return file;
}

bool remarks_need_hotness(const Remarks *remarks)
{
    return remarks && remarks->sink->with_hotness;
}

void remarks_use_thresholds(Remarks *remarks, const Thresholds *thresholds)
{
    if (remarks && !remarks->is_fork && remarks->sink->threshold_is_auto && thresholds->known)
        remarks->sink->threshold = thresholds->hot;
}

RemarkPass remarks_pass(const Remarks *remarks, const char *name)
{
    RemarkPass pass = {name};
    if (!remarks)
        return pass;
    const Sink *sink = remarks->sink;
    unsigned always = sink->listener.receive ? TO_LISTENER : 0;
    if (sink->file && (!sink->written.text || pattern_matches(&sink->written, bytes_of(name))))
        always |= TO_FILE;
    for (int kind = 0; kind < REMARK_KIND_COUNT; kind++)
        pass.destinations[kind] =
            (uint8_t)(always | (pattern_matches(&sink->shown[kind], bytes_of(name)) ? TO_DIAGNOSTICS : 0));
    return pass;
}

bool remark_is_shown(const RemarkPass *pass, RemarkKind kind)
{
    return pass->destinations[kind] & TO_DIAGNOSTICS;
}

RemarkPlace remark_place(const MdNode *location)
{
    if (md_is(location, DI_SUBPROGRAM))
        return (RemarkPlace){ir_scope_filename(location), (uint32_t)md_as_number(md_get(location, KEY_SCOPE_LINE)), 0,
                             true};
    if (!location)
        return (RemarkPlace){BYTES("<unknown>"), 0, 0, false};
    IrLocation fields = ir_location(location);
    return (RemarkPlace){ir_scope_filename(fields.scope), fields.line, fields.column, true};
}

Bytes remark_function_name(const IrFunction *function)
{
    Bytes name = function->global.name;
    bytes_consume(&name, BYTES("\1"));
    return name;
}

Remark *remark_begin(Remarks *remarks, const RemarkPass *pass, RemarkKind kind, const char *name,
                     const IrFunction *function, const MdNode *location)
{
    if (!remark_is_wanted(pass, kind))
        return NULL;
    if (!remarks->is_fork)
        arena_reset(&remarks->arena);
    Remark *remark = ARENA_ARRAY(&remarks->arena, Remark, 1);
    *remark = (Remark){
        kind, pass->name, name, function, location, .owner = remarks, .destinations = pass->destinations[kind]};
    return remark;
}

static void add_argument(Remark *remark, const char *key, Bytes kept_value, RemarkPlace place)
{
    ARRAY_PUSH(&remark->owner->arena, &remark->arguments, (RemarkArgument){key, kept_value, place});
}

void remark_text(Remark *remark, const char *literal)
{
    add_argument(remark, "String", bytes_of(literal), (RemarkPlace){0});
}

void remark_string(Remark *remark, const char *key, Bytes value)
{
    add_argument(remark, key, arena_bytes(&remark->owner->arena, value), (RemarkPlace){0});
}

void remark_signed(Remark *remark, const char *key, int64_t value)
{
    add_argument(remark, key, arena_printf(&remark->owner->arena, "%" PRId64, value), (RemarkPlace){0});
}

void remark_unsigned(Remark *remark, const char *key, uint64_t value)
{
    add_argument(remark, key, arena_printf(&remark->owner->arena, "%" PRIu64, value), (RemarkPlace){0});
}

void remark_function(Remark *remark, const char *key, const IrFunction *function)
{
    /* A message does not show the place, so the subprogram need not be loaded. */
    bool placed = remark->destinations != TO_DIAGNOSTICS;
    const MdNode *subprogram = placed ? md_attached(function->global.attachments, ATTACH_DBG) : NULL;
    add_argument(remark, key, remark_function_name(function), remark_place(subprogram));
}

void remark_instruction(Remark *remark, const char *key, const IrInst *inst)
{
    add_argument(remark, key, bytes_of(ir_opcode_name(ir_opcode(inst))), remark_place(inst->location));
}

void remark_location(Remark *remark, const char *key, const MdNode *location)
{
    RemarkPlace place = remark_place(location);
    Bytes text =
        place.known ? arena_printf(&remark->owner->arena, "%.*s:%u:%u", BYTES_ARG(place.file), place.line, place.column)
                    : BYTES("<UNKNOWN LOCATION>");
    add_argument(remark, key, text, place);
}

void remark_set_hotness(Remark *remark, uint64_t count)
{
    remark->has_hotness = remarks_need_hotness(remark->owner);
    remark->hotness = remark->has_hotness ? count : 0;
}

void remark_set_decision(Remark *remark, const InlineDecision *decision)
{
    if (remark->destinations & TO_LISTENER)
        remark->decision = ARENA_COPY(&remark->owner->arena, InlineDecision, decision, 1);
}

static void remark_message(const Remark *remark, Buffer *out)
{
    for (size_t i = 0; i < remark->arguments.count; i++)
        buffer_bytes(out, remark->arguments.items[i].value);
}

static void show(Sink *sink, const Remark *remark)
{
    RemarkPlace place = remark_place(remark->location);
    sink->text.size = 0;
    buffer_printf(&sink->text, "%.*s:%u:%u: ", BYTES_ARG(place.file), place.line, place.column);
    remark_message(remark, &sink->text);
    if (remark->has_hotness)
        buffer_printf(&sink->text, " (hotness: %" PRIu64 ")", remark->hotness);
    diagnostics_emit(sink->diagnostics, SEVERITY_REMARK, buffer_view(&sink->text));
}

static void deliver(Sink *sink, const Remark *remark)
{
    if (remark->destinations & TO_LISTENER)
        sink->listener.receive(sink->listener.context, remark);
    if (remark->hotness < sink->threshold)
        return;
    if ((remark->destinations & TO_FILE) && sink->file) {
        sink->text.size = 0;
        remark_write_yaml(remark, &sink->text);
        output_write(sink->file, buffer_view(&sink->text));
    }
    if ((remark->destinations & TO_DIAGNOSTICS) && (!remark->is_verbose || remark->has_hotness))
        show(sink, remark);
}

void remark_emit(Remark *remark)
{
    Remarks *owner = remark->owner;
    if (owner->is_fork)
        ARRAY_PUSH(&owner->arena, &owner->held, remark);
    else
        deliver(owner->sink, remark);
}

Remarks *remarks_fork(const Remarks *parent)
{
    if (!parent)
        return NULL;
    Remarks *fork = checked_calloc(1, sizeof *fork);
    fork->sink = parent->sink;
    fork->is_fork = true;
    return fork;
}

static Remark *copy_into(Remarks *fork, const Remark *remark)
{
    Remark *copy = ARENA_COPY(&fork->arena, Remark, remark, 1);
    copy->owner = fork;
    copy->arguments.items = ARENA_COPY(&fork->arena, RemarkArgument, remark->arguments.items, remark->arguments.count);
    copy->arguments.capacity = copy->arguments.count;
    ARRAY_EACH (argument, &copy->arguments)
        argument->value = arena_bytes(&fork->arena, argument->value);
    if (remark->decision)
        remark_set_decision(copy, remark->decision);
    return copy;
}

void remarks_join(Remarks *parent, Remarks *fork)
{
    if (!fork)
        return;
    ARRAY_EACH (held, &fork->held) {
        if (parent && parent->is_fork)
            remark_emit(copy_into(parent, *held));
        else if (parent)
            deliver(parent->sink, *held);
    }
    arena_free(&fork->arena);
    free(fork);
}
