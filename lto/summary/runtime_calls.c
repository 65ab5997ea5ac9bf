#include "lto/summary/runtime_calls.h"

#include <ctype.h>

enum { LONGEST_LISTED = 30 };

static const char LIBRARY_CALLS[] = "memcpy memmove memset _Unwind_Resume __cxa_end_cleanup __stack_chk_fail "
                                    "__stack_chk_guard __ssp_canary_word __clear_cache __llvm_deoptimize fegetenv "
                                    "fesetenv fegetmode fesetmode malloc calloc free __memcpy_chk __memmove_chk "
                                    "__memset_chk __safestack_pointer_address";
/* These come for float, long double and _Float128 too. */
static const char MATHEMATICS[] = "acos asin atan atan2 cbrt ceil copysign cos cosh exp exp10 exp2 floor fma fmax fmin "
                                  "fmod frexp ldexp llrint llround log log10 log2 lrint lround modf nearbyint pow rint "
                                  "round roundeven sin sincos sinh sqrt tan tanh trunc fdim fmaximum fmaximum_num "
                                  "fminimum fminimum_num nan nexttoward remainder remquo scalbln scalbn tgamma";
/* The compiler's own helpers end in a machine mode, and mostly a digit: __udivti3, __fixdfsi. */
static const char MODES[] = "qi hi si di ti bf hf sf df xf tf";
static const Bytes HELPER_PREFIXES[] = {BYTES_INIT("__sync_"), BYTES_INIT("__atomic_"), BYTES_INIT("__aeabi_"),
                                        BYTES_INIT("__aarch64_"), BYTES_INIT("__llvm_mem")};

static bool is_compiler_helper(Bytes name)
{
    for (size_t i = 0; i < COUNT_OF(HELPER_PREFIXES); i++)
        if (bytes_starts_with(name, HELPER_PREFIXES[i]))
            return true;
    if (!bytes_consume(&name, BYTES("__")) || name.size < sizeof "eqsf2" - 1 || memchr(name.data, '_', name.size))
        return false;
    name.size -= isdigit((unsigned char)name.data[name.size - 1]) != 0;
    return bytes_in_list(bytes_after(name, name.size - 2), MODES);
}

static bool is_mathematics(Bytes name)
{
    if (bytes_ends_with(name, BYTES("_finite")) && bytes_consume(&name, BYTES("__")))
        name.size -= MIN(name.size, strlen("_finite"));
    size_t suffix = bytes_ends_with(name, BYTES("f128"))
                        ? 4
                        : bytes_ends_with(name, BYTES("f")) || bytes_ends_with(name, BYTES("l"));
    return bytes_in_list(name, MATHEMATICS) || bytes_in_list(bytes_first(name, name.size - suffix), MATHEMATICS);
}

bool is_runtime_call(Bytes name)
{
    return is_compiler_helper(name) ||
           (name.size <= LONGEST_LISTED && (bytes_in_list(name, LIBRARY_CALLS) || is_mathematics(name)));
}
