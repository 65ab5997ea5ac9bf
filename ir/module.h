/* A module: everything that one IR file holds. Its lists and names change only while one thread runs. */
#pragma once

#include "ir/assembly.h"
#include "ir/function.h"
#include "support/array.h"
#include "support/input.h"
#include "support/intern.h"
#include "support/output.h"
#include "support/release.h"

#include <pthread.h>

typedef struct {
    Bytes name;
    ARRAY(MdNode *) nodes; /* grows in the module's arena */
} IrNamedMetadata;

/* What reads bodies and metadata on demand: text or bitcode. Called from several threads. */
typedef struct {
    void *state;
    /* Appends the blocks to a body that has been begun. */
    bool (*load_body)(void *state, IrFunction *function, Error *err);
    /* The result lives in `scratch`, as may the text that it points at. */
    const MdContent *(*load_node)(void *state, const MdNode *node, Arena *scratch, Error *err);
    void (*destroy)(void *state);
    /* Optional: see ir_body_glance. */
    bool (*glance)(void *state, const IrFunction *function, IrMentionVisitor *visit, void *context);
    /* Optional: load_body to IR_DEPTH_SKIM. False if the body must be loaded in full, which then tells of any mistake.
     */
    bool (*skim_body)(void *state, IrFunction *function);
} IrLoader;

/* What turns the module into text or bitcode. It alone gives numbers to values, types, attributes and new metadata. */
typedef struct {
    void *state;
    /* All that `write` needs of a body, in one heap block, with gaps for the numbers that depend on the rest of the
     * module. NULL if the format cannot express it. Called from several threads. */
    void *(*retire_body)(void *state, IrFunction *function, Error *err);
    /* Every body has been retired. */
    bool (*write)(void *state, IrModule *module, Output *output, Error *err);
    void (*destroy)(void *state); /* optional */
    bool copies_text;             /* and so can retire a skimmed body */
} IrWriter;

typedef enum { RELEASE_ASSUMED, RELEASE_FROM_INPUT, RELEASE_FROM_USER } IrReleaseOrigin;

typedef ARRAY(IrGlobal *) IrGlobalArray;
typedef ARRAY(IrFunction *) IrFunctionArray;

struct IrModule {
    const char *path; /* for messages */
    Input input;
    IrLoader loader;
    IrWriter writer;            /* none until ir_choose_writer */
    const Diagnostics *watcher; /* optional; told how far a job on all bodies is */
    uint32_t threads;           /* as requested; 0 means one per core */

    Release release; /* whose rules the passes follow */
    Release dialect; /* whose words and records are read and written: the same, unless bitcode names its own */
    IrReleaseOrigin release_origin;
    bool typed_pointers;
    uint32_t program_address_space; /* where functions are unless they say otherwise */

    Bytes source_filename, data_layout, triple;
    IrAssembly assembly;
    ARRAY(IrType *) structs;
    ARRAY(IrComdat *) comdats;
    IrGlobalArray variables, aliases, ifuncs;
    IrFunctionArray functions;
    ARRAY(IrNamedMetadata *) named_metadata;
    uint32_t global_limit; /* the ids of the listed globals are below this */

    /* What the input numbers, in its order and in memory that the module or its loader frees. The writer prints all of
     * these, and then whatever else is referred to. */
    MdNode *nodes;
    size_t node_count;
    bool nodes_are_dense; /* known to have their places as their numbers */
    ARRAY(struct IrAttrGroup) attr_groups;

    bool has_removed_globals;
    bool has_changed_nodes; /* md_define has replaced one of `nodes` */
    bool spans_stale;       /* a global's name or number changed, or -reprint asked: no text may be copied */

    Arena arena; /* while several threads run, only through ir_module_alloc or under `lock` */
    pthread_mutex_t lock;
    BytesMap globals_by_name, globals_by_former_name, structs_by_name, comdats_by_name, named_metadata_by_name;
    uint32_t name_suffix, struct_suffix, struct_number;
    InternTable *types, *constants, *attr_sets, *uniqued_nodes;
    IrType simple_types[TYPE_INT];
    const IrType *small_ints[65], *opaque_pointer;
    IrValue *recent_ints[1024]; /* small ones, which most operands are */
    const MdNode *failed_node;  /* the earliest that could not be loaded, and why */
    Error node_error;
};

typedef struct IrAttrGroup {
    uint32_t number;
    const AttrSet *attrs;
} IrAttrGroup;

/* An empty module for the newest release. `path` is copied. */
IrModule *ir_module_create(const char *path);
void ir_module_destroy(IrModule *module);

/* Zeroed memory, or a copy of text, that lasts as long as the module. For any thread. Text from the input is not
 * copied. */
void *ir_module_alloc(IrModule *module, size_t size);
Bytes ir_module_keep(IrModule *module, Bytes text);

static inline bool ir_module_holds(const IrModule *module, Bytes text)
{
    return (uintptr_t)text.data - (uintptr_t)module->input.contents.data < module->input.contents.size;
}

static inline Bytes ir_module_text(const IrModule *module, IrSpan span)
{
    return bytes_make(module->input.contents.data + span.at, span.size);
}

/* Variables, aliases, ifuncs and functions, in that order, removed ones included. NULL past the last. */
IrGlobal *ir_module_global_at(const IrModule *module, size_t position);

#define IR_EACH_GLOBAL(global, module)                                          \
    for (size_t global##_at = 0, global##_go = 1; global##_go; global##_go = 0) \
        for (IrGlobal * global; (global = ir_module_global_at(module, global##_at)); global##_at++)

/* Numbers the globals that have no name, in the order of printing. */
void ir_module_number_globals(IrModule *module);

/* The address space that the data layout sets for programs ('P'), allocas ('A') or globals ('G'). */
uint32_t ir_module_address_space(const IrModule *module, char purpose);

/* Appends a global to its list and gives it an id. A name that is taken gets a ".N" suffix. */
void ir_module_add(IrModule *module, IrGlobal *global);
/* Nothing may refer to it any more. */
void ir_module_remove(IrModule *module, IrGlobal *global);
/* A name that is taken gets a ".N" suffix. No body may have been retired. */
void ir_module_rename(IrModule *module, IrGlobal *global, Bytes name);
IrGlobal *ir_module_find(const IrModule *module, Bytes name);
/* For the text loader: the global that had this name in the input, even if it has since been renamed or removed. */
IrGlobal *ir_module_find_as_read(const IrModule *module, Bytes name);
IrFunction *ir_module_find_function(const IrModule *module, Bytes name);

/* Found, or added. */
IrComdat *ir_module_comdat(IrModule *module, Bytes name);
IrNamedMetadata *ir_named_metadata(IrModule *module, Bytes name);
IrNamedMetadata *ir_find_named_metadata(const IrModule *module, Bytes name);

/* What linking does with two modules that both have a flag. */
typedef enum {
    FLAG_ERROR = 1,
    FLAG_WARNING,
    FLAG_REQUIRE,
    FLAG_OVERRIDE,
    FLAG_APPEND,
    FLAG_APPEND_UNIQUE,
    FLAG_MAX,
    FLAG_MIN
} FlagBehaviour;

/* The value of an entry of !llvm.module.flags, or a null field. */
MdField ir_module_flag(const IrModule *module, Bytes key);
/* Replaces the entry with that key, or appends one. */
void ir_module_set_flag(IrModule *module, FlagBehaviour behaviour, Bytes key, MdField value);

/* How many workers are worth starting for a job on all the bodies. */
uint32_t ir_module_workers(const IrModule *module);

/* Loads each body in parallel and calls `visit`, which may be NULL, on it. `index` is the function's place in the list,
 * and `worker` is below ir_module_workers. After a failure, the error is that of the earliest function. */
typedef void IrBodyVisitor(void *context, IrFunction *function, size_t index, uint32_t worker);
bool ir_module_each_body(IrModule *module, IrBodyVisitor *visit, void *context, Error *err);

/* False if some metadata could not be loaded so far. The writer checks this; a tool that writes no IR must. */
bool ir_module_check_metadata(const IrModule *module, Error *err);
