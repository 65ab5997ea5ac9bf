/* A long flag has one dash or two, and its value follows "=" or is the next word. A one-letter flag's value is attached
 * or the next word. -plugin-opt=X is the gold plugin's spelling of a flag, which drivers still use. */
#include "lto/linker/arguments.h"

#include "support/bytes.h"

typedef enum {
    SETS,        /* a bool */
    CLEARS,      /* a bool */
    STORES,      /* a string */
    STORES_TAIL, /* a string, which is attached to the name */
    APPENDS,     /* to a StringArray */
    HAS_NO_VALUE,
    HAS_VALUE,
    HAS_OPTIONAL_VALUE, /* only after "=" */
} FlagAction;

typedef struct {
    const char *names; /* separated by spaces */
    FlagAction action;
    size_t offset;
    bool is_native; /* the native link gets it too */
} Flag;

typedef struct {
    LinkerArguments arguments;
    LinkerInput state;
    ARRAY(LinkerInput) saved_states;
    Arena *arena;
} Parser;

#define AT(field) offsetof(Parser, arguments.field)
#define STATE(field) offsetof(Parser, state.field)
#define NATIVE true

static const Flag FLAGS[] = {
    {"o output", STORES, AT(output), NATIVE},
    {"L library-path", APPENDS, AT(search_paths), NATIVE},
    {"sysroot", STORES, AT(sysroot), NATIVE},
    {"e entry", STORES, AT(entry), NATIVE},
    {"init", STORES, AT(init), NATIVE},
    {"fini", STORES, AT(fini), NATIVE},
    {"u undefined", APPENDS, AT(undefined), NATIVE},
    {"undefined-glob", APPENDS, AT(undefined_globs), NATIVE},
    {"wrap", APPENDS, AT(wraps), NATIVE},
    {"defsym", APPENDS, AT(definitions), NATIVE},
    {"version-script", APPENDS, AT(version_scripts), NATIVE},
    {"dynamic-list export-dynamic-symbol-list", APPENDS, AT(dynamic_lists), NATIVE},
    {"export-dynamic-symbol", APPENDS, AT(exported_globs), NATIVE},
    {"exclude-libs", APPENDS, AT(excluded_archives), NATIVE},
    {"dependency-file", STORES, AT(dependency_file), NATIVE},
    {"shared Bshareable", SETS, AT(is_shared), NATIVE},
    {"pie pic-executable", SETS, AT(is_pie), NATIVE},
    {"no-pie", CLEARS, AT(is_pie), NATIVE},
    {"E export-dynamic", SETS, AT(export_dynamic), NATIVE},
    {"no-export-dynamic", CLEARS, AT(export_dynamic), NATIVE},
    {"allow-multiple-definition", SETS, AT(allows_duplicates), NATIVE},
    {"no-allow-multiple-definition", CLEARS, AT(allows_duplicates), NATIVE},
    {"undefined-version", SETS, AT(allows_undefined_versions)},
    {"no-undefined-version", CLEARS, AT(allows_undefined_versions)},
    {"t trace", SETS, AT(traces)},

    {"Bstatic static dn non_shared", SETS, STATE(is_static)},
    {"Bdynamic dy call_shared", CLEARS, STATE(is_static)},
    {"whole-archive", SETS, STATE(whole_archive)},
    {"no-whole-archive", CLEARS, STATE(whole_archive)},
    {"as-needed", SETS, STATE(as_needed)},
    {"no-as-needed", CLEARS, STATE(as_needed)},
    {"start-lib", SETS, STATE(is_lazy)},
    {"end-lib", CLEARS, STATE(is_lazy)},
    /* lld remembers every archive, so groups change nothing. */
    {"( ) start-group end-group", HAS_NO_VALUE},

    {"lto-O plugin-opt=O", STORES_TAIL, AT(lto.level)},
    {"lto-CGO", STORES_TAIL, AT(lto.code_level)},
    {"plugin-opt=mcpu", STORES, AT(lto.cpu)},
    {"thinlto-jobs plugin-opt=jobs", STORES, AT(lto.jobs)},
    {"mllvm", APPENDS, AT(lto.llvm_flags)},
    {"lto-sample-profile plugin-opt=sample-profile", STORES, AT(lto.sample_profile)},
    {"lto-cs-profile-file plugin-opt=cs-profile-path", STORES, AT(lto.cs_profile)},
    {"lto-cs-profile-generate plugin-opt=cs-profile-generate", SETS, AT(lto.cs_generate)},
    {"plugin-opt=dwo_dir", STORES, AT(lto.dwo_folder)},
    {"opt-remarks-filename plugin-opt=opt-remarks-filename", STORES, AT(lto.remarks_file)},
    {"opt-remarks-passes plugin-opt=opt-remarks-passes", STORES, AT(lto.remarks_passes)},
    {"opt-remarks-format plugin-opt=opt-remarks-format", STORES, AT(lto.remarks_format)},
    {"opt-remarks-hotness-threshold plugin-opt=opt-remarks-hotness-threshold", STORES, AT(lto.remarks_threshold)},
    {"opt-remarks-with-hotness plugin-opt=opt-remarks-with-hotness", SETS, AT(lto.remarks_with_hotness)},
    {"save-temps plugin-opt=save-temps", SETS, AT(lto.save_temps)},
    {"save-temps=resolution", SETS, AT(lto.save_resolution)},
    {"thinlto-index-only plugin-opt=thinlto-index-only", SETS, AT(lto.index_only)},
    {"thinlto-index-only= plugin-opt=thinlto-index-only=", STORES_TAIL, AT(lto.object_list)},
    {"thinlto-emit-imports-files plugin-opt=thinlto-emit-imports-files", SETS, AT(lto.emit_imports)},
    {"thinlto-prefix-replace plugin-opt=thinlto-prefix-replace", STORES, AT(lto.prefix_replace)},
    {"thinlto-object-suffix-replace plugin-opt=thinlto-object-suffix-replace", STORES, AT(lto.suffix_replace)},
    {"lto-obj-path plugin-opt=obj-path", STORES, AT(lto.empty_object)},
    {"thinlto-distributor", STORES, AT(lto.distributor)},
    {"thinlto-distributor-arg", APPENDS, AT(lto.distributor_arguments)},
    {"thinlto-remote-compiler", STORES, AT(lto.remote_compiler)},
    {"thinlto-remote-compiler-arg", APPENDS, AT(lto.remote_arguments)},
    {"thinlto-remote-compiler-prepend-arg", APPENDS, AT(lto.remote_first_arguments)},
    /* The work folder is our cache, and the rest is for full LTO or what clang's back ends do anyway. */
    {"thinlto-cache-dir thinlto-cache-policy plugin lto-partitions", HAS_VALUE},
    {"plugin-opt=thinlto disable-verify plugin-opt=disable-verify lto-pgo-warn-mismatch", HAS_NO_VALUE},

    /* These have no say in which symbols prevail or stay visible. */
    {"z m h f F G O R soname rpath rpath-link dynamic-linker hash-style icf Map threads auxiliary filter image-base "
     "compress-debug-sections compress-sections pack-dyn-relocs sort-section symbol-ordering-file section-start Tbss "
     "Tdata Ttext error-limit error-handling-script unresolved-symbols orphan-handling keep-unique package-metadata "
     "call-graph-ordering-file print-symbol-order retain-symbols-file shuffle-sections target2 oformat why-live "
     "split-stack-adjust-size time-trace-granularity randomize-section-padding bp-compression-sort bp-startup-sort "
     "irpgo-profile android-memtag-mode",
     HAS_VALUE, 0, NATIVE},
    {"build-id color-diagnostics call-graph-profile-sort print-gc-sections time-trace power10-stubs sort-common",
     HAS_OPTIONAL_VALUE, 0, NATIVE},
    {"eh-frame-hdr no-eh-frame-hdr gc-sections no-gc-sections no-undefined s S x X q M g w v V version help EB EL "
     "Bsymbolic "
     "Bsymbolic-functions Bsymbolic-non-weak Bsymbolic-non-weak-functions Bno-symbolic strip-all strip-debug "
     "discard-all discard-locals discard-none allow-shlib-undefined no-allow-shlib-undefined enable-new-dtags "
     "disable-new-dtags fatal-warnings no-fatal-warnings no-warnings demangle no-demangle gdb-index no-gdb-index "
     "debug-names no-debug-names emit-relocs relax no-relax relax-gp no-relax-gp rosegment no-rosegment xosegment "
     "no-xosegment no-dynamic-linker apply-dynamic-relocs no-apply-dynamic-relocs check-sections no-check-sections "
     "no-color-diagnostics no-call-graph-profile-sort no-print-gc-sections print-icf-sections no-print-icf-sections "
     "print-map print-memory-usage cref execute-only no-execute-only fix-cortex-a53-843419 fix-cortex-a8 be8 "
     "pic-veneer gnu-unique no-gnu-unique ignore-data-address-equality ignore-function-address-equality "
     "merge-exidx-entries no-merge-exidx-entries mmap-output-file no-mmap-output-file noinhibit-exec nostdlib unique "
     "use-android-relr-tags no-use-android-relr-tags error-unresolved-symbols warn-unresolved-symbols warn-common "
     "no-warn-common warn-ifunc-textrel no-warn-ifunc-textrel warn-symbol-ordering no-warn-symbol-ordering "
     "no-warn-backrefs no-warn-mismatch no-fortran-common no-fat-lto-objects dependent-libraries target1-abs "
     "target1-rel branch-to-branch no-branch-to-branch no-keep-memory no-copy-dt-needed-entries no-add-needed "
     "warn-once warn-execstack no-warn-execstack warn-rwx-segments no-warn-rwx-segments warn-shared-textrel "
     "android-memtag-heap android-memtag-stack vs-diagnostics stats",
     HAS_NO_VALUE, 0, NATIVE},
};

/* Long flags of lld that we do not follow, and that would otherwise be read as a letter with a value. */
static const char LONG_FLAG_STARTS[] = "lto- load-pass-plugin fat-lto- fortran- force- format omagic out-implib "
                                       "optimize-bb enable-non-";

/* Flags that only change how the back ends compile. */
static const char BACK_END_FLAG_STARTS[] = "lto-basic-block- lto-unique-basic-block- lto-newpm-passes "
                                           "lto-aa-pipeline lto-debug-pass-manager load-pass-plugin "
                                           "no-lto-pgo-warn-mismatch plugin-opt=debug-pass-manager";

static bool needs_value(FlagAction action)
{
    return action == STORES || action == APPENDS || action == HAS_VALUE;
}

typedef struct {
    const Flag *flag;
    const char *value; /* NULL unless it is in the same word */
} Match;

static bool spells(const char *text, Bytes name, FlagAction action, const char **value)
{
    if (text[0] != name.data[0] || strncmp(text, name.data, name.size) != 0)
        return false;
    const char *tail = text + name.size;
    bool takes_equals = name.size > 1 && (needs_value(action) || action == HAS_OPTIONAL_VALUE);
    *value = action == STORES_TAIL ? tail : *tail ? tail + 1 : NULL;
    return action == STORES_TAIL || !*tail || (*tail == '=' && takes_equals);
}

static Match find_flag(const char *text)
{
    Match match;
    for (match.flag = FLAGS; match.flag < FLAGS + COUNT_OF(FLAGS); match.flag++)
        for (Bytes names = bytes_of(match.flag->names); names.size;)
            if (spells(text, bytes_split(&names, ' '), match.flag->action, &match.value))
                return match;
    return (Match){0};
}

static Match find_letter_with_value(const char *text)
{
    Match match = find_flag((const char[]){text[0], '\0'});
    return match.flag && needs_value(match.flag->action) ? (Match){match.flag, text + 1} : (Match){0};
}

static void apply(Parser *p, Match match)
{
    void *field = (char *)p + match.flag->offset;
    FlagAction action = match.flag->action;
    if (action == SETS || action == CLEARS)
        *(bool *)field = action == SETS;
    else if (action == STORES || action == STORES_TAIL)
        *(const char **)field = match.value;
    else if (action == APPENDS)
        ARRAY_PUSH(p->arena, (StringArray *)field, match.value);
}

static void add_input(Parser *p, const char *name, bool is_library)
{
    LinkerInput input = p->state;
    input.name = name;
    input.is_library = is_library;
    ARRAY_PUSH(p->arena, &p->arguments.inputs, input);
}

/* The flags that the table cannot express. False if `text` is none of them. */
static bool take_special_flag(Parser *p, const char *text)
{
    Bytes rest = bytes_of(text);
    if (bytes_equal(rest, BYTES("push-state"))) {
        ARRAY_PUSH(p->arena, &p->saved_states, p->state);
    } else if (bytes_equal(rest, BYTES("pop-state")) && p->saved_states.count) {
        bool is_lazy = p->state.is_lazy;
        p->state = ARRAY_POP(&p->saved_states);
        p->state.is_lazy = is_lazy;
    } else if (bytes_consume(&rest, BYTES("plugin-opt=-"))) {
        ARRAY_PUSH(p->arena, &p->arguments.lto.llvm_flags, rest.data - 1);
    } else if (bytes_consume(&rest, BYTES("library="))) {
        add_input(p, rest.data, true);
    } else if (bytes_starts_with_any(rest, BACK_END_FLAG_STARTS)) {
        p->arguments.lto.unsupported = text;
    } else {
        return false;
    }
    return true;
}

/* Takes the flag at `*at`, and its value. */
static bool take_flag(Parser *p, const StringArray *words, size_t *at, Error *err)
{
    const size_t first = *at;
    const char *word = words->items[first], *next = first + 1 < words->count ? words->items[first + 1] : NULL;
    const char *text = word + (word[1] == '-' ? 2 : 1);
    if (next && bytes_in_list(bytes_of(text), "plugin-opt library"))
        text = arena_printf(p->arena, "%s=%s", text, words->items[++*at]).data;
    if (take_special_flag(p, text))
        return true;
    bool may_be_letter = word[1] != '-' && *at == first && !bytes_starts_with_any(bytes_of(text), LONG_FLAG_STARTS);
    if (may_be_letter && text[0] == 'l' && (text[1] || next)) {
        add_input(p, text[1] ? text + 1 : words->items[++*at], true);
        return true;
    }
    Match match = *text ? find_flag(text) : (Match){0};
    if (!match.flag && may_be_letter)
        match = find_letter_with_value(text);
    if (!match.flag)
        return error_set(err, "the linker's flag %s is not supported", word);
    if (needs_value(match.flag->action) && !match.value) {
        if (*at + 1 == words->count)
            return error_set(err, "the linker's flag %s needs a value", word);
        match.value = words->items[++*at];
    }
    apply(p, match);
    p->arguments.allows_duplicates |= text[0] == 'z' && match.value && strcmp(match.value, "muldefs") == 0;
    for (size_t i = first; match.flag->is_native && i <= *at; i++)
        ARRAY_PUSH(p->arena, &p->arguments.native_flags, words->items[i]);
    return true;
}

bool linker_arguments_parse(LinkerArguments *arguments, const StringArray *words, Arena *arena, Error *err)
{
    Parser p = {.arguments = *arguments, .arena = arena};
    for (size_t at = 0; at < words->count; at++) {
        if (words->items[at][0] != '-' || !words->items[at][1])
            add_input(&p, words->items[at], false);
        else if (!take_flag(&p, words, &at, err))
            return false;
    }
    *arguments = p.arguments;
    arguments->lto.index_only |= arguments->lto.object_list != NULL;
    arguments->lto.save_resolution |= arguments->lto.save_temps;
    return true;
}
