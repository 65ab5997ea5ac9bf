/* Variables, aliases and ifuncs, and what functions share with them. After changing a field, call ir_global_touch. */
#pragma once

#include "ir/attr.h"
#include "ir/metadata.h"
#include "ir/value.h"

typedef enum {
    LINKAGE_EXTERNAL,
    LINKAGE_AVAILABLE_EXTERNALLY,
    LINKAGE_LINKONCE,
    LINKAGE_LINKONCE_ODR,
    LINKAGE_WEAK,
    LINKAGE_WEAK_ODR,
    LINKAGE_APPENDING,
    LINKAGE_INTERNAL,
    LINKAGE_PRIVATE,
    LINKAGE_EXTERN_WEAK,
    LINKAGE_COMMON,
} IrLinkage;

typedef enum { VISIBILITY_DEFAULT, VISIBILITY_HIDDEN, VISIBILITY_PROTECTED } IrVisibility;
typedef enum { DLL_DEFAULT, DLL_IMPORT, DLL_EXPORT } IrDllStorage;
typedef enum { TLS_NONE, TLS_GENERAL_DYNAMIC, TLS_LOCAL_DYNAMIC, TLS_INITIAL_EXEC, TLS_LOCAL_EXEC } IrThreadLocal;
typedef enum { UNNAMED_ADDR_NONE, UNNAMED_ADDR_GLOBAL, UNNAMED_ADDR_LOCAL } IrUnnamedAddr;
typedef enum { COMDAT_ANY, COMDAT_EXACT_MATCH, COMDAT_LARGEST, COMDAT_NO_DEDUPLICATE, COMDAT_SAME_SIZE } IrComdatKind;

typedef enum {
    SANITIZER_NO_ADDRESS = 1,
    SANITIZER_NO_HWADDRESS = 2,
    SANITIZER_MEMTAG = 4,
    SANITIZER_ADDRESS_DYNINIT = 8,
} IrSanitizerFlag;

/* The writer prints those that some global is in. */
typedef struct {
    Bytes name;
    IrComdatKind kind;
    uint32_t id; /* below the module's `comdats.count` */
} IrComdat;

struct IrGlobal {
    IrValue value; /* its type is the pointer's */
    IrModule *module;
    Bytes name;
    uint32_t number; /* its @N in the input text, if it has no name */
    uint8_t linkage, visibility, dll_storage, thread_local_mode, unnamed_addr;
    uint8_t alignment; /* as in IrInst */
    uint8_t sanitizer_flags;
    bool dso_local; /* as the input spells it: see ir_is_dso_local */
    bool is_constant, externally_initialized;
    bool removed; /* still in the module's list; the writer leaves it out */
    const IrType *value_type;
    IrValue *initializer; /* or aliasee, or resolver; NULL in a declaration and in a function */
    IrComdat *comdat;
    Bytes section, partition, code_model;
    const AttrSet *variable_attrs;
    MdAttachment *attachments; /* !dbg too */
    IrSpan source;             /* of a function, the header alone */
};

static inline IrGlobal *ir_as_global(const IrValue *value)
{
    return value->kind >= VALUE_FUNCTION && value->kind <= VALUE_IFUNC ? (IrGlobal *)value : NULL;
}

static inline void ir_global_touch(IrGlobal *global)
{
    global->source.size = 0;
}

static inline bool ir_linkage_is_local(unsigned linkage)
{
    return linkage == LINKAGE_INTERNAL || linkage == LINKAGE_PRIVATE;
}

static inline bool ir_linkage_is_linkonce(unsigned linkage)
{
    return linkage == LINKAGE_LINKONCE || linkage == LINKAGE_LINKONCE_ODR;
}

static inline bool ir_linkage_is_weak(unsigned linkage)
{
    return linkage == LINKAGE_WEAK || linkage == LINKAGE_WEAK_ODR;
}

/* May be dropped when nothing in the module uses it. */
static inline bool ir_linkage_is_discardable(unsigned linkage)
{
    return ir_linkage_is_linkonce(linkage) || ir_linkage_is_local(linkage) || linkage == LINKAGE_AVAILABLE_EXTERNALLY;
}

/* The linker may pick a definition that behaves differently. */
static inline bool ir_linkage_is_interposable(unsigned linkage)
{
    return linkage == LINKAGE_WEAK || linkage == LINKAGE_LINKONCE || linkage == LINKAGE_COMMON ||
           linkage == LINKAGE_EXTERN_WEAK;
}

/* Local linkage and hidden or protected visibility imply dso_local. */
static inline bool ir_is_implicitly_dso_local(const IrGlobal *global)
{
    return ir_linkage_is_local(global->linkage) ||
           (global->visibility != VISIBILITY_DEFAULT && global->linkage != LINKAGE_EXTERN_WEAK);
}

static inline bool ir_is_dso_local(const IrGlobal *global)
{
    return global->dso_local || ir_is_implicitly_dso_local(global);
}

bool ir_is_declaration(const IrGlobal *global);

/* An external declaration that is in no list yet; for VALUE_FUNCTION, an IrFunction. Any thread may make one.
 * `name` is copied. A loader may pass a NULL `value_type` and call ir_global_set_type later. */
IrGlobal *ir_global_create(IrModule *module, IrValueKind kind, Bytes name, const IrType *value_type,
                           uint32_t address_space);
/* Also makes a function's arguments. */
void ir_global_set_type(IrGlobal *global, const IrType *value_type, uint32_t address_space);

/* Replaces every attachment of that kind; a NULL `node` only removes. Threads may do this to different globals. */
void ir_global_attach(IrGlobal *global, MdAttachmentKind kind, MdNode *node);

/* The number in its !guid, by which ThinLTO knows it whatever becomes of its name and linkage; or 0. */
uint64_t ir_global_stated_guid(const IrGlobal *global);
/* What a release that has !guid would put there now. */
uint64_t ir_global_guid_by_name(const IrGlobal *global, Arena *scratch);
