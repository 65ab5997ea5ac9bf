#include "lto/backend/sources.h"

#include "lto/summary/globals.h"
#include "lto/summary/load.h"
#include "support/memory.h"

/* In bytes of their files. Past this, a source is opened anew for each importer. */
enum { MOST_KEPT_OPEN = 64 << 20 };

/* However small its file, an open module has tables and arenas. */
enum { OVERHEAD_OF_A_MODULE = 64 << 10 };

typedef struct {
    pthread_mutex_t lock; /* for the fields below, and for loading bodies */
    IrModule *ir;
    size_t readers, imports_left;
} ImportSource;

struct ImportSources {
    const LinkIndex *index;
    size_t open_size;
    ImportSource items[];
};

ImportSources *import_sources_create(const LinkIndex *index)
{
    ImportSources *sources = checked_calloc(1, sizeof(ImportSources) + index->module_count * sizeof(ImportSource));
    sources->index = index;
    for (uint32_t i = 0; i < index->module_count; i++) {
        pthread_mutex_init(&sources->items[i].lock, NULL);
        ARRAY_EACH (import, &index->modules[i].imports)
            sources->items[(*import)->module].imports_left++;
    }
    return sources;
}

static size_t cost_of_keeping(const IrModule *ir)
{
    return ir ? ir->input.contents.size + OVERHEAD_OF_A_MODULE : 0;
}

static void close_source(ImportSources *sources, ImportSource *source)
{
    if (!source->ir)
        return;
    __atomic_fetch_sub(&sources->open_size, cost_of_keeping(source->ir), __ATOMIC_RELAXED);
    ir_module_destroy(source->ir);
    source->ir = NULL;
}

void import_sources_destroy(ImportSources *sources)
{
    for (uint32_t i = 0; i < sources->index->module_count; i++)
        close_source(sources, &sources->items[i]);
    free(sources);
}

static IrGlobal *load_definition(const LinkIndex *index, const IrModule *ir, const Definition *definition, Error *err)
{
    Bytes name = index_entity(index, definition)->value->name;
    IrGlobal *global = ir_module_find(ir, name);
    const IrGlobal *base = global && global->value.kind == definition->kind ? global_base_object(global) : NULL;
    if (!base || ir_is_declaration(base) || base->value.kind != definition->base->kind) {
        error_set(err, "%s: the summary describes '%.*s', which the module does not define", ir->path, BYTES_ARG(name));
        return NULL;
    }
    return base->value.kind != VALUE_FUNCTION || ir_body_load(ir_as_function(&base->value), err) ? global : NULL;
}

const IrModule *import_sources_acquire(ImportSources *sources, const Definition *const *definitions, size_t count,
                                       IrGlobal **globals, Error *err)
{
    ImportSource *source = &sources->items[definitions[0]->module];
    pthread_mutex_lock(&source->lock);
    if (!source->ir) {
        source->ir = summary_open_module(&sources->index->modules[definitions[0]->module].summary, err);
        __atomic_fetch_add(&sources->open_size, cost_of_keeping(source->ir), __ATOMIC_RELAXED);
    }
    const IrModule *ir = source->ir;
    for (size_t i = 0; ir && i < count; i++) {
        globals[i] = load_definition(sources->index, ir, definitions[i], err);
        ir = globals[i] ? ir : NULL;
    }
    source->readers += ir != NULL;
    pthread_mutex_unlock(&source->lock);
    return ir;
}

static void count_down(ImportSources *sources, ImportSource *source, size_t *counter)
{
    pthread_mutex_lock(&source->lock);
    --*counter;
    if (!source->readers &&
        (!source->imports_left || __atomic_load_n(&sources->open_size, __ATOMIC_RELAXED) > MOST_KEPT_OPEN))
        close_source(sources, source);
    pthread_mutex_unlock(&source->lock);
}

void import_sources_release(ImportSources *sources, uint32_t source)
{
    count_down(sources, &sources->items[source], &sources->items[source].readers);
}

void import_sources_dismiss(ImportSources *sources, const LinkModule *importer)
{
    ARRAY_EACH (import, &importer->imports) {
        ImportSource *source = &sources->items[(*import)->module];
        count_down(sources, source, &source->imports_left);
    }
}
