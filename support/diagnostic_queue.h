/* Holds the messages of one parallel task until they can be shown in order. A zeroed queue is empty. */
#pragma once

#include "support/buffer.h"
#include "support/error.h"

typedef struct {
    Buffer records;
} DiagnosticQueue;

/* Diagnostics that go into `queue`. */
Diagnostics diagnostic_queue_sink(DiagnosticQueue *queue);

/* Hands the messages on, and frees them. */
void diagnostic_queue_flush(DiagnosticQueue *queue, const Diagnostics *to);
