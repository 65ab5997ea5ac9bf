#include "ir/read.h"

#include "ir/bitcode/load.h"
#include "ir/text/load.h"
#include "ir/verify.h"

static bool is_native_object(Bytes contents)
{
    static const Bytes magics[] = {BYTES_INIT("\177ELF"),          BYTES_INIT("\xcf\xfa\xed\xfe"),
                                   BYTES_INIT("\xce\xfa\xed\xfe"), BYTES_INIT("\x64\x86"),
                                   BYTES_INIT("\x64\xaa"),         BYTES_INIT("\0asm")};
    for (size_t i = 0; i < COUNT_OF(magics); i++)
        if (bytes_starts_with(contents, magics[i]))
            return true;
    return false;
}

static bool load(IrModule *module, Error *err)
{
    Bytes contents = module->input.contents;
    if (contents.size >= UINT32_MAX)
        return error_set(err, "%s: the module is larger than the limit of 4 GiB", module->path);
    if (is_native_object(contents))
        return error_set(err, "%s: this is a native object file, which holds no IR; build it with -flto", module->path);
    if (bytes_starts_with(contents, BYTES("!<arch>\n")))
        return error_set(err, "%s: this is an archive; extract its members with `ar x`", module->path);
    return bitcode_has_magic(contents) ? bitcode_load(module, err) : text_load(module, err);
}

static IrModule *read_input(const char *name, Input input, IrReadOptions options, Error *err)
{
    IrModule *module = ir_module_create(name);
    module->input = input;
    module->threads = options.threads;
    if (options.release) {
        module->release = release_traits(options.release);
        module->release_origin = RELEASE_FROM_USER;
    }
    if (!load(module, err) || !ir_check_structs(module, err)) {
        ir_module_destroy(module);
        return NULL;
    }
    module->program_address_space = ir_module_address_space(module, 'P');
    ir_module_number_globals(module);
    return module;
}

IrModule *ir_read_file(const char *path, IrReadOptions options, Error *err)
{
    Input input;
    return input_open(&input, path, err) ? read_input(input_display_name(path), input, options, err) : NULL;
}

IrModule *ir_read_bytes(const char *name, Bytes contents, IrReadOptions options, Error *err)
{
    Input input;
    if (input_copy(&input, contents, err))
        return read_input(name, input, options, err);
    error_prefix(err, "%s", name);
    return NULL;
}
