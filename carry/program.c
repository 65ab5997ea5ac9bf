#include "carry/program.h"

#include "support/memory.h"
#include "support/parallel.h"

enum { FUNCTIONS_PER_TASK = 256 };

CarryFunction *program_add(Program *program, Bytes name, uint64_t hash, uint32_t counter_count)
{
    ARRAY_PUSH(NULL, &program->functions,
               (CarryFunction){name, name_parts(name), .hash = hash, .counter_count = counter_count,
                               .index = (uint32_t)program->functions.count});
    return &ARRAY_LAST(&program->functions);
}

static void decode_some(void *context, size_t task, uint32_t worker)
{
    const Program *program = context;
    size_t end = MIN((task + 1) * FUNCTIONS_PER_TASK, program->functions.count);
    for (size_t i = task * FUNCTIONS_PER_TASK; i < end; i++) {
        CarryFunction *function = &program->functions.items[i];
        function->key = symbol_key(function->parts.symbol, &program->shape_arenas[worker]);
        if (function->encoded.size)
            function->shape = shape_decode(function->encoded, &program->shape_arenas[worker]);
    }
}

/* `file` is empty for a function that is not local. */
static uint64_t key_in_file(SymbolKey key, Bytes file)
{
    return hash_mix(symbol_key_number(key), file.size ? hash_bytes(file) : 0);
}

static void index_function(Program *program, CarryFunction *function, uint64_t key)
{
    MapValue *slot = int_map_put(NULL, &program->by_key, key, NULL);
    const CarryFunction *rival = slot->pointer;
    if (!rival || function->weight > rival->weight)
        slot->pointer = function;
}

/* A call names a symbol only. That is the local function of the caller's file, else the global one, else any. */
static CarryFunction *find_callee(const Program *program, const CarryFunction *caller, SymbolKey key)
{
    const uint64_t keys[] = {hash_mix(symbol_key_number(key), (uint64_t)caller->shape->file + 1),
                             key_in_file(key, caller->parts.file), key_in_file(key, BYTES("")), symbol_key_number(key)};
    for (size_t i = caller->parts.file.size > 0; i < COUNT_OF(keys); i++) {
        const MapValue *found = int_map_find(&program->by_key, keys[i]);
        if (found)
            return found->pointer;
    }
    return NULL;
}

bool program_has_global(const Program *program, SymbolKey key)
{
    return int_map_find(&program->by_key, key_in_file(key, BYTES(""))) != NULL;
}

static void resolve_calls(Program *program, CarryFunction *function)
{
    const Shape *shape = function->shape;
    function->callees = ARENA_ARRAY(&program->arena, CarryFunction *, shape->callees.count);
    for (size_t i = 0; i < shape->callees.count; i++)
        function->callees[i] = find_callee(program, function, shape->callees.items[i]);
}

const CarryFunction *program_resolve_calls(Program *program, uint32_t threads)
{
    size_t tasks = (program->functions.count + FUNCTIONS_PER_TASK - 1) / FUNCTIONS_PER_TASK;
    program->workers = parallel_workers(threads, tasks / 2);
    program->shape_arenas = ARENA_ZEROED(&program->arena, Arena, program->workers);
    parallel_for(tasks, program->workers, decode_some, program);

    int_map_reserve(NULL, &program->by_key, 2 * program->functions.count);
    ARRAY_EACH (function, &program->functions) {
        if (function->encoded.size && !function->shape)
            return function;
        if (function->shape && function->record && shape_counter_count(function->shape) != function->counter_count)
            return function;
        uint64_t key = key_in_file(function->key, function->parts.file);
        function->is_copy = int_map_find(&program->by_key, key) != NULL;
        index_function(program, function, key);
        if (!function->parts.file.size)
            continue;
        index_function(program, function, symbol_key_number(function->key));
        if (function->shape)
            index_function(program, function,
                           hash_mix(symbol_key_number(function->key), (uint64_t)function->shape->file + 1));
    }
    ARRAY_EACH (function, &program->functions)
        if (function->shape)
            resolve_calls(program, function);
    return NULL;
}

void program_free(Program *program)
{
    for (uint32_t worker = 0; worker < program->workers; worker++)
        arena_free(&program->shape_arenas[worker]);
    free(program->functions.items);
    free(program->by_key.entries);
    free(program->exposed.entries);
    arena_free(&program->arena);
}
