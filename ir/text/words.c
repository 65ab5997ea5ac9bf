#include "ir/text/words.h"

#include "ir/inst.h"

#include <assert.h>

static const char *const keywords[] = {
#define KEYWORD(constant, spelling) spelling,
#include "ir/text/keywords.def"
};

static const char *const attachments[] = {
#define MD_ATTACHMENT_KIND(constant, spelling) spelling,
#include "ir/metadata.def"
};

/* clang-format off */
static const char *const types[] = {
    "void", "half", "bfloat", "float", "double", "x86_fp80", "fp128", "ppc_fp128", "label", "metadata", "token",
    "x86_mmx", "x86_amx"};
static const char *const flags[] = {
    "nuw", "nsw", "exact", "disjoint", "nneg", "samesign", "inbounds", "nusw", "reassoc", "nnan", "ninf", "nsz", "arcp",
    "contract", "afn", "volatile", "weak", "inalloca", "swifterror", NULL, NULL, "tail", "musttail", "notail",
    NULL, NULL, "elementwise"};
static const char *const fcmp[] = {
    "false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult", "ule", "une", "true"};
static const char *const icmp[] = {[ICMP_EQ] = "eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"};
static const char *const rmw[] = {
    "xchg", "add", "sub", "and", "nand", "or", "xor", "max", "min", "umax", "umin", "fadd", "fsub", "fmax", "fmin",
    "uinc_wrap", "udec_wrap", "usub_cond", "usub_sat", "fmaximum", "fminimum", "fmaximumnum", "fminimumnum"};
static const char *const orderings[] = {NULL, "unordered", "monotonic", "acquire", "release", "acq_rel", "seq_cst"};
static const char *const linkages[] = {
    "external", "available_externally", "linkonce", "linkonce_odr", "weak", "weak_odr", "appending", "internal",
    "private", "extern_weak", "common"};
static const char *const visibilities[] = {"default", "hidden", "protected"};
static const char *const dll_storages[] = {NULL, "dllimport", "dllexport"};
static const char *const tls_models[] = {NULL, NULL, "localdynamic", "initialexec", "localexec"};
static const char *const unnamed_addrs[] = {NULL, "unnamed_addr", "local_unnamed_addr"};
static const char *const comdat_kinds[] = {"any", "exactmatch", "largest", "nodeduplicate", "samesize"};
static const char *const conventions[] = {
    "ccc", [8] = "fastcc", "coldcc", "ghccc", [13] = "anyregcc", "preserve_mostcc", "preserve_allcc", "swiftcc",
    "cxx_fast_tlscc", "tailcc", "cfguard_checkcc", "swifttailcc", "preserve_nonecc",
    [64] = "x86_stdcallcc", "x86_fastcallcc", "arm_apcscc", "arm_aapcscc", "arm_aapcs_vfpcc", "msp430_intrcc",
    "x86_thiscallcc", "ptx_kernel", "ptx_device", [75] = "spir_func", "spir_kernel", "intel_ocl_bicc", "x86_64_sysvcc",
    "win64cc", "x86_vectorcallcc", "hhvmcc", "hhvm_ccc", "x86_intrcc", "avr_intrcc", "avr_signalcc",
    [87] = "amdgpu_vs", "amdgpu_gs", "amdgpu_ps", "amdgpu_cs", "amdgpu_kernel", "x86_regcallcc", "amdgpu_hs",
    [95] = "amdgpu_ls", "amdgpu_es", "aarch64_vector_pcs", "aarch64_sve_vector_pcs", [100] = "amdgpu_gfx",
    [102] = "aarch64_sme_preservemost_from_x0", "aarch64_sme_preservemost_from_x2", "amdgpu_cs_chain",
    "amdgpu_cs_chain_preserve", "m68k_rtdcc", "graalcc", [110] = "riscv_vector_cc", "aarch64_sme_preservemost_from_x1",
    [124] = "amdgpu_gfx_whole_wave", "cheriot_compartmentcallcc", "cheriot_compartmentcalleecc",
    "cheriot_librarycallcc"};
static const char *const sanitizers[] = {
    "no_sanitize_address", "no_sanitize_hwaddress", "sanitize_memtag", "sanitize_address_dyninit"};
static const char *const asm_flags[] = {"sideeffect", "alignstack", "inteldialect", "unwind"};
static const char *const records[] = {"dbg_value", "dbg_declare", "dbg_assign", "dbg_label", "dbg_declare_value"};
/* clang-format on */

/* A class without `spellings` takes them from the model. */
#define LISTED(array) {COUNT_OF(array), array}
static const struct {
    uint32_t count;
    const char *const *spellings;
} classes[WORD_CLASS_COUNT] = {
    [WORD_KEYWORD] = LISTED(keywords),
    [WORD_OPCODE] = {OP_COUNT},
    [WORD_TYPE] = LISTED(types),
    [WORD_ATTR] = {ATTR_UNKNOWN},
    [WORD_FLAG] = LISTED(flags),
    [WORD_FCMP] = LISTED(fcmp),
    [WORD_ICMP] = LISTED(icmp),
    [WORD_RMW] = LISTED(rmw),
    [WORD_ORDERING] = LISTED(orderings),
    [WORD_LINKAGE] = LISTED(linkages),
    [WORD_VISIBILITY] = LISTED(visibilities),
    [WORD_DLL_STORAGE] = LISTED(dll_storages),
    [WORD_TLS] = LISTED(tls_models),
    [WORD_UNNAMED_ADDR] = LISTED(unnamed_addrs),
    [WORD_COMDAT_KIND] = LISTED(comdat_kinds),
    [WORD_CONVENTION] = LISTED(conventions),
    [WORD_SANITIZER] = LISTED(sanitizers),
    [WORD_ASM_FLAG] = LISTED(asm_flags),
    [WORD_RECORD] = LISTED(records),
    [WORD_MD_NODE] = {DI_FIXED_POINT_TYPE + 1},
    [WORD_MD_KEY] = {KEY_LIMIT},
    [WORD_ATTACHMENT] = LISTED(attachments),
};

const char *word_spelling(WordClass word_class, uint32_t value)
{
    if (value >= classes[word_class].count)
        return NULL;
    switch (word_class) {
    case WORD_OPCODE:
        return ir_opcode_name(value);
    case WORD_ATTR:
        return attr_name(value);
    case WORD_MD_NODE:
        return md_node_kind_name(value);
    case WORD_MD_KEY:
        return md_key_name(value);
    default:
        return classes[word_class].spellings[value];
    }
}

_Static_assert(MOST_WORDS * sizeof(Word) <= UINT16_MAX, "a slot holds the offset of a word");

static Word *enter(WordTable *table, const char *text)
{
    char padded[64] = {0};
    size_t size = strlen(text);
    uint64_t head[2];
    size_t slot = word_slot(table, memcpy(padded, text, size + 1), size, head);
    if (table->slots[slot] == 0) {
        table->slots[slot] = (uint16_t)(++table->count * sizeof(Word));
        assert(table->count < MOST_WORDS);
        table->words[table->count] = (Word){{head[0], head[1]}, text, (uint8_t)size};
    }
    return (Word *)word_in_slot(table, slot);
}

void word_table_fill(WordTable *table)
{
    for (WordClass word_class = 0; word_class < WORD_CLASS_COUNT; word_class++) {
        for (uint32_t value = 0; value < classes[word_class].count; value++) {
            const char *text = word_spelling(word_class, value);
            if (text)
                enter(table, text)->meaning[word_class] = (uint8_t)(value + 1);
        }
    }
}
