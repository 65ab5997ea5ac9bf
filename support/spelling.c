#include "support/spelling.h"

enum { LONGEST_NAME = 80, MOST_EDITS = 2, LETTERS_PER_EDIT = 4 };

/* An edit adds, drops or replaces a letter, or swaps two neighbours. */
static size_t edit_distance(Bytes from, Bytes to)
{
    size_t rows[3][LONGEST_NAME + 1] = {0};
    for (size_t j = 0; j <= to.size; j++)
        rows[0][j] = j;
    for (size_t i = 1; i <= from.size; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        row[0] = i;
        for (size_t j = 1; j <= to.size; j++) {
            row[j] = MIN(above[j - 1] + (from.data[i - 1] != to.data[j - 1]), MIN(above[j], row[j - 1]) + 1);
            if (i > 1 && j > 1 && from.data[i - 1] == to.data[j - 2] && from.data[i - 2] == to.data[j - 1])
                row[j] = MIN(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[from.size % 3][to.size];
}

void spelling_offer(Spelling *spelling, const char *name)
{
    if (spelling->typed.size > LONGEST_NAME)
        return;
    size_t distance = edit_distance(bytes_of(name), spelling->typed);
    if (distance > MOST_EDITS || distance * LETTERS_PER_EDIT > spelling->typed.size)
        return;
    if (!spelling->nearest || distance < spelling->distance)
        *spelling = (Spelling){spelling->typed, name, distance};
}
