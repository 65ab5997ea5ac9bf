#include "ir/bitcode/attr_codes.h"

/* By their codes: the attribute, and the first release that has it if that is not the oldest. */
static const struct {
    uint8_t kind, since;
} codes[] = {
    [1] = {ATTR_ALIGN},
    [2] = {ATTR_ALWAYSINLINE},
    [3] = {ATTR_BYVAL},
    [4] = {ATTR_INLINEHINT},
    [5] = {ATTR_INREG},
    [6] = {ATTR_MINSIZE},
    [7] = {ATTR_NAKED},
    [8] = {ATTR_NEST},
    [9] = {ATTR_NOALIAS},
    [10] = {ATTR_NOBUILTIN},
    [11] = {ATTR_NOCAPTURE},
    [12] = {ATTR_NODUPLICATE},
    [13] = {ATTR_NOIMPLICITFLOAT},
    [14] = {ATTR_NOINLINE},
    [15] = {ATTR_NONLAZYBIND},
    [16] = {ATTR_NOREDZONE},
    [17] = {ATTR_NORETURN},
    [18] = {ATTR_NOUNWIND},
    [19] = {ATTR_OPTSIZE},
    [20] = {ATTR_READNONE},
    [21] = {ATTR_READONLY},
    [22] = {ATTR_RETURNED},
    [23] = {ATTR_RETURNS_TWICE},
    [24] = {ATTR_SIGNEXT},
    [25] = {ATTR_ALIGNSTACK},
    [26] = {ATTR_SSP},
    [27] = {ATTR_SSPREQ},
    [28] = {ATTR_SSPSTRONG},
    [29] = {ATTR_SRET},
    [30] = {ATTR_SANITIZE_ADDRESS},
    [31] = {ATTR_SANITIZE_THREAD},
    [32] = {ATTR_SANITIZE_MEMORY},
    [33] = {ATTR_UWTABLE},
    [34] = {ATTR_ZEROEXT},
    [35] = {ATTR_BUILTIN},
    [36] = {ATTR_COLD},
    [37] = {ATTR_OPTNONE},
    [38] = {ATTR_INALLOCA},
    [39] = {ATTR_NONNULL},
    [40] = {ATTR_JUMPTABLE},
    [41] = {ATTR_DEREFERENCEABLE},
    [42] = {ATTR_DEREFERENCEABLE_OR_NULL},
    [43] = {ATTR_CONVERGENT},
    [44] = {ATTR_SAFESTACK},
    [45] = {ATTR_ARGMEMONLY},
    [46] = {ATTR_SWIFTSELF},
    [47] = {ATTR_SWIFTERROR},
    [48] = {ATTR_NORECURSE},
    [49] = {ATTR_INACCESSIBLEMEMONLY},
    [50] = {ATTR_INACCESSIBLEMEM_OR_ARGMEMONLY},
    [51] = {ATTR_ALLOCSIZE},
    [52] = {ATTR_WRITEONLY},
    [53] = {ATTR_SPECULATABLE},
    [54] = {ATTR_STRICTFP},
    [55] = {ATTR_SANITIZE_HWADDRESS},
    [56] = {ATTR_NOCF_CHECK},
    [57] = {ATTR_OPTFORFUZZING},
    [58] = {ATTR_SHADOWCALLSTACK},
    [59] = {ATTR_SPECULATIVE_LOAD_HARDENING},
    [60] = {ATTR_IMMARG},
    [61] = {ATTR_WILLRETURN},
    [62] = {ATTR_NOFREE},
    [63] = {ATTR_NOSYNC},
    [64] = {ATTR_SANITIZE_MEMTAG},
    [65] = {ATTR_PREALLOCATED},
    [66] = {ATTR_NOMERGE},
    [67] = {ATTR_NULL_POINTER_IS_VALID},
    [68] = {ATTR_NOUNDEF},
    [69] = {ATTR_BYREF},
    [70] = {ATTR_MUSTPROGRESS},
    [71] = {ATTR_NOCALLBACK},
    [72] = {ATTR_HOT},
    [73] = {ATTR_NOPROFILE},
    [74] = {ATTR_VSCALE_RANGE},
    [75] = {ATTR_SWIFTASYNC},
    [76] = {ATTR_NOSANITIZE_COVERAGE},
    [77] = {ATTR_ELEMENTTYPE},
    [78] = {ATTR_DISABLE_SANITIZER_INSTRUMENTATION},
    [79] = {ATTR_NOSANITIZE_BOUNDS, 15},
    [80] = {ATTR_ALLOCALIGN, 15},
    [81] = {ATTR_ALLOCPTR, 15},
    [82] = {ATTR_ALLOCKIND, 15},
    [83] = {ATTR_PRESPLITCOROUTINE, 15},
    [84] = {ATTR_FN_RET_THUNK_EXTERN, 15},
    [85] = {ATTR_SKIPPROFILE, 16},
    [86] = {ATTR_MEMORY, 16},
    [87] = {ATTR_NOFPCLASS, 17},
    [88] = {ATTR_OPTDEBUG, 18},
    [89] = {ATTR_WRITABLE, 18},
    [90] = {ATTR_CORO_ONLY_DESTROY_WHEN_COMPLETE, 18},
    [91] = {ATTR_DEAD_ON_UNWIND, 18},
    [92] = {ATTR_RANGE, 19},
    [93] = {ATTR_SANITIZE_NUMERICAL_STABILITY, 19},
    [94] = {ATTR_INITIALIZES, 19},
    [95] = {ATTR_HYBRID_PATCHABLE, 19},
    [96] = {ATTR_SANITIZE_REALTIME, 20},
    [97] = {ATTR_SANITIZE_REALTIME_BLOCKING, 20},
    [98] = {ATTR_CORO_ELIDE_SAFE, 20},
    [99] = {ATTR_NOEXT, 20},
    [100] = {ATTR_NODIVERGENCESOURCE, 20},
    [101] = {ATTR_SANITIZE_TYPE, 20},
    [102] = {ATTR_CAPTURES, 20},
    [103] = {ATTR_DEAD_ON_RETURN, 21},
    [104] = {ATTR_SANITIZE_ALLOC_TOKEN, 22},
    [105] = {ATTR_NOCREATEUNDEFORPOISON, 22},
    [106] = {ATTR_DENORMAL_FPENV, 23},
    [107] = {ATTR_NOOUTLINE, 23},
    [108] = {ATTR_FLATTEN, 23},
    [109] = {ATTR_NOIPA, 23},
};

AttrKind bitcode_attr_kind(uint64_t code)
{
    return code < COUNT_OF(codes) ? codes[code].kind : ATTR_NONE;
}

uint32_t bitcode_attr_code(AttrKind kind, const Release *release)
{
    for (uint32_t code = 0; code < COUNT_OF(codes); code++)
        if (codes[code].kind == kind)
            return codes[code].since <= release->number ? code : 0;
    return 0;
}

/* A record has only the locations of its release. Its top byte is a version, which is 0 if errno is not among them. */
enum { MEMORY_VERSION_SHIFT = 56 };

bool bitcode_unpack_memory(uint64_t *number, const Release *release)
{
    uint64_t version = *number >> MEMORY_VERSION_SHIFT, bits = *number ^ version << MEMORY_VERSION_SHIFT;
    unsigned other = version ? MEMORY_OTHER : MEMORY_ERRNO;
    unsigned count = version && release->target_memory_locations ? MEMORY_LOCATION_COUNT : other + 1;
    *number = memory_everywhere(memory_access(bits, other));
    for (unsigned i = 0; i < count; i++)
        *number = memory_with_access(*number, i, memory_access(bits, i));
    return version <= MAX(release->memory_record_version, (uint8_t)1) && !(bits >> ACCESS_BITS * count);
}

bool bitcode_pack_memory(uint64_t *number, const Release *release)
{
    uint64_t memory = *number, version = release->memory_record_version;
    unsigned other = version ? MEMORY_OTHER : MEMORY_ERRNO;
    unsigned count = release->target_memory_locations ? MEMORY_LOCATION_COUNT : other + 1;
    uint64_t bits = memory & ((UINT64_C(1) << ACCESS_BITS * count) - 1);
    uint64_t read_back = *number =
        memory_with_access(bits, other, memory_access(memory, MEMORY_OTHER)) | version << MEMORY_VERSION_SHIFT;
    return bitcode_unpack_memory(&read_back, release) && read_back == memory;
}
