/* Annotations that other threads solve while one thread goes on producing them. */
#pragma once

#include "passes/sample/annotation.h"

typedef struct SolverPool SolverPool;

/* Calls `produce` on one of `workers` threads, and returns when it has and all that it submitted is solved. */
void solver_pool_run(const SampleOptions *options, uint32_t workers, void (*produce)(void *context, SolverPool *pool),
                     void *context);

/* The function's body must not change until the annotation is solved. */
void solver_pool_submit(SolverPool *pool, Annotation *annotation);

/* Returns once a submitted annotation is solved, by this thread if no other has begun. */
void solver_pool_await(SolverPool *pool, Annotation *annotation, Arena *scratch);
