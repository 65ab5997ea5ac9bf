/* Copying definitions from other modules into one. It knows nothing of summaries: its user says what is wanted and how
 * each global is to be named and linked. Sources are only read, so several importers may share one. */
#pragma once

#include "ir/module.h"

typedef struct Importer Importer;

typedef struct {
    Bytes name; /* copied */
    uint8_t linkage, visibility;
    bool dso_local;
    bool zero_initializer; /* for a variable that is only written: what its initializer refers to stays behind */
} ImportedGlobal;

typedef struct {
    /* Called for each global of the source that the destination comes to define or to mention. `out` starts as the
     * global is in the source, but external if it has no definition here. */
    void (*describe)(void *context, const IrGlobal *global, bool with_definition, ImportedGlobal *out);
    void *context;
} ImportNaming;

Importer *import_begin(IrModule *destination);
void import_end(Importer *importer);

/* Defines the wanted functions, variables and aliases in the destination, outside any comdat, and declares what they
 * mention. An alias becomes a copy of the function that it stands for. The bodies of those functions are loaded.
 * `imported[i]` becomes the definition of `wanted[i]`, or NULL if the destination has its own. Call it once for each
 * source, which need not outlive the destination. Fails if the modules are in different dialects or their module flags
 * conflict; the destination is then unusable. */
bool import_globals(Importer *importer, const IrModule *source, IrGlobal *const *wanted, size_t count,
                    ImportNaming naming, IrGlobal **imported, Error *err);
