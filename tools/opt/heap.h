#pragma once

/* Unless the input is small, asks for huge pages for the start of the heap. Faulting in small ones is a fifth of a run
 * on a module of 1 MB. Before much is allocated, and before any other thread starts. */
void heap_prefer_huge_pages(const char *input);
