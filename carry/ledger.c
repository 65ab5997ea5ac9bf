#include "carry/ledger.h"

#include "support/parallel.h"
#include "support/tasks.h"

#include <math.h>

enum { FUNCTIONS_PER_WORKER = 128 };

static bool gather_one(void *context, size_t index, uint32_t worker, Arena *scratch, Error *err)
{
    (void)err;
    const Ledger *ledger = context;
    const CarryFunction *function = &ledger->new->functions.items[index];
    if (function->shape && function->partner && function->partner->flow)
        ledger->evidence[index] = evidence_gather(function, &ledger->evidence_arenas[worker], scratch);
    return true;
}

/* The callee of a step of old code that ran, or NULL. */
static const CarryFunction *called_by(const CarryFunction *caller, const Step *step)
{
    bool has_run = step->kind == STEP_CALL && flow_through(caller->shape, caller->flow, step->block);
    return has_run && caller->callees[step->index] && caller->callees[step->index]->flow ? caller->callees[step->index]
                                                                                         : NULL;
}

/* Only some modules may have been given. A function that is missing has gone only if all its callers can be seen, and
 * none of them names it any more. */
static void find_unseen(Ledger *ledger)
{
    IntMap named = {0};
    ARRAY_EACH (function, &ledger->new->functions)
        for (size_t i = 0; function->shape && i < function->shape->callees.count; i++)
            if (!function->callees[i])
                int_set_add(&ledger->arena, &named, symbol_key_number(function->shape->callees.items[i]));
    ARRAY_EACH (function, &ledger->old->functions)
        for (size_t i = 0; function->flow && i < function->shape->steps.count; i++)
            if (called_by(function, &function->shape->steps.items[i]))
                ledger->accounts[called_by(function, &function->shape->steps.items[i])->index].is_called = true;
    U32Array pending = {0};
    ARRAY_EACH (function, &ledger->old->functions) {
        Account *account = &ledger->accounts[function->index];
        account->is_unseen =
            function->flow &&
            (function->partner ? !ledger->evidence[function->partner->index].is_usable
                               : !account->is_called || int_map_find(&named, symbol_key_number(function->key)));
        if (account->is_unseen)
            ARRAY_PUSH(&ledger->arena, &pending, function->index);
    }
    while (pending.count) {
        const CarryFunction *function = &ledger->old->functions.items[ARRAY_POP(&pending)];
        ARRAY_EACH (step, &function->shape->steps) {
            const CarryFunction *callee = called_by(function, step);
            if (callee && !callee->partner && !ledger->accounts[callee->index].is_unseen) {
                ledger->accounts[callee->index].is_unseen = true;
                ARRAY_PUSH(&ledger->arena, &pending, callee->index);
            }
        }
    }
}

/* `sighting` is NULL for a function that makes the calls that it made. */
static void count_kept_calls(Ledger *ledger, const CarryFunction *function, const Sighting *sighting)
{
    for (size_t i = 0; i < function->shape->steps.count; i++) {
        const Step *step = &function->shape->steps.items[i];
        const CarryFunction *callee = step->kind == STEP_CALL ? function->callees[step->index] : NULL;
        Origin origin = sighting ? sighting->origins[i] : (Origin){function->partner, step, 1};
        if (callee && callee->partner && origin.scale && (!sighting || sighting->callee[i] == NO_NODE))
            ledger->accounts[callee->partner->index].kept_calls +=
                origin.scale * (double)flow_through(origin.function->shape, origin.function->flow, origin.step->block);
    }
}

static void account_for_old_code(Ledger *ledger)
{
    find_unseen(ledger);
    ARRAY_EACH (function, &ledger->old->functions)
        for (size_t i = 0;
             function->flow && !ledger->accounts[function->index].is_unseen && i < function->shape->steps.count; i++) {
            const Step *step = &function->shape->steps.items[i];
            if (called_by(function, step))
                ledger->accounts[called_by(function, step)->index].seen_calls +=
                    (double)flow_through(function->shape, function->flow, step->block);
        }
    ARRAY_EACH (function, &ledger->new->functions) {
        const Evidence *evidence = &ledger->evidence[function->index];
        if (!evidence->is_usable || function->is_copy)
            continue;
        if (evidence->decides_alike)
            ledger->accounts[function->partner->index].decisions = INFINITY;
        if (!evidence->sightings)
            count_kept_calls(ledger, function, NULL);
        for (size_t i = 0; i < evidence->sighting_count; i++)
            if (evidence->sightings[i].function)
                count_kept_calls(ledger, evidence->sightings[i].function, &evidence->sightings[i]);
        ARRAY_EACH (intake, &evidence->intakes) {
            ledger->accounts[intake->function->index].inlined_calls += intake->calls;
            ledger->accounts[intake->function->index].decisions += intake->decisions;
        }
    }
}

void ledger_open(Ledger *ledger, const Program *old, const Program *new, uint32_t threads)
{
    *ledger = (Ledger){old, new, .workers = parallel_workers(threads, new->functions.count / FUNCTIONS_PER_WORKER)};
    ledger->evidence = ARENA_ZEROED(&ledger->arena, Evidence, new->functions.count);
    ledger->accounts = ARENA_ZEROED(&ledger->arena, Account, old->functions.count);
    ledger->evidence_arenas = ARENA_ZEROED(&ledger->arena, Arena, ledger->workers);
    Error never;
    tasks_run(new->functions.count, ledger->workers, gather_one, ledger, &never);
    account_for_old_code(ledger);
}

void ledger_free(Ledger *ledger)
{
    for (uint32_t worker = 0; worker < ledger->workers; worker++)
        arena_free(&ledger->evidence_arenas[worker]);
    arena_free(&ledger->arena);
}

float ledger_share_used(const Ledger *ledger, const CarryFunction *function)
{
    double total = function->flow ? old_decision_count(function) : 0;
    const Account *account = &ledger->accounts[function->index];
    return total > 0 ? (float)MIN(account->decisions / total, 1) : (float)(function->flow && !account->is_unseen);
}
