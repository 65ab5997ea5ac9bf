/* Each trace gives a group of its first function, and of its first 2, 4, 8 and so on. Functions that share many such
 * groups are needed at about the same time. */
#include "pgo/instr/order.h"

#include "pgo/instr/partition.h"
#include "pgo/names.h"
#include "support/sort.h"

enum { FUNCTIONS_PER_PAGE = 32 };

typedef struct {
    uint64_t name_hash;
    size_t earliest; /* position in any trace */
    const Trace *last_trace;
    uint32_t *groups;
    uint32_t group_count;
} Function;

/* The first call of a function in a trace puts it into a group, and into the larger ones of that trace. */
typedef struct {
    uint32_t function;
    uint32_t first_group;
} FirstCall;

typedef struct {
    uint32_t size;
    bool ends_trace;
    uint32_t first_telling, telling_end; /* among this one and the larger ones of its trace */
} Group;

typedef struct {
    ARRAY(Function) functions;
    IntMap numbers;
    FirstCall *calls;
    size_t call_count;
    ARRAY(Group) groups;
    Arena arena;
} Ordering;

#define CALLED_EARLIER(a, b) \
    ((a)->earliest != (b)->earliest ? (a)->earliest < (b)->earliest : (a)->name_hash < (b)->name_hash)
DEFINE_STABLE_SORT(sort_by_first_call, Function, CALLED_EARLIER)

/* The first group of a trace that holds this position. */
static uint32_t group_at(size_t position)
{
    return position ? 64 - (uint32_t)__builtin_clzll(position) : 0;
}

static Function *function_named(Ordering *ordering, uint64_t name_hash)
{
    bool is_new;
    MapValue *number = int_map_put(&ordering->arena, &ordering->numbers, name_hash, &is_new);
    if (is_new) {
        number->number = ordering->functions.count;
        ARRAY_PUSH(&ordering->arena, &ordering->functions, (Function){name_hash, SIZE_MAX});
    }
    return &ordering->functions.items[number->number];
}

static void add_trace(Ordering *ordering, const Trace *trace)
{
    uint32_t first_group = (uint32_t)ordering->groups.count, size = 0;
    for (size_t position = 0; position < trace->length; position++) {
        Function *function = function_named(ordering, trace->functions[position]);
        uint32_t group = first_group + group_at(position);
        if (function->last_trace != trace) {
            function->last_trace = trace;
            function->earliest = MIN(function->earliest, position);
            ordering->calls[ordering->call_count++] =
                (FirstCall){(uint32_t)(function - ordering->functions.items), group};
            size++;
        }
        if (group == ordering->groups.count)
            ARRAY_PUSH(&ordering->arena, &ordering->groups, (Group){0});
        ordering->groups.items[group] = (Group){size, position + 1 == trace->length};
    }
}

/* Groups of one function, or of more than half of them, say little. The rest of a trace's are a range. */
static void find_telling_groups(Ordering *ordering)
{
    for (uint32_t i = (uint32_t)ordering->groups.count; i-- > 0;) {
        Group *group = &ordering->groups.items[i];
        bool goes_on = !group->ends_trace && group[1].telling_end;
        bool tells = group->size > 1 && 2 * (size_t)group->size <= ordering->functions.count;
        group->first_telling = tells ? i : goes_on ? group[1].first_telling : 0;
        group->telling_end = goes_on ? group[1].telling_end : tells ? i + 1 : 0;
    }
}

static void list_groups_of_functions(Ordering *ordering)
{
    const FirstCall *end = ordering->calls + ordering->call_count;
    for (const FirstCall *call = ordering->calls; call < end; call++) {
        const Group *group = &ordering->groups.items[call->first_group];
        ordering->functions.items[call->function].group_count += group->telling_end - group->first_telling;
    }
    ARRAY_EACH (function, &ordering->functions) {
        function->groups = ARENA_ARRAY(&ordering->arena, uint32_t, function->group_count);
        function->group_count = 0;
    }
    for (const FirstCall *call = ordering->calls; call < end; call++) {
        const Group *group = &ordering->groups.items[call->first_group];
        Function *function = &ordering->functions.items[call->function];
        for (uint32_t number = group->first_telling; number < group->telling_end; number++)
            function->groups[function->group_count++] = number;
    }
}

/* In the order of their first calls. */
static PartitionItem *make_items(Ordering *ordering, const Trace *traces, size_t trace_count)
{
    size_t length = 0;
    for (size_t i = 0; i < trace_count; i++)
        length += traces[i].length;
    ordering->calls = ARENA_ARRAY(&ordering->arena, FirstCall, length);
    for (size_t i = 0; i < trace_count; i++)
        add_trace(ordering, &traces[i]);
    find_telling_groups(ordering);
    list_groups_of_functions(ordering);
    sort_by_first_call(ordering->functions.items, ordering->functions.count);
    PartitionItem *items = ARENA_ARRAY(&ordering->arena, PartitionItem, ordering->functions.count), *item = items;
    ARRAY_EACH (function, &ordering->functions)
        *item++ = (PartitionItem){function->name_hash, function->groups, function->group_count};
    return items;
}

/* The number of pages touched so far, summed over every step of every trace. */
static uint64_t page_fault_area(Ordering *ordering, const PartitionItem *items, const Trace *traces, size_t count)
{
    size_t function_count = ordering->functions.count;
    for (size_t i = 0; i < function_count; i++)
        int_map_find(&ordering->numbers, items[i].id)->number = i;
    const Trace **last_toucher = ARENA_ZEROED(&ordering->arena, const Trace *, function_count / FUNCTIONS_PER_PAGE + 1);
    uint64_t area = 0;
    for (const Trace *trace = traces; trace < traces + count; trace++) {
        for (size_t i = 0, touched = 0; i < trace->length; i++) {
            const MapValue *place = int_map_find(&ordering->numbers, trace->functions[i]);
            if (!place)
                continue;
            size_t page = place->number / FUNCTIONS_PER_PAGE;
            touched += last_toucher[page] != trace;
            last_toucher[page] = trace;
            area += touched;
        }
    }
    return area;
}

static void print_function(Bytes name, Buffer *out)
{
    Bytes symbol = name, file = bytes_split(&symbol, NAME_SEPARATOR);
    if (symbol.size && file.size)
        buffer_printf(out, "# %.*s\n", BYTES_ARG(file));
    buffer_bytes(out, symbol.size ? symbol : name);
    buffer_char(out, '\n');
}

bool instr_order(const InstrProfile *profile, uint32_t test_trace_count, uint32_t threads, Buffer *out, Error *err)
{
    if (test_trace_count && test_trace_count >= profile->traces.count)
        return error_set(
            err, "--num-test-traces must be smaller than the total number of traces: expected: < %zu, actual: %u",
            profile->traces.count, test_trace_count);
    Ordering ordering = {0};
    size_t trace_count = profile->traces.count - test_trace_count;
    PartitionItem *items = make_items(&ordering, profile->traces.items, trace_count);
    size_t count = ordering.functions.count;
    partition_items(items, count, (uint32_t)ordering.groups.count, threads);

    buffer_printf(out, "# Ordered %zu functions\n", count);
    if (test_trace_count)
        buffer_printf(out, "# Total area under the page fault curve: %e\n",
                      (float)page_fault_area(&ordering, items, profile->traces.items + trace_count, test_trace_count));
    BUFFER_LITERAL(out, "# Warning: Mach-O may prefix symbols with \"_\" depending on the linkage and this output does "
                        "not take that into account. Some post-processing may be required before passing to the "
                        "linker via -order_file.\n");
    SymbolTable symbols = instr_profile_symbols(profile, &ordering.arena);
    for (size_t i = 0; i < count; i++)
        print_function(symbol_table_find(&symbols, items[i].id), out);
    arena_free(&ordering.arena);
    return true;
}
