#include "carry/code.h"

#include "carry/describe.h"
#include "carry/idle.h"
#include "ir/read.h"
#include "passes/instr/verdict.h"
#include "passes/sweep.h"
#include "support/memory.h"
#include "support/module_files.h"
#include "support/parallel.h"
#include "support/sort.h"
#include "support/tasks.h"

typedef struct {
    uint64_t place; /* the module in the upper half, the function's index in the lower */
    uint64_t key;   /* of the name and hash */
    Bytes name, encoded;
    uint64_t hash;
    uint32_t counter_count;
    const Odds *odds;
    uint32_t odds_count;
    CounterMap other_counters;
    bool is_from_header;
} Described;

typedef struct {
    const CodeSource *source;
    Code *code;
    StringArray files;
    uint32_t threads_per_module;
    InstrOptions exemptions;

    pthread_mutex_t lock; /* for the rest, and for the program's arena */
    IntMap first_places;  /* by key */
    ARRAY(Described) described;
} Reading;

typedef struct {
    Reading *reading;
    uint32_t index;
    SymbolKey *keys;
    uint16_t file;
    Buffer *buffers; /* by worker */
    bool *exposed;   /* by id */
} ModuleReading;

/* The earliest module's copy of a function counts, whichever thread gets to it first. */
static bool claim(Reading *reading, const Described *function)
{
    pthread_mutex_lock(&reading->lock);
    bool is_new;
    MapValue *first = int_map_put(NULL, &reading->first_places, function->key, &is_new);
    bool is_first = is_new || function->place < first->number;
    if (is_first)
        first->number = function->place;
    pthread_mutex_unlock(&reading->lock);
    return is_first;
}

static U32Array copy_arcs(const U32Array *arcs, Arena *arena)
{
    return (U32Array){ARENA_COPY(arena, uint32_t, arcs->items, arcs->count), arcs->count, arcs->count};
}

static void keep(Reading *reading, Described function)
{
    Arena *arena = &reading->code->program.arena;
    pthread_mutex_lock(&reading->lock);
    function.name = arena_bytes(arena, function.name);
    function.encoded = arena_bytes(arena, function.encoded);
    function.odds = ARENA_COPY(arena, Odds, function.odds, function.odds_count);
    function.other_counters = (CounterMap){copy_arcs(&function.other_counters.counted, arena),
                                           copy_arcs(&function.other_counters.silent, arena)};
    ARRAY_PUSH(NULL, &reading->described, function);
    pthread_mutex_unlock(&reading->lock);
}

static void describe(const ModuleReading *m, const BodyVisit *visit, InstrFunction *function, Described *out)
{
    const CodeModule *module = &m->reading->code->modules[m->index];
    const InstrPlan *plan = instr_plan(function, module->wanted);
    Shape shape = shape_of_plan(plan, &(Hasher){visit_layout(visit), m->keys}, m->file);
    Buffer *buffer = &m->buffers[visit->worker];
    buffer->size = 0;
    shape_encode(&shape, buffer);
    out->encoded = buffer_view(buffer);
    out->counter_count = plan_total_counters(plan);
    out->odds_count = shape_entry_arc(&shape);
    out->odds = graph_edge_count(&shape.flow)
                    ? odds_of_flow(instr_function_flow(function, module->wanted), visit->arena)
                    : ARENA_ZEROED(visit->arena, Odds, out->odds_count);
    if (module->placements.count > 1 && plan->counter_count > 1)
        out->other_counters = counter_map_of_plan(instr_plan(function, !module->wanted), &shape, visit->arena);
}

/* Opening a function splits the targets of a computed goto, which only loading it again undoes. */
static bool can_be_restored(const IrFunction *function)
{
    if (function->edited)
        IR_EACH_BLOCK (block, function)
            if (ir_opcode(block->last) == OP_INDIRECTBR)
                return false;
    return true;
}

static bool visit_function(void *state, const BodyVisit *visit, Error *err)
{
    (void)err;
    const ModuleReading *m = state;
    IrFunction *ir = visit->function;
    bool was_edited = ir->edited;
    InstrFunction *function = NULL;
    if (!instr_use_passes_over(ir, &m->reading->exemptions) && can_be_restored(ir))
        function = instr_function_open(ir, &m->reading->source->plan, &m->reading->code->modules[m->index].placements,
                                       NULL, visit->arena);
    expose_from_body(ir, function, m->exposed, visit->arena);
    if (function) {
        Described out = {(uint64_t)m->index << 32 | visit->index, hash_mix(hash_bytes(function->name), function->hash),
                         function->name, .hash = function->hash,
                         .is_from_header =
                             ir_linkage_is_discardable(ir->global.linkage) && !ir_linkage_is_local(ir->global.linkage)};
        if (claim(m->reading, &out)) {
            if (function->coverage)
                out.counter_count = (uint32_t)function->coverage->counted.count;
            else
                describe(m, visit, function, &out);
            keep(m->reading, out);
        }
    }
    if (!was_edited)
        ir_body_clear(ir, BODY_UNLOADED);
    return true;
}

static CodeModule module_rules(const CodeSource *source, const IrModule *ir)
{
    Release wanted = source->release ? release_traits(source->release) : ir->release;
    CodeModule module = {wanted, ir->release_origin, {{wanted}, 1}};
    if (source->try_both_placements) {
        module.placements = placements_to_try(ir, source->indexed_version);
        module.wanted = module.placements.count > 1 && !placement_is_same(&module.placements.releases[0], &wanted);
    }
    return module;
}

/* A call of an alias is one of its function. */
static SymbolKey *keys_of_globals(const IrModule *ir, Arena *arena)
{
    SymbolKey *keys = ARENA_ZEROED(arena, SymbolKey, ir->global_limit);
    IR_EACH_GLOBAL (global, ir) {
        const IrGlobal *target = global->value.kind == VALUE_ALIAS ? ir_as_global(global->initializer) : NULL;
        keys[global->value.id] = symbol_key((target ? target : global)->name, arena);
    }
    return keys;
}

static void list_symbols(Reading *reading, const IrModule *ir, size_t index)
{
    for (size_t i = 0; i < ir->functions.count; i++) {
        Bytes name = ir->functions.items[i]->global.name;
        Described function = {(uint64_t)index << 32 | i, hash_bytes(name), name};
        if (ir->functions.items[i]->intrinsic == INTRINSIC_NONE && claim(reading, &function))
            keep(reading, function);
    }
}

static void keep_exposed(const ModuleReading *m, const IrModule *ir, Arena *scratch)
{
    expose_from_globals(ir, m->exposed, scratch);
    pthread_mutex_lock(&m->reading->lock);
    IR_EACH_GLOBAL (global, ir)
        if (m->exposed[global->value.id] && global->value.kind != VALUE_VARIABLE)
            int_set_add(NULL, &m->reading->code->program.exposed, symbol_key_number(m->keys[global->value.id]));
    pthread_mutex_unlock(&m->reading->lock);
}

static bool describe_module(Reading *reading, IrModule *ir, size_t index, Arena *scratch, Error *err)
{
    reading->code->modules[index] = module_rules(reading->source, ir);
    if (reading->source->names_only) {
        list_symbols(reading, ir, index);
        return true;
    }
    uint32_t workers = ir_module_workers(ir);
    ModuleReading m = {reading,
                       (uint32_t)index,
                       keys_of_globals(ir, scratch),
                       (uint16_t)print_of_text(path_tail(ir->source_filename, 1)),
                       ARENA_ZEROED(scratch, Buffer, workers),
                       ARENA_ZEROED(scratch, bool, ir->global_limit)};
    bool ok = sweep_bodies(ir, &(BodySweep){visit_function, &m, IR_DEPTH_FULL, THEN_KEEP}, NULL, err) &&
              ir_module_check_metadata(ir, err);
    for (uint32_t worker = 0; worker < workers; worker++)
        buffer_free(&m.buffers[worker]);
    keep_exposed(&m, ir, scratch);
    return ok;
}

static bool read_module(void *context, size_t index, uint32_t worker, Arena *scratch, Error *err)
{
    (void)worker;
    Reading *reading = context;
    if (reading->source->module)
        return describe_module(reading, reading->source->module, index, scratch, err);
    IrReadOptions options = {0, reading->threads_per_module};
    IrModule *ir = reading->source->texts.count
                       ? ir_read_bytes("<IR>", reading->source->texts.items[index], options, err)
                       : ir_read_file(reading->files.items[index], options, err);
    if (!ir)
        return false;
    bool ok = describe_module(reading, ir, index, scratch, err);
    ir_module_destroy(ir);
    return ok;
}

#define STANDS_EARLIER(a, b) ((a)->place < (b)->place)
DEFINE_STABLE_SORT(sort_by_place, Described, STANDS_EARLIER)

static void list_functions(Reading *reading)
{
    sort_by_place(reading->described.items, reading->described.count);
    ARRAY_RESERVE(NULL, &reading->code->program.functions, reading->described.count);
    ARRAY_EACH (described, &reading->described) {
        if (int_map_find(&reading->first_places, described->key)->number != described->place)
            continue;
        CarryFunction *function =
            program_add(&reading->code->program, described->name, described->hash, described->counter_count);
        function->encoded = described->encoded;
        function->is_from_header = described->is_from_header;
        function->odds = described->odds;
        function->other_counters = described->other_counters;
        function->module = (uint32_t)(described->place >> 32);
    }
}

bool code_read(Code *code, const CodeSource *source, const Diagnostics *diagnostics, Error *err)
{
    *code = (Code){0};
    Reading reading = {source, code, .exemptions = instr_default_options(), .lock = PTHREAD_MUTEX_INITIALIZER};
    if (!source->module && !source->texts.count &&
        !module_files_list(&source->paths, &reading.files, &code->program.arena, err))
        return false;
    code->module_count = source->module ? 1 : source->texts.count + reading.files.count;
    code->modules = ARENA_ZEROED(&code->program.arena, CodeModule, code->module_count);
    uint32_t threads = parallel_workers(source->threads, SIZE_MAX);
    uint32_t workers = parallel_workers(threads, code->module_count);
    reading.threads_per_module = threads / workers;
    bool ok =
        tasks_run_watched(code->module_count, workers, read_module, &reading, diagnostics, "reading modules", err);
    if (ok)
        list_functions(&reading);
    free(reading.described.items);
    free(reading.first_places.entries);
    const CarryFunction *odd = ok ? program_resolve_calls(&code->program, source->threads) : NULL;
    return ok && (!odd || error_set(err, "%.*s: the function is malformed", BYTES_ARG(odd->name)));
}

uint32_t code_oldest_release(const Code *code)
{
    uint32_t oldest = NEWEST_RELEASE;
    for (size_t i = 0; i < code->module_count; i++)
        oldest = MIN(oldest, code->modules[i].release.number);
    return oldest;
}
