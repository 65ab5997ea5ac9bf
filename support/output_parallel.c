#include "support/output_parallel.h"

#include "support/memory.h"
#include "support/ordered.h"
#include "support/parallel.h"

enum { ITEMS_PER_PIECE = 512 };

typedef struct {
    Output *output;
    size_t count;
    FormatItems *format;
    const void *context;
    Buffer *pieces;
} Job;

static void format_piece(void *context, size_t index, size_t slot)
{
    Job *job = context;
    /* A copy on the stack keeps the threads off each other's cache lines. */
    Buffer piece = job->pieces[slot];
    piece.size = 0;
    job->format(job->context, index * ITEMS_PER_PIECE, MIN((index + 1) * ITEMS_PER_PIECE, job->count), &piece);
    job->pieces[slot] = piece;
}

static bool write_piece(void *context, size_t index, size_t slot)
{
    (void)index;
    Job *job = context;
    output_write(job->output, buffer_view(&job->pieces[slot]));
    return true;
}

void output_write_items(Output *output, size_t count, uint32_t threads, FormatItems *format, const void *context)
{
    size_t piece_count = (count + ITEMS_PER_PIECE - 1) / ITEMS_PER_PIECE;
    uint32_t workers = parallel_workers(threads, piece_count / 8);
    size_t slot_count = ordered_slot_count(workers);
    Job job = {output, count, format, context, checked_calloc(slot_count, sizeof(Buffer))};
    ordered_run(piece_count, workers, &(OrderedWork){format_piece, write_piece, &job});
    for (size_t i = 0; i < slot_count; i++)
        buffer_free(&job.pieces[i]);
    free(job.pieces);
}
