#include "lto/summary/load.h"

#include "ir/read.h"
#include "lto/summary/compute.h"
#include "lto/summary/decode.h"
#include "lto/summary/globals.h"
#include "lto/summary/symbol_table.h"
#include "lto/summary/symbols.h"

SummaryLoadOptions summary_default_load_options(void)
{
    return (SummaryLoadOptions){.hotness = summary_default_options()};
}

static bool prepare(IrModule *ir, const ModuleSummary *module, Error *err)
{
    module_name_anonymous_globals(ir, (uint64_t)module->hash[2] << 32 | module->hash[3]);
    return !module->preparation.run || module->preparation.run(module->preparation.context, ir, err);
}

bool summary_check_code(const ModuleSummary *module, Error *err)
{
    return !module->lacks_code ||
           error_set(err, "%s: a file of -fthin-link-bitcode has no code, so it serves only to write indexes",
                     module->name.data);
}

IrModule *summary_open_module(const ModuleSummary *module, Error *err)
{
    if (!summary_check_code(module, err))
        return NULL;
    IrReadOptions options = {module->chosen_release, 1};
    IrModule *ir = module->contents.data ? ir_read_bytes(module->name.data, module->contents, options, err)
                                         : ir_read_file(module->name.data, options, err);
    if (!ir || prepare(ir, module, err))
        return ir;
    ir_module_destroy(ir);
    return NULL;
}

/* The hash only has to tell this module's promoted locals from those of all others, twins included. */
static void make_up_hash(ModuleSummary *module, Bytes contents)
{
    const uint64_t halves[] = {hash_mix(hash_bytes(contents), hash_bytes(module->path)), hash_md5(module->path)};
    for (size_t i = 0; i < 2 * COUNT_OF(halves); i++)
        module->hash[i] = (uint32_t)(halves[i / 2] >> (i % 2 * 32));
}

/* What has to come from the IR, because the file does not state it. */
typedef enum { LACKS_NOTHING, LACKS_SYMBOLS, LACKS_SUMMARY } Lack;

static bool complete_from_ir(ModuleSummary *module, Bytes contents, Lack lack, const SummaryLoadOptions *options,
                             Arena *arena, Arena *scratch, Error *err)
{
    IrModule *ir = ir_read_bytes(module->path.data, contents, (IrReadOptions){options->release, 1}, err);
    if (!ir)
        return false;
    if (module->computed)
        make_up_hash(module, contents);
    bool ok = prepare(ir, module, err) &&
              (lack != LACKS_SUMMARY || summary_compute(module, ir, &options->hotness, arena, scratch, err));
    if (ok)
        symbols_from_ir(module, ir, arena, scratch);
    ir_module_destroy(ir);
    return ok;
}

/* Going by such a summary, the link would drop a resolver, or import a call that only one module can make. */
static bool summary_overlooks_ifuncs(const BitcodeOutline *outline)
{
    if (!outline->release || release_traits(outline->release).summary_covers_ifuncs)
        return false;
    ARRAY_EACH (symbol, &outline->symbols)
        if (symbol->kind == VALUE_IFUNC)
            return true;
    return false;
}

static bool read_bitcode(ModuleSummary *module, Bytes contents, Arena *arena, Arena *scratch, Lack *lack, Error *err)
{
    BitcodeOutline outline;
    if (!bitcode_outline_read(&outline, contents, scratch, err))
        return false;
    if (outline.module_count > 1)
        return error_set(err, "split LTO units are not supported; compile with -fno-split-lto-unit");
    if (outline.blocks[BLOCK_MODULE_PATHS].end)
        return error_set(err, "this is a ThinLTO index, not a module");
    if (!outline.blocks[BLOCK_SUMMARY].end)
        return true;
    symbol_table_complete_outline(&outline);
    if (outline.release && !release_is_supported(outline.release)) {
        error_set(err, "cannot link its summary");
        return bitcode_blame_release(&outline, err);
    }
    module->computed = false;
    module->lacks_code = bitcode_is_for_thin_link(&outline);
    if (outline.has_hash)
        memcpy(module->hash, outline.hash, sizeof module->hash);
    if (summary_overlooks_ifuncs(&outline))
        return true;
    *lack = symbol_table_is_readable(&outline) ? LACKS_NOTHING : LACKS_SYMBOLS;
    return summary_decode(module, &outline, arena, scratch, err) &&
           (*lack == LACKS_SYMBOLS || symbol_table_read(module, &outline, arena, scratch, err));
}

bool summary_load(ModuleSummary *module, const char *name, Bytes contents, const SummaryLoadOptions *options,
                  Arena *arena, Arena *scratch, Error *err)
{
    module->name = module->path = bytes_of(name);
    module->contents = options->keeps_contents ? contents : (Bytes){0};
    module->chosen_release = options->release;
    module->preparation = options->preparation;
    module->computed = true;
    Lack lack = LACKS_SUMMARY;
    if (bitcode_has_magic(contents) && !module->preparation.run &&
        !read_bitcode(module, contents, arena, scratch, &lack, err))
        return error_prefix(err, "%s", name);
    if (module->computed && options->needs_summary)
        return error_set(err, "%s: full LTO is not supported; compile with -flto=thin", name);
    return lack == LACKS_NOTHING || complete_from_ir(module, contents, lack, options, arena, scratch, err);
}
