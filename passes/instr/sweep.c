#include "passes/instr/sweep.h"

#include "ir/text/write.h"
#include "passes/instr/inspect.h"
#include "support/memory.h"

InstrSweep instr_sweep_begin(IrModule *module, const InstrOptions *options, const PassContext *context, TurnTaker *take,
                             void *state)
{
    InstrSweep sweep = {module, options, context, take, state, module->functions.count};
    sweep.workers = ir_module_workers(module);
    sweep.records = checked_calloc(sweep.function_count + 1, sizeof(TurnRecord));
    sweep.arenas = checked_calloc(sweep.workers, sizeof(Arena));
    return sweep;
}

static void take_turn(void *opaque, IrFunction *function, size_t index, uint32_t worker)
{
    InstrSweep *sweep = opaque;
    TurnRecord *record = &sweep->records[index];
    if (!record->is_done) {
        Arena arena = sweep->arenas[worker]; /* a copy, since the workers' would share a cache line */
        record->remarks = remarks_fork(sweep->context->remarks);
        record->is_done = true;
        Turn turn = {
            function,        index,          sweep->options, &arena, diagnostic_queue_sink(&record->diagnostics),
            record->remarks, &record->atoms, sweep->renamer};
        sweep->take(sweep->state, &turn);
        arena_reset(&arena);
        sweep->arenas[worker] = arena;
    }
    if (sweep->context->may_retire && !sweep->renamer)
        ir_body_retire(function);
}

bool instr_sweep_early(InstrSweep *sweep, size_t index, Error *err)
{
    IrFunction *function = sweep->module->functions.items[index];
    if (!ir_body_load(function, err))
        return false;
    take_turn(sweep, function, index, 0);
    return true;
}

bool instr_sweep_run(InstrSweep *sweep, Error *err)
{
    IrModule *module = sweep->module;
    if (!sweep->options->rename_comdats)
        return ir_module_each_body(module, take_turn, sweep, err);

    /* Renaming changes the module's symbols, so the functions take their turns in order. */
    if (!ir_module_each_body(module, NULL, NULL, err))
        return false;
    ComdatRenamer renamer;
    comdat_renamer_init(&renamer, module);
    sweep->renamer = &renamer;
    for (size_t index = 0; index < sweep->function_count; index++)
        if (ir_has_body(module->functions.items[index]))
            take_turn(sweep, module->functions.items[index], index, 0);
    sweep->renamer = NULL;
    comdat_renamer_free(&renamer);
    return true;
}

void instr_sweep_end(InstrSweep *sweep, bool show_messages)
{
    uint64_t next_group = 0;
    for (size_t index = 0; index < sweep->function_count; index++) {
        fresh_atoms_define(&sweep->records[index].atoms, sweep->module, &next_group);
        free(sweep->records[index].atoms.locations.items);
        diagnostic_queue_flush(&sweep->records[index].diagnostics, show_messages ? sweep->context->diagnostics : NULL);
        remarks_join(sweep->context->remarks, sweep->records[index].remarks);
    }
    for (uint32_t worker = 0; worker < sweep->workers; worker++)
        arena_free(&sweep->arenas[worker]);
    free(sweep->arenas);
    free(sweep->records);
}

InstrFunction *turn_open(const Turn *turn, const PlanOptions *options, const Placements *placements,
                         const BranchProbOptions *prob_options)
{
    inspect_first_flow(turn, &placements->releases[0]);
    InstrFunction *function = instr_function_open(turn->function, options, placements, prob_options, turn->arena);
    if (!function)
        return NULL;
    *turn->atoms = (FreshAtoms){.group_count = function->atoms.group_count, .largest_own = function->atoms.largest_own};
    ARRAY_EACH (atom, &function->atoms.locations)
        ARRAY_PUSH(NULL, &turn->atoms->locations, *atom);
    inspect_hash(turn, function);
    if (turn->renamer)
        comdat_rename(turn->renamer, function);
    return function;
}

void turn_warn(const Turn *turn, const char *format, ...)
{
    Buffer text = {0};
    buffer_printf(&text, "%s: ", turn->function->global.module->path);
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    diagnostics_emit(&turn->diagnostics, SEVERITY_WARNING, buffer_view(&text));
    buffer_free(&text);
}
