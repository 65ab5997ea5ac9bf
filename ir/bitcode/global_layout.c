#include "ir/bitcode/global_layout.h"

#include "ir/bitcode/codes.h"

const GlobalLayout *global_layout(IrValueKind kind)
{
    static const GlobalLayout layouts[] = {
        {VALUE_FUNCTION, BC_MODULE_FUNCTION, .least_count = 10, .count = 22, .section = 8, .visibility = 9,
         .unnamed_addr = 11, .dll_storage = 13, .comdat = 14, .dso_local = 17, .partition = 19},
        {VALUE_VARIABLE, BC_MODULE_VARIABLE, .least_count = 8, .count = 20, .section = 7, .visibility = 8,
         .thread_local_mode = 9, .unnamed_addr = 10, .dll_storage = 12, .comdat = 13, .dso_local = 15, .partition = 16},
        {VALUE_ALIAS, BC_MODULE_ALIAS, .least_count = 6, .count = 13, .visibility = 6, .dll_storage = 7,
         .thread_local_mode = 8, .unnamed_addr = 9, .dso_local = 10, .partition = 11},
        {VALUE_IFUNC, BC_MODULE_IFUNC, .least_count = 6, .count = 10, .visibility = 6, .dso_local = 7, .partition = 8},
    };
    return &layouts[kind - VALUE_FUNCTION];
}

const uint8_t bitcode_linkage_codes[] = {
    [LINKAGE_EXTERNAL] = 0,
    [LINKAGE_APPENDING] = 2,
    [LINKAGE_INTERNAL] = 3,
    [LINKAGE_EXTERN_WEAK] = 7,
    [LINKAGE_COMMON] = 8,
    [LINKAGE_PRIVATE] = 9,
    [LINKAGE_AVAILABLE_EXTERNALLY] = 12,
    [LINKAGE_WEAK] = 16,
    [LINKAGE_WEAK_ODR] = 17,
    [LINKAGE_LINKONCE] = 18,
    [LINKAGE_LINKONCE_ODR] = 19,
};

const char *const bitcode_code_models[] = {"", "tiny", "small", "kernel", "medium", "large"};
