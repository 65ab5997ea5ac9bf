/* Which pages pgo-opt's memory lies on. */
#pragma once

/* Small ones for the first few megabytes, which are all that most runs need, and huge ones from there on. A huge page
 * spares hundreds of faults, but takes milliseconds where a virtual machine has handed free ones back to its host.
 * Before any other thread starts. */
void heap_choose_pages(void);
