#include "support/diagnostic_queue.h"

static void enqueue(void *context, Severity severity, Bytes message)
{
    DiagnosticQueue *queue = context;
    buffer_char(&queue->records, (char)severity);
    buffer_le64(&queue->records, message.size);
    buffer_bytes(&queue->records, message);
}

Diagnostics diagnostic_queue_sink(DiagnosticQueue *queue)
{
    return (Diagnostics){enqueue, queue};
}

void diagnostic_queue_flush(DiagnosticQueue *queue, const Diagnostics *to)
{
    for (Cursor c = cursor_over(buffer_view(&queue->records)); cursor_left(&c);) {
        Severity severity = (Severity)cursor_u8(&c);
        diagnostics_emit(to, severity, cursor_bytes(&c, cursor_u64(&c)));
    }
    buffer_free(&queue->records);
}
