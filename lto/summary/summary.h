/* What the thin link knows about one module: its symbols, and for each definition its size, calls and references. */
#pragma once

#include "ir/global.h"
#include "support/array.h"
#include "support/error.h"
#include "support/release.h"

#define NO_VALUE UINT32_MAX
#define TYPE_TESTS_REFUSED "type tests (-fsanitize=cfi, -fvirtual-function-elimination) are not supported"

/* The most values in a module, and in a link: an edge holds 28 bits. */
enum { SUMMARY_MAX_VALUES = 1 << 28, MODULE_HASH_WORDS = 5 };

/* In bitcode, a later summary holds a GUID in two halves, and a call's tail flag follows its hotness. */
enum { FIRST_SUMMARY_VERSION_WITH_SPLIT_GUIDS = 11, CALL_TAIL_BIT = 3 };

/* The flags of a summary or an index in bitcode. */
enum {
    INDEX_KNOWS_LIVENESS = 0x1,
    INDEX_SKIPS_MODULE = 0x2,
    INDEX_SPLIT_UNITS = 0x8,
    INDEX_KNOWS_ACCESSES = 0x20 | 0x40,
    INDEX_HOT_COLD_NEW = 0x100,
    INDEX_UNIFIED = 0x200,
    INDEX_PROMOTED = 0x400,
};

typedef enum { CALL_UNKNOWN, CALL_COLD, CALL_NONE, CALL_HOT, CALL_CRITICAL } CallHotness;

/* A global that the module defines, declares, or knows only from a profile. */
typedef struct {
    uint64_t guid;
    uint64_t plain_guid; /* of a local's name without its file, as sample profiles have it; else `guid` */
    Bytes name;          /* empty if only a profile mentions it */
} SummaryValue;

typedef struct {
    uint32_t target : 28; /* a value of the module; an entity once the module is in an index */
    uint32_t hotness : 3;
    uint32_t is_tail_call : 1;
} SummaryEdge;

/* The bits of a definition's `flags`, as bitcode has them. */
typedef enum {
    FUNCTION_READ_NONE = 1 << 0,
    FUNCTION_READ_ONLY = 1 << 1,
    FUNCTION_NO_RECURSE = 1 << 2,
    FUNCTION_RESULT_NO_ALIAS = 1 << 3,
    FUNCTION_NO_INLINE = 1 << 4,
    FUNCTION_ALWAYS_INLINE = 1 << 5,
    FUNCTION_NO_UNWIND = 1 << 6,
    FUNCTION_MAY_THROW = 1 << 7,
    FUNCTION_HAS_UNKNOWN_CALL = 1 << 8,
    FUNCTION_UNREACHABLE = 1 << 9,
} FunctionFlag;

typedef enum { VARIABLE_READ_ONLY = 1, VARIABLE_WRITE_ONLY = 2, VARIABLE_CONSTANT = 4 } VariableFlag;

enum { VARIABLE_VCALL_VISIBILITY_SHIFT = 3 };

typedef struct Definition {
    const SummaryEdge *edges; /* the references, with read-only and then write-only ones last; then the calls */
    struct Definition *base;  /* itself, or an alias's aliasee */
    uint32_t value;           /* numbered as the targets of edges are */
    uint32_t inst_count;
    uint32_t ref_count, read_only_refs, write_only_refs, call_count;
    uint16_t flags;
    uint8_t kind; /* VALUE_FUNCTION, VALUE_VARIABLE or VALUE_ALIAS */
    uint8_t linkage, visibility;
    bool not_eligible, live, dso_local, can_auto_hide;

    /* Set by the thin link. */
    bool has_alias;
    bool exported; /* another module imports it, or something that mentions it */
    bool promoted; /* it was local */
    uint32_t module;
    uint64_t guid;
    struct Definition *next_copy; /* of the same entity */
} Definition;

/* A symbol as the linker sees it. Locals and LLVM's own globals have none. */
typedef struct {
    Bytes name;       /* mangled for the target */
    uint32_t value;   /* NO_VALUE if only module-level assembly has it */
    uint32_t name_id; /* in the link's NameTable */
    uint32_t common_size;
    uint8_t visibility;
    uint8_t resolution; /* ResolutionFlags */
    bool is_undefined : 1, is_weak : 1, is_common : 1, is_absolute : 1;
    bool is_used : 1;        /* by llvm.used or by generated code */
    bool in_comdat : 1;      /* that the linker may discard */
    bool can_be_omitted : 1; /* each user has its own copy, and none compares its address */
} LinkSymbol;

typedef ARRAY(LinkSymbol) LinkSymbols;

/* A symbol that __start_SECTION and __stop_SECTION can reach. */
typedef struct {
    Bytes section;
    uint32_t symbol;
} SectionMember;

typedef enum {
    RESOLVED_PREVAILING = 1,
    RESOLVED_FINAL = 2,     /* nothing can preempt the definition at run time */
    RESOLVED_VISIBLE = 4,   /* to objects outside the link */
    RESOLVED_REDEFINED = 8, /* by --wrap or --defsym */
} ResolutionFlag;

/* An edit that a module gets each time that it is read, on any thread. A zeroed one does nothing. */
typedef struct {
    bool (*run)(const void *context, IrModule *ir, Error *err);
    const void *context;
} ModulePreparation;

typedef struct {
    Bytes name;     /* as the linker calls the module; followed by a NUL */
    Bytes path;     /* as indexes and back ends call it, which is `name` at first; followed by a NUL */
    Bytes contents; /* if they are kept; else the module is read again from the file `name` */
    Bytes triple;
    Release release;
    uint32_t chosen_release; /* by the user, or 0 */
    ModulePreparation preparation;
    bool release_is_known;
    bool computed;           /* because the file holds no ThinLTO summary */
    bool lacks_code;         /* the file is from -fthin-link-bitcode */
    bool devirtualizes;      /* it asks for whole-program devirtualization */
    bool asks_for_libraries; /* by #pragma comment(lib) */
    uint64_t index_flags;    /* as bitcode has them */
    uint64_t block_count;
    uint32_t hash[MODULE_HASH_WORDS]; /* all zero if it has none */
    ARRAY(SummaryValue) values;
    ARRAY(Definition) definitions;
    LinkSymbols symbols;
    ARRAY(SectionMember) section_members;
    BytesArray assembly_words; /* without a symbol table: whatever module-level assembly may refer to */
} ModuleSummary;

/* What `edges` points at if there are none. */
extern const SummaryEdge summary_no_edges[1];

static inline const SummaryEdge *definition_calls(const Definition *definition)
{
    return definition->edges + definition->ref_count;
}

static inline bool summary_has_hash(const ModuleSummary *module)
{
    return (module->hash[0] | module->hash[1] | module->hash[2] | module->hash[3] | module->hash[4]) != 0;
}

/* Sets the GUIDs of values that have their names. Many at once are much faster than one by one. */
void summary_identify_values(SummaryValue *values, const bool *is_local, size_t count, Bytes source_filename,
                             const Release *release, Arena *scratch);

/* Borrows `name`. */
SummaryValue summary_value(Bytes name, bool is_local, Bytes source_filename, const Release *release, Arena *scratch);

/* The same for a global in a module, which may state its GUID. */
SummaryValue summary_value_of(const IrGlobal *global, const Release *release, Arena *scratch);
/* Does nothing for 0. */
void summary_value_set_guid(SummaryValue *value, uint64_t guid);

/* The word in which bitcode holds a definition's linkage, visibility and four flags. Unpacking fails on a linkage or
 * visibility that does not exist. */
uint64_t definition_pack_flags(const Definition *definition);
bool definition_unpack_flags(Definition *definition, uint64_t word);

const char *call_hotness_name(CallHotness hotness);
