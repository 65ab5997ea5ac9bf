/* The contexts are sorted by their stacks, so that those with a common start form a range. The ranges are the nodes of
 * a tree of callers, which is never built. */
#include "passes/memprof/hints.h"

#include "ir/edit.h"
#include "support/sort.h"

#include <inttypes.h>

enum { RULE_OFF = 100 };

typedef struct {
    const HintContext *first, *end;
} Range;

/* What becomes an operand of `!memprof`: the first `length` frames, which the range has in common. */
typedef struct {
    Range range;
    size_t length;
    Heat heat;
} Cut;

typedef struct {
    const HintSite *site;
    const Release *release;
    ARRAY(Cut) cuts;
} Hinter;

const char *heat_name(Heat heat)
{
    return heat == HEAT_COLD ? "cold" : heat == HEAT_HOT ? "hot" : "notcold";
}

static bool keeps_all_sizes(const HintOptions *options)
{
    return options->reports_sizes || options->cloning_cold_share < RULE_OFF;
}

bool hints_need_sizes(const HintOptions *options)
{
    return keeps_all_sizes(options) || options->large_cold_share < RULE_OFF || options->call_site_cold_share < RULE_OFF;
}

static IrFunction *caller_of(const HintSite *site)
{
    return site->call->block->function;
}

#define EACH_CONTEXT(context, range) for (const HintContext *context = (range).first; context < (range).end; context++)

static unsigned heats_in(Range range)
{
    unsigned heats = 0;
    EACH_CONTEXT (context, range)
        heats |= context->heat;
    return heats;
}

static bool is_single(unsigned heats)
{
    return __builtin_popcount(heats) == 1;
}

static size_t common_length(const U64Array *a, const U64Array *b, size_t known)
{
    while (known < MIN(a->count, b->count) && a->items[known] == b->items[known])
        known++;
    return known;
}

bool hint_stack_precedes(const U64Array *a, const U64Array *b)
{
    size_t common = common_length(a, b, 0);
    return common < b->count && (common == a->count || a->items[common] < b->items[common]);
}

#define EARLIER_STACK(a, b) hint_stack_precedes(&(a)->stack, &(b)->stack)
DEFINE_STABLE_SORT(sort_contexts, HintContext, EARLIER_STACK)

static Range sorted_range(HintContexts *contexts)
{
    sort_contexts(contexts->items, contexts->count);
    return (Range){contexts->items, contexts->items + contexts->count};
}

Remark *hint_begin_remark(const HintSite *site, const RemarkPass *pass, const char *name, const char *key)
{
    Remark *remark = remark_begin(site->remarks, pass, REMARK_PASSED, name, caller_of(site), site->call->location);
    if (!remark)
        return NULL;
    if (site->has_count)
        remark_set_hotness(remark, site->count);
    remark_instruction(remark, key, site->call);
    remark_text(remark, " in function ");
    remark_function(remark, "Caller", caller_of(site));
    return remark;
}

static void set_attribute(const HintSite *site, const char *value)
{
    AttrList *attrs = &site->call->call->attrs;
    attrs->function =
        attr_add_string(caller_of(site)->global.module, attrs->function, BYTES("memprof"), bytes_of(value));
    ir_touch(site->call);
}

/* `reason` is a word of the size report. */
static void mark(const HintSite *site, Range range, Heat heat, const char *reason)
{
    const Release *release = &caller_of(site)->global.module->release;
    set_attribute(site, heat_name(heat));
    bool reports_sizes = site->options->reports_sizes && release->memory_sizes_by_context;
    for (const HintContext *context = range.first; reports_sizes && context < range.end; context++)
        ARRAY_EACH (size, &context->sizes)
            diagnostics_printf(site->diagnostics, SEVERITY_DUMP,
                               "MemProf hinting: Total size for full allocation context hash %" PRIu64
                               " and %s alloc type %s: %" PRIu64 "\n",
                               size->id, reason, heat_name(heat), size->bytes);
    RemarkPass pass = remarks_pass(release->memory_attribute_remarks ? site->remarks : NULL, "memory-profile-info");
    Remark *remark = hint_begin_remark(site, &pass, "MemprofAttribute", "AllocationCall");
    if (remark) {
        remark_text(remark, " marked with memprof allocation attribute ");
        remark_string(remark, "Attribute", bytes_of(heat_name(heat)));
        remark_emit(remark);
    }
}

void hint_mostly_cold(const HintSite *site, HintContexts *contexts)
{
    mark(site, sorted_range(contexts), HEAT_COLD, "dominant");
}

typedef struct {
    uint64_t all, cold;
} Volume;

static void add_cut(Hinter *h, Cut cut, Volume *volume)
{
    ARRAY_PUSH(h->site->scratch, &h->cuts, cut);
    EACH_CONTEXT (context, cut.range) {
        ARRAY_EACH (size, &context->sizes) {
            volume->all += size->bytes;
            volume->cold += cut.heat == HEAT_COLD ? size->bytes : 0;
        }
    }
}

static void report_dropped(const HintSite *site, const Cut *cut, const char *how, const char *why)
{
    for (const HintContext *context = cut->range.first; site->options->reports_sizes && context < cut->range.end;
         context++)
        ARRAY_EACH (size, &context->sizes)
            diagnostics_printf(site->diagnostics, SEVERITY_DUMP,
                               "MemProf hinting: Total size for %s non-cold full allocation context hash %" PRIu64
                               "%s: %" PRIu64 "\n",
                               how, size->id, why, size->bytes);
}

/* Only cold contexts get cloned. Of the others, one is needed to show how deep the cloning must go: a longer one if
 * there is any, or else the first of those that end at this caller, which have `length` frames. */
static void drop_needless(Hinter *h, size_t first, size_t length, Volume volume)
{
    const HintSite *site = h->site;
    uint32_t share = site->options->call_site_cold_share;
    bool is_mostly_cold =
        !site->is_hinted_again && share < RULE_OFF && volume.cold && volume.cold * 100 >= share * volume.all;
    if (!is_mostly_cold && (site->options->keeps_all_not_cold || !h->release->memory_contexts_pruned))
        return;
    const char *why = is_mostly_cold ? arena_printf(site->scratch, " for %5.2f%% cold bytes",
                                                    (float)((double)volume.cold * 100 / (double)volume.all))
                                           .data
                                     : "";
    bool has_one = false;
    for (size_t i = first; i < h->cuts.count; i++)
        has_one |= h->cuts.items[i].heat != HEAT_COLD && h->cuts.items[i].length > length;
    size_t kept = first;
    for (const Cut *cut = h->cuts.items + first; cut < h->cuts.items + h->cuts.count; cut++) {
        if (cut->heat == HEAT_COLD || (!is_mostly_cold && (cut->length > length || !has_one)))
            h->cuts.items[kept++] = *cut;
        else
            report_dropped(site, cut, is_mostly_cold ? "discarded" : "pruned", why);
        has_one |= cut->heat != HEAT_COLD;
    }
    h->cuts.count = kept;
}

/* For the contexts that share `length` frames. Where no caller tells them apart, they count as not cold if they have to
 * be told from a sibling; otherwise nothing is added and the result is false. */
static bool cut_contexts(Hinter *h, Range range, size_t length, bool has_sibling, Volume *volume)
{
    unsigned heats = heats_in(range);
    if (is_single(heats)) {
        add_cut(h, (Cut){range, length, (Heat)heats}, volume);
        return true;
    }
    size_t depth = common_length(&range.first->stack, &range.end[-1].stack, length), first_cut = h->cuts.count;
    Range callers = range;
    while (callers.first < callers.end && callers.first->stack.count == depth)
        callers.first++;
    bool is_cut = callers.first < callers.end;
    if (is_cut) {
        bool has_several = callers.first->stack.items[depth] != callers.end[-1].stack.items[depth];
        Volume below = {0};
        for (Range caller = {callers.first, callers.first}; caller.first < callers.end; caller.first = caller.end) {
            while (caller.end < callers.end && caller.end->stack.items[depth] == caller.first->stack.items[depth])
                caller.end++;
            is_cut &= cut_contexts(h, caller, depth + 1, has_several, &below);
        }
        if (is_cut)
            drop_needless(h, first_cut, depth + 1, below);
        volume->all += below.all;
        volume->cold += below.cold;
    }
    if (!is_cut && has_sibling)
        add_cut(h, (Cut){range, length, HEAT_NOT_COLD}, volume);
    return is_cut || has_sibling;
}

MdNode *hint_stack_node(IrModule *module, const uint64_t *ids, size_t count, Arena *scratch)
{
    MdField *fields = ARENA_ARRAY(scratch, MdField, count);
    for (size_t i = 0; i < count; i++)
        fields[i] = md_int_field(module, 64, ids[i]);
    return md_tuple(module, fields, (uint32_t)count);
}

static bool keeps_size(const HintSite *site, const Cut *cut, const ContextSize *size)
{
    uint32_t share = site->options->large_cold_share;
    bool is_large = site->is_hinted_again ||
                    (site->largest_cold && share < RULE_OFF && size->bytes * 100 >= site->largest_cold * share);
    return keeps_all_sizes(site->options) || (cut->heat == HEAT_COLD && is_large);
}

static MdNode *cut_node(const HintSite *site, const Cut *cut)
{
    IrModule *module = caller_of(site)->global.module;
    ARRAY(MdField) fields = {0};
    ARRAY_PUSH(site->scratch, &fields,
               md_node_field(hint_stack_node(module, cut->range.first->stack.items, cut->length, site->scratch)));
    ARRAY_PUSH(site->scratch, &fields, md_string_field(bytes_of(heat_name(cut->heat))));
    EACH_CONTEXT (context, cut->range) {
        ARRAY_EACH (size, &context->sizes) {
            const uint64_t pair[] = {size->id, size->bytes};
            if (keeps_size(site, cut, size))
                ARRAY_PUSH(site->scratch, &fields, md_node_field(hint_stack_node(module, pair, 2, site->scratch)));
        }
    }
    return md_tuple(module, fields.items, (uint32_t)fields.count);
}

bool hint_allocation(const HintSite *site, HintContexts *contexts)
{
    IrModule *module = caller_of(site)->global.module;
    Range range = sorted_range(contexts);
    /* Nothing is cloned for hot contexts, so they are only of use if there are no others. */
    if (!is_single(heats_in(range)) && !module->release.memory_always_finds_hot)
        ARRAY_EACH (context, contexts)
            context->heat = context->heat == HEAT_HOT ? HEAT_NOT_COLD : context->heat;
    if (is_single(heats_in(range))) {
        mark(site, range, range.first->heat, "single");
        return false;
    }
    Hinter hinter = {site, &module->release};
    if (!cut_contexts(&hinter, range, 1, false, &(Volume){0})) {
        mark(site, range, HEAT_NOT_COLD, "indistinguishable");
        return false;
    }
    MdField *fields = ARENA_ARRAY(site->scratch, MdField, hinter.cuts.count);
    for (size_t i = 0; i < hinter.cuts.count; i++)
        fields[i] = md_node_field(cut_node(site, &hinter.cuts.items[i]));
    ir_attach(caller_of(site), site->call, ATTACH_MEMPROF, md_tuple(module, fields, (uint32_t)hinter.cuts.count));
    if (site->options->marks_ambiguous && module->release.memory_ambiguous_attribute &&
        !attr_find_string(site->call->call->attrs.function, BYTES("memprof")))
        set_attribute(site, "ambiguous");
    return true;
}

HintContext hint_context_read(const MdNode *node, Arena *arena)
{
    Bytes name = md_as_text(md_at(node, 1));
    HintContext context = {.heat = bytes_equal(name, BYTES("cold"))  ? HEAT_COLD
                                   : bytes_equal(name, BYTES("hot")) ? HEAT_HOT
                                                                     : HEAT_NOT_COLD};
    const MdNode *stack = md_as_node(md_at(node, 0));
    for (uint32_t i = 0; i < md_count(stack); i++)
        ARRAY_PUSH(arena, &context.stack, md_as_number(md_at(stack, i)));
    for (uint32_t i = 2; i < md_count(node); i++) {
        const MdNode *pair = md_as_node(md_at(node, i));
        if (pair)
            ARRAY_PUSH(arena, &context.sizes,
                       (ContextSize){md_as_number(md_at(pair, 0)), md_as_number(md_at(pair, 1))});
    }
    return context;
}
