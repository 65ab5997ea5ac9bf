/* Which LLVM release wrote a module, from its compiler's version string. */
#include "ir/load.h"

#include "ir/module.h"

typedef struct {
    uint32_t version, release;
} FirstVersion;

/* The first 1.N of rustc on each LLVM release. The last is a forecast, so that a later rustc is refused: rustc
 * keeps a release for four or five versions. */
static const FirstVersion rustc[] = {{0, 14},  {65, 15}, {70, 16}, {73, 17}, {78, 18}, {82, 19},
                                     {87, 20}, {91, 21}, {95, 22}, {99, 23}, {103, 24}};

uint32_t ir_release_of_producer(Bytes producer)
{
    uint32_t version = 0, release = 0;
    if (version_after(producer, BYTES("rustc version 1."), &version)) {
        for (size_t i = 0; i < COUNT_OF(rustc) && rustc[i].version <= version; i++)
            release = rustc[i].release;
        return release;
    }
    /* Apple's clang has version numbers of its own. */
    if (bytes_starts_with(producer, BYTES("Apple")))
        return 0;
    bool found = version_after(producer, BYTES("clang version "), &version) ||
                 version_after(producer, BYTES("flang version "), &version);
    return found ? version : 0;
}

uint32_t ir_release_named_by(const IrModule *module)
{
    uint32_t newest = 0;
    const IrNamedMetadata *idents = ir_find_named_metadata(module, BYTES("llvm.ident"));
    for (size_t i = 0; idents && i < idents->nodes.count; i++)
        newest = MAX(newest, ir_release_of_producer(md_as_text(md_at(idents->nodes.items[i], 0))));
    const IrNamedMetadata *units = ir_find_named_metadata(module, BYTES("llvm.dbg.cu"));
    for (size_t i = 0; units && newest == 0 && i < units->nodes.count; i++)
        newest = ir_release_of_producer(md_as_text(md_get(units->nodes.items[i], KEY_PRODUCER)));
    return newest;
}
